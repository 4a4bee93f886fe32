package rackfold_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rackfold/rackfold"
)

func must[T any](val T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return val
}

// file returns the path of a temporary file that holds content.
func file(content string) string {
	path := filepath.Join(must(os.MkdirTemp("", "")), "in")
	return must(path, os.WriteFile(path, []byte(content), 0o600))
}

// show runs a plan, and prints the parts that it writes in and under out.
func show(build func(p *rackfold.Plan, out string), options ...rackfold.RunOption) {
	out := filepath.Join(must(os.MkdirTemp("", "")), "out")
	must(runHere(context.Background(), func(p *rackfold.Plan) { build(p, out) }, options...))
	for _, part := range must(filepath.Glob(out + "*/part-*")) {
		fmt.Printf("%s", must(os.ReadFile(part)))
	}
}

func ExampleCSV() {
	type sale struct {
		Shop  string
		Price float64 `csv:"unit price"`
	}
	in := file("Date;Shop;Unit Price\n2026-03-01;Oslo;2.5\n2026-03-01;Rome, Centro;4\n2026-03-02;Oslo;1\n")
	show(func(p *rackfold.Plan, out string) {
		prices := rackfold.Map(rackfold.CSV[sale](p, in), func(_ int64, s sale, out *rackfold.Emitter[string, float64]) error {
			out.Emit(s.Shop, s.Price)
			return nil
		})
		prices.Fold("total", rackfold.Sum).WriteCSV(out)
	})
	// Output:
	// key,value
	// Oslo,3.5
	// "Rome, Centro",4
}

func ExampleJSONLines() {
	type hit struct {
		Page   string `json:"page"`
		Status int    `json:"status"`
	}
	in := file(`{"page":"/","status":200,"ms":41}
{"page":"/cart","status":503,"ms":3000}`)
	show(func(p *rackfold.Plan, out string) {
		rackfold.JSONLines[hit](p, in).Filter(func(_ int64, h hit) bool { return h.Status >= 500 }).Values().WriteJSON(out)
	})
	// Output: {"page":"/cart","status":503}
}

// A mean cannot be folded, but a sum and a count can.
func ExampleAggregate() {
	type reading struct {
		City    string
		Degrees float64
	}
	type total struct{ Sum, Count float64 }
	in := file("city,degrees\nOslo,2\nRome,15\nOslo,5\n")
	show(func(p *rackfold.Plan, out string) {
		byCity := rackfold.KeyBy(rackfold.CSV[reading](p, in), func(r reading) string { return r.City })
		totals := rackfold.Aggregate("mean", byCity,
			func(t total, r reading) total { return total{t.Sum + r.Degrees, t.Count + 1} },
			func(a, b total) total { return total{a.Sum + b.Sum, a.Count + b.Count} })
		rackfold.Map(totals, func(city string, t total, out *rackfold.Emitter[string, float64]) error {
			out.Emit(city, t.Sum/t.Count)
			return nil
		}).WriteText(out)
	})
	// Output:
	// Oslo	3.5
	// Rome	15
}

// Each user's clicks arrive in order of time.
func ExampleReduceSorted() {
	type click struct {
		User, Page string
		Time       int
	}
	in := file("user,time,page\nann,3,/pay\nbob,2,/help\nann,1,/home\nann,2,/cart\n")
	show(func(p *rackfold.Plan, out string) {
		byUser := rackfold.KeyBy(rackfold.CSV[click](p, in), func(c click) string { return c.User })
		rackfold.ReduceSorted("paths", byUser, func(c click) int { return c.Time },
			func(user string, clicks *rackfold.Values[click], out *rackfold.Emitter[string, string]) error {
				var pages []string
				for c := range clicks.All() {
					pages = append(pages, c.Page)
				}
				out.Emit(user, strings.Join(pages, " > "))
				return nil
			}).WriteText(out)
	})
	// Output:
	// ann	/home > /cart > /pay
	// bob	/help
}

func ExampleJoin() {
	type order struct{ User, Item string }
	type user struct{ Name, City string }
	orderFile, userFile := file("user,item\nann,tea\neve,jam\nann,rye\n"), file("name,city\nann,Oslo\nbob,Rome\n")
	show(func(p *rackfold.Plan, out string) {
		orders := rackfold.KeyBy(rackfold.CSV[order](p, orderFile), func(o order) string { return o.User })
		users := rackfold.KeyBy(rackfold.CSV[user](p, userFile), func(u user) string { return u.Name })
		rackfold.Join("join", orders, users).Values().WriteCSV(out)
	})
	// Output:
	// User,Item,Name,City
	// ann,tea,ann,Oslo
	// ann,rye,ann,Oslo
}

func ExampleTop() {
	in := file("fig\nbanana\nplum\ncherry\napple\n")
	show(func(p *rackfold.Plan, out string) {
		rackfold.Top("longest", p.Lines(in), 3, func(_ int64, line string) int { return len(line) }).Values().WriteText(out)
	})
	// Output:
	// banana
	// cherry
	// apple
}

// One pass both counts the lines of each level, and copies the errors.
func ExampleNamedOutput() {
	in := file("INFO started\nERROR disk full\nINFO stopped\n")
	show(func(p *rackfold.Plan, out string) {
		problems := rackfold.NamedOutput[int64, string](p, "problems")
		levels := rackfold.Map(p.Lines(in), func(offset int64, line string, out *rackfold.Emitter[string, int]) error {
			level, message, _ := strings.Cut(line, " ")
			if level == "ERROR" {
				problems.Emit(out, offset, message)
			}
			out.Emit(level, 1)
			return nil
		})
		levels.Fold("count", rackfold.Sum).WriteText(out + "-levels")
		problems.WriteText(out + "-problems")
	})
	// Output:
	// ERROR	1
	// INFO	2
	// 13	disk full
}

// Without the setting, the job would fail with the file, the offset and the text of the second line.
func ExampleEmitter_BadRecord() {
	in := file("12\ntwelve\n30\n")
	show(func(p *rackfold.Plan, out string) {
		rackfold.Map(p.Lines(in), func(_ int64, line string, out *rackfold.Emitter[string, int]) error {
			n, err := strconv.Atoi(line)
			if err != nil {
				return out.BadRecord(err)
			}
			out.Emit("sum", n)
			return nil
		}).Fold("sum", rackfold.Sum).WriteText(out)
		p.Check(func(r rackfold.Result) error {
			fmt.Println("skipped:", r.Counter("Rackfold", "Bad records"))
			return nil
		})
	}, rackfold.Set("rackfold.bad.records.max", "10"))
	// Output:
	// skipped: 1
	// sum	42
}

func ExampleSideFile() {
	in, blockFile := file("ann\nbob\neve\n"), file("eve mallory")
	show(func(p *rackfold.Plan, out string) {
		blocked := rackfold.SideFile(p, blockFile, func(file io.Reader) ([]string, error) {
			text, err := io.ReadAll(file)
			return strings.Fields(string(text)), err
		})
		p.Lines(in).Filter(func(_ int64, user string) bool { return !slices.Contains(blocked(), user) }).Values().WriteText(out)
	})
	// Output:
	// ann
	// bob
}
