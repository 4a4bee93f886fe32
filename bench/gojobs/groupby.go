package main

import "github.com/rackfold/rackfold"

type hit struct {
	Page   string `json:"page"`
	Status int    `json:"status"`
	Bytes  int64  `json:"bytes"`
	MS     int    `json:"ms"`
}

type totals struct {
	Count, Bytes int64
	MaxMS        int
}

func groupByJSON(p *rackfold.Plan, a paths) { writeTotals(rackfold.JSONLines[hit](p, a.In), a.Out) }
func groupByCSV(p *rackfold.Plan, a paths)  { writeTotals(rackfold.CSV[hit](p, a.In), a.Out) }

func writeTotals(hits rackfold.Data[int64, hit], dir string) {
	rackfold.Map(hits, successes).Fold("groupby", addTotals).WriteText(dir)
}

func successes(_ int64, h hit, out *rackfold.Emitter[string, totals]) error {
	if h.Status < 400 {
		out.Emit(h.Page, totals{Count: 1, Bytes: h.Bytes, MaxMS: h.MS})
	}
	return nil
}

func addTotals(a, b totals) totals {
	return totals{Count: a.Count + b.Count, Bytes: a.Bytes + b.Bytes, MaxMS: max(a.MaxMS, b.MaxMS)}
}
