package rackfold_test

import (
	"bytes"
	"fmt"
	"io"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/record/compress"
)

func compressed(t *testing.T, codec, text string) string {
	var data bytes.Buffer
	w, err := compress.Named(codec).NewWriter(&data)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("could not compress:", err)
	}
	return data.String()
}

type person struct {
	UserID int `json:"id" csv:"user_id"`
	Name   string
}

func (p person) GoString() string { return fmt.Sprintf("%d=%s", p.UserID, p.Name) }

// readPeople picks the format by the first file's name, and writes id=name; for each.
func readPeople(b box, first string, dialect rackfold.Dialect) plan {
	return func(p *rackfold.Plan) {
		in := rackfold.CSV[person](p, b.in, dialect)
		if strings.Contains(first, ".tsv") {
			in = rackfold.TSV[person](p, b.in, dialect)
		} else if strings.Contains(first, ".json") {
			in = rackfold.JSONLines[person](p, b.in)
		}
		in.Values().Sort("in order").Write(b.out, func(dst []byte, _ none, who person) []byte { return fmt.Appendf(dst, "%#v;", who) })
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const header, ann, bob = "user_id,name\n", `{"id":1,"name":"Ann"}`, `{"id":2,"name":"B,ob"}`
	for name, c := range map[string]struct {
		files   []string
		dialect rackfold.Dialect
	}{
		"BOM, CRLF and quotes":   {files: []string{"in", "\ufeff\"user_id\",name\r\n\"1\",Ann\r\n2,\"B,ob\""}},
		"semicolons":             {files: []string{"in", "user_id;name\n1;Ann\n2;B,ob\n"}},
		"blank rows":             {files: []string{"in", "\n,\n" + header + "\n1,Ann\n,\n  \n2,\"B,ob\"\n\n"}},
		"header case and extras": {files: []string{"in", "x, NAME ,User ID\n,Ann, 1\n\"\n\",\"B,ob\",2,\n"}},
		"padded":                 {files: []string{"in", "user_id, name\n1, Ann, \n2,\"B,ob\"\n"}},
		"order per file":         {files: []string{"in/a", header + "1,Ann\n", "in/b", "", "in/c", header, "in/d", "name|user_id\nB,ob|2\n"}},
		"joined with cat":        {files: []string{"in", "\ufeff" + header + "1,Ann\n\ufeff" + header + "2,\"B,ob\"\n"}},
		"no header":              {[]string{"in", "\ufeff1:Ann\n2:B,ob\n"}, rackfold.Dialect{Separator: ':', NoHeader: true}},
		"TSV with no quotes":     {[]string{"in/a.tsv", "x\tuser_id\tname\n\"\t1\tAnn\n\t2\tB,ob\n"}, rackfold.Dialect{NoQuotes: true}},
		"gzip members":           {files: []string{"in/a.gz", compressed(t, "gzip", header+"1,A") + compressed(t, "gzip", "nn\n2,\"B,ob\"\n")}},
		"JSON":                   {files: []string{"in/a.json", "\ufeff" + ann + "\r\n\r\n \r\n " + bob}},
		"JSON in zstd frames":    {files: []string{"in/a.json.zst", compressed(t, "zstd", ann+"\n") + compressed(t, "zstd", bob)}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, c.files...)
			b.want("input records", mapInput(b.run(readPeople(b, c.files[0], c.dialect), blockSize(11))), 2)
			b.WantOutput("out", "1=Ann;2=B,ob;")
		})
	}
}

func TestUnfitFilesNameTheCause(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"a.csv", "Report\nuser_id,name\n", `offset 0: the header has no column "user_id", only \["Report"\].*remove any lines above`},
		{"a.csv", "user_id,Name ,NAME\n", `columns 2 and 3 .* could both be "Name"`},
		{"a.csv", "user_id,name\n1,Ann\n1.5,Bob\n", `offset 19: bad record: column "user_id": "1.5" is not a whole number\s+text: .1.5,Bob.`},
		{"a.csv", "user_id,name\n,Ann\n", `column "user_id" is empty; if it may be, make its field a pointer`},
		{"a.csv", "user_id,name\n1,Ann,Lee\n", `the header has 2 fields, but the row has 3`},
		{"a.csv", "user_id,name\n1,\"Ann\n2,Bob\n", `offset 13: bad record: field 2: its quote is never closed`},
		{"a.csv", "user_id, name\n1, \"Ann\"\n", `field 2: a blank stands before its quote`},
		{"a.tsv", "user_id\tname\n1\t\"Al\" Lee\n", `goes on after its closing quote.*NoQuotes`},
		{"a.csv", "\xff\xfeu\x00", `UTF-16.*iconv`},
		{"a.csv", "i\x00d\x00\r\x00\n\x00", `is UTF-16 text`},
		{"a.csv.gz", "user_id,name\n", `not gzip data`},
		{"a.csv.gz", compressed(t, "gzip", "user_id,name\n1,Ann\n")[:25], `cut off or corrupt`},
		{"a.json", "{\"id\":1}\n{\"id\":\"2\"}\n", `offset 9: bad record: .*cannot unmarshal string`},
		{"a.json", "[{\"id\":1}]\n", `jq -c`},
		{"a.json", "{\n  \"id\": 1\n}\n", `jq -c`},
		{"a.json", compressed(t, "gzip", "{}\n"), `this is gzip data.*add .gz`},
		{"a.csv", compressed(t, "zstd", "user_id,name\n"), `this is zstd data.*add .zst`},
		{"a.json", "null\n", `it is null`},
		{"a.json", "{\"name\":\"\xe9\"}\n", `not UTF-8`},
	} {
		t.Run(c.want, func(t *testing.T) {
			b := newBox(t, "in/"+c.file, c.content)
			b.fails(`/in/`+c.file+`, .*`+c.want, readPeople(b, c.file, rackfold.Dialect{}))
		})
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	type inner struct{ Flag bool }
	type row struct {
		Text    string
		Float   float64
		Maybe   *int
		When    time.Time
		Took    time.Duration
		Inner   inner
		Integer big.Int
	}
	var want []row
	for i, text := range []string{"", " ", "a,b;c\td", "\"", "line\n\nbreak\r", "<é>\u2028", "\\"} {
		want = append(want, row{text, 1e21 / float64(i*i*i+1), nil, time.Unix(int64(i), 5).UTC(), time.Duration(i), inner{i > 2}, *big.NewInt(int64(i + 1))})
	}
	want[1].Maybe = new(0)
	type data = rackfold.Data[none, row]
	semicolons := rackfold.Dialect{Separator: ';', NoHeader: true}
	for name, c := range map[string]struct {
		write func(data, string, ...rackfold.Option)
		read  func(*rackfold.Plan, string) rackfold.Data[int64, row]
	}{
		"JSON": {data.WriteJSON, rackfold.JSONLines[row]},
		"CSV":  {data.WriteCSV, func(p *rackfold.Plan, path string) rackfold.Data[int64, row] { return rackfold.CSV[row](p, path) }},
		"TSV":  {data.WriteTSV, func(p *rackfold.Plan, path string) rackfold.Data[int64, row] { return rackfold.TSV[row](p, path) }},
		"a dialect": {
			func(d data, dir string, options ...rackfold.Option) { d.WriteCSV(dir, append(options, semicolons)...) },
			func(p *rackfold.Plan, path string) rackfold.Data[int64, row] {
				return rackfold.CSV[row](p, path, semicolons)
			},
		},
	} {
		for codec, suffix := range map[string]string{"": "", "gzip": ".gz", "zstd": ".zst"} {
			t.Run(name+" "+codec, func(t *testing.T) {
				b := newBox(t)
				var options []rackfold.Option
				if codec != "" {
					options = append(options, rackfold.Set("mapreduce.output.fileoutputformat.compress", "true"), rackfold.Set("mapreduce.output.fileoutputformat.compress.codec", codec))
				}
				b.run(func(p *rackfold.Plan) {
					c.write(rows(p, len(want), func(i int) (none, row) { return none{}, want[i] }), b.out, options...)
				})
				var got []row
				b.run(func(p *rackfold.Plan) {
					c.read(p, b.Path("out/part-m-00000"+suffix)).Write(b.Path("read"), func(dst []byte, _ int64, r row) []byte { got = append(got, r); return dst })
				})
				if !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}

// usDate has its own spelling, beside the methods that it gets from time.Time.
type usDate struct{ time.Time }

func (d *usDate) UnmarshalText(text []byte) (err error) {
	d.Time, err = time.Parse("01/02/2006", string(text))
	return err
}

type visit struct {
	Day   usDate
	Until *usDate
	Note  readOnly
}

func (v visit) String() string { return fmt.Sprint(v.Day.YearDay(), v.Until == nil, v.Note) }

func TestCellsWithTheirOwnSpelling(t *testing.T) {
	b := newBox(t, "in", "day,until,note\n02/01/2026,,hi\n")
	b.run(func(p *rackfold.Plan) { rackfold.CSV[visit](p, b.in).Values().WriteText(b.out) })
	b.WantOutput("out", "32 true {hi}\n")
}

func TestSpellingsOfTime(t *testing.T) {
	type row struct{ At time.Time }
	b := newBox(t, "in", "at\n2026-03-01\n2026/03/01\n2026/03/01 00:00\n2026-03-01T01:00:00.000+0100\n2026-03-01 02:00:00+02\n"+
		"2026-03-01 01:00+01:00\n2026-03-01 00:00:00 UTC\n2026-03-01 01:00:00 +0100\n",
		"ambiguous", "at\n03/01/2026\n", "json", `{"at":"2026-03-01 00:00:00"}`)
	b.run(func(p *rackfold.Plan) {
		rackfold.CSV[row](p, b.in).Write(b.out, func(dst []byte, _ int64, r row) []byte { return r.At.UTC().AppendFormat(dst, time.DateTime) })
	})
	b.WantOutput("out", strings.Repeat("2026-03-01 00:00:00", 8))
	b.fails(`"03/01/2026" is not a time such as.*TimeLayout`, func(p *rackfold.Plan) { rackfold.CSV[row](p, b.Path("ambiguous")).Keep("rows") })
	b.fails(`read any other as a string`, func(p *rackfold.Plan) { rackfold.JSONLines[row](p, b.Path("json")).Keep("rows") })
}

func TestADialectSpellsNumbersAndTimesBothWays(t *testing.T) {
	type row struct {
		At    time.Time
		Total *float64
	}
	german := rackfold.Dialect{Separator: ';', DecimalComma: true, TimeLayout: "2.1.2006"}
	b := newBox(t, "in", "at;total\n3.1.2026;2,5\n4.1.2026;\n", "thousands", "at;total\n3.1.2026;1.250\n")
	b.run(func(p *rackfold.Plan) {
		rows := rackfold.CSV[row](p, b.in, german).Values()
		rows.WriteCSV(b.Path("usual"))
		rows.WriteCSV(b.out, german, rackfold.Header("Tag", "Summe"))
	})
	b.WantOutput("usual", "At,Total\n2026-01-03T00:00:00Z,2.5\n2026-01-04T00:00:00Z,\n")
	b.WantOutput("out", "Tag;Summe\n3.1.2026;2,5\n4.1.2026;\n")
	b.fails(`"1.250" has a point`, func(p *rackfold.Plan) { rackfold.CSV[row](p, b.Path("thousands"), german).Discard() })
	b.fails(`"2,5" is not a number.*DecimalComma`, func(p *rackfold.Plan) { rackfold.CSV[struct{ Total float64 }](p, b.in).Discard() })
	b.fails(`the Header has 1 names, but the columns are \["key" "value"\]`, func(p *rackfold.Plan) { p.Lines(b.in).WriteCSV(b.out, rackfold.Header("x")) })
}

func TestAJSONFieldThatNearlyMatchesIsRefused(t *testing.T) {
	b := newBox(t, "in", `{"userid":1,"user_id":2,"trip":{"odo_m":5}}`)
	type trip struct{ OdoM int }
	b.fails("field OdoM .* calls it \"odo_m\"; tag it `json:\"odo_m\"`", func(p *rackfold.Plan) { rackfold.JSONLines[struct{ Trip *trip }](p, b.in).Discard() })
	b.run(func(p *rackfold.Plan) {
		rackfold.JSONLines[struct{ UserID, Absent int }](p, b.in).Values().WriteText(b.out)
	})
	b.WantOutput("out", "1\t0\n")
}

func TestColumnNames(t *testing.T) {
	b := newBox(t)
	b.run(func(p *rackfold.Plan) {
		people := rows(p, 2, func(i int) (int, person) { return i, person{i, "A"} })
		joined := rackfold.LeftJoin("join", people, people.Filter(func(i int, _ person) bool { return i == 0 }))
		joined.WriteCSV(b.Path("csv"))
		joined.WriteJSON(b.Path("json"))
		rows(p, 1, func(int) (person, string) { return person{1, ""}, "" }).WriteJSON(b.Path("flat"))
		zeros[none, string](p).WriteCSV(b.Path("blank"))
	})
	b.WantOutput("csv", "key,left.user_id,left.Name,right.user_id,right.Name\n0,0,A,0,A\n1,1,A,,\n")
	b.WantOutput("json", `{"key":0,"left":{"id":0,"Name":"A"},"right":{"id":0,"Name":"A"}}`+"\n"+`{"key":1,"left":{"id":1,"Name":"A"},"right":null}`+"\n")
	b.WantOutput("flat", `{"id":1,"Name":"","value":""}`+"\n")
	b.WantOutput("blank", "value\n\"\"\n")
}

func TestRecordsThatAFormatCannotHold(t *testing.T) {
	b := newBox(t, "in", "a\t\xff\n")
	b.fails(`offset 0: WriteJSON: .* is not UTF-8`, func(p *rackfold.Plan) { p.Lines(b.in).WriteJSON(b.out) })
	b.fails(`offset 0: column "value" holds a separator`, func(p *rackfold.Plan) { p.Lines(b.in).WriteTSV(b.out, rackfold.Dialect{NoQuotes: true}) })
}
