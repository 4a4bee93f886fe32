package verify

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
)

// These turn a file of web hits into page<TAB>count<TAB>sum(bytes)<TAB>max(ms), over those with a status below 400.
var (
	GroupByJSON = groupBy(jsonHits)
	GroupByCSV  = groupBy(csvHits)
)

type hit struct {
	Page              string
	Status, Bytes, MS int64
}

// A hitDecoder's next returns io.EOF after the last hit.
type hitDecoder func(r io.Reader) (next func() (hit, error))

func groupBy(decode hitDecoder) Rules {
	return recomputed(func(d *digest, inputs []string) error {
		file, err := os.Open(inputs[0])
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		type totals struct{ count, bytes, maxMS int64 }
		pages := map[string]totals{}
		for next := decode(file); ; {
			h, err := next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
			if h.Status < 400 {
				t := pages[h.Page]
				pages[h.Page] = totals{t.count + 1, t.bytes + h.Bytes, max(t.maxMS, h.MS)}
			}
		}
		for page, t := range pages {
			d.addLine("%s\t%d\t%d\t%d", page, t.count, t.bytes, t.maxMS)
		}
		return nil
	})
}

func jsonHits(r io.Reader) func() (hit, error) {
	decoder := json.NewDecoder(r)
	return func() (h hit, err error) {
		err = decoder.Decode(&h)
		return h, err
	}
}

func csvHits(r io.Reader) func() (hit, error) {
	reader := csv.NewReader(r)
	header, headerErr := reader.Read()
	column := map[string]int{}
	for i, name := range header {
		column[name] = i
	}
	return func() (hit, error) {
		row, err := reader.Read()
		if err := errors.Join(headerErr, err); err != nil {
			return hit{}, err
		}
		number := func(name string) int64 {
			n, parseErr := strconv.ParseInt(row[column[name]], 10, 64)
			err = errors.Join(err, parseErr)
			return n
		}
		h := hit{row[column["page"]], number("status"), number("bytes"), number("ms")}
		return h, err
	}
}
