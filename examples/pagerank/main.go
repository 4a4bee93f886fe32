// Pagerank ranks the pages of a graph. It runs one round after another, until a counter has settled.
//
//	go run ./examples/pagerank LINKS OUT
//
// Each line of LINKS is a page, and then any that it links to. OUT gets each page's share of the rank.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/rackfold/rackfold"
)

const (
	damping = 0.85
	// A page has settled once a round changes its rank by less than this share.
	tolerance = 1e-4
	// Counters are whole numbers, so they count a rank in millionths. The mean rank is 1.
	million = 1e6
)

type page struct {
	Name  string
	Rank  float64
	Links []string
}

// round reads the pages in In, or else LINKS, and writes them to Out.
type round struct {
	In, Out string
	First   bool
	// Spread is each page's share of the rank of those that link to none.
	Spread float64
}

// vote goes to a page: a share of another's rank, or its own state.
type vote struct {
	Share, Before float64
	Links         []string
}

func rankOnce(p *rackfold.Plan, r round) {
	var votes rackfold.Data[string, vote]
	if r.First {
		votes = rackfold.Map(p.Lines(r.In), func(_ int64, line string, out *rackfold.Emitter[string, vote]) error {
			if names := strings.Fields(line); len(names) > 0 {
				out.Emit(names[0], vote{Links: names[1:]})
				for _, link := range names[1:] {
					out.Emit(link, vote{}) // it may have no line of its own
				}
			}
			return nil
		})
	} else {
		votes = rackfold.Map(rackfold.JSONLines[page](p, r.In), func(_ int64, from page, out *rackfold.Emitter[string, vote]) error {
			out.Emit(from.Name, vote{Before: from.Rank, Links: from.Links})
			for _, link := range from.Links {
				out.Emit(link, vote{Share: from.Rank / float64(len(from.Links))})
			}
			return nil
		})
	}
	rackfold.Reduce("rank", votes, func(name string, votes *rackfold.Values[vote], out *rackfold.Emitter[struct{}, page]) error {
		var sum vote
		for v := range votes.All() {
			sum = vote{sum.Share + v.Share, sum.Before + v.Before, append(sum.Links, v.Links...)}
		}
		rank := 1 - damping + damping*(sum.Share+r.Spread)
		if r.First {
			rank = 1
		}
		if out.Counter("pages", "all").Add(1); math.Abs(rank-sum.Before) > tolerance*rank {
			out.Counter("pages", "moving").Add(1)
		}
		if len(sum.Links) == 0 {
			out.Counter("rank", "stranded").Add(int64(math.Round(rank * million)))
		}
		out.Emit(struct{}{}, page{name, rank, sum.Links})
		return nil
	}).WriteJSON(r.Out)
}

type report struct {
	In, Out string
	Pages   int64
}

func writeShares(p *rackfold.Plan, r report) {
	rackfold.Map(rackfold.JSONLines[page](p, r.In), func(_ int64, ranked page, out *rackfold.Emitter[string, float64]) error {
		out.Emit(ranked.Name, ranked.Rank/float64(r.Pages))
		return nil
	}).WriteText(r.Out)
}

// run keeps the last two rounds in out-rounds, where each replaces the one before the last.
func run(ctx context.Context, links, out string, options ...rackfold.RunOption) error {
	options = append(options, rackfold.Overwrite())
	r := round{In: links, First: true}
	for number := 0; ; number++ {
		r.Out = fmt.Sprint(out, "-rounds/", number%2)
		result, err := rackfold.Run(ctx, rankOnce, r, options...)
		if err != nil {
			return err
		}
		pages, moving := result.Counter("pages", "all"), result.Counter("pages", "moving")
		if log.Printf("round %d: %d of %d pages are moving", number, moving, pages); moving == 0 {
			_, err := rackfold.Run(ctx, writeShares, report{r.Out, out, pages}, options...)
			return err
		}
		r = round{In: r.Out, Spread: float64(result.Counter("rank", "stranded")) / million / float64(pages)}
	}
}

func main() {
	rackfold.Init(rankOnce, writeShares)
	log.SetFlags(0)
	err := errors.New("usage: pagerank LINKS OUT")
	if len(os.Args) == 3 {
		err = run(context.Background(), os.Args[1], os.Args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}
