package examples

import "github.com/rackfold/rackfold"

// The records of the Tera programs.
const (
	teraRecordSize = 100
	teraKeySize    = 10
)

// TeraSort orders TeraGen's records by their keys.
func TeraSort(p *rackfold.Plan, a Paths) {
	replicas := rackfold.Set("dfs.replication", p.Setting("mapreduce.terasort.output.replication"))
	rackfold.Map(p.FixedLength(a.In, teraRecordSize), cutKey).Sort("terasort", replicas).Write(a.Out, rejoinRecord)
}

func cutKey(_ int64, record rackfold.View, out *rackfold.Emitter[rackfold.View, rackfold.View]) error {
	out.Emit(record[:teraKeySize], record[teraKeySize:])
	return nil
}

func rejoinRecord(dst []byte, key, rest rackfold.View) []byte {
	return append(append(dst, key...), rest...)
}
