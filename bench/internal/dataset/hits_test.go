package dataset

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestBothFormatsHoldTheSameHits(t *testing.T) {
	text := sample(t, CSVHits, 1)
	if text == sample(t, CSVHits, 2) {
		t.Error("two seeds gave one text")
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if quoted := strings.Count(text, "\"\n"); quoted == 0 || quoted == len(rows)-1 {
		t.Errorf("%d of %d hits have a quoted agent, want some", quoted, len(rows)-1)
	}
	header := rows[0]
	decoder := json.NewDecoder(strings.NewReader(sample(t, JSONHits, 1)))
	decoder.UseNumber()
	for row := 1; decoder.More(); row++ {
		var object map[string]any
		if err := decoder.Decode(&object); err != nil {
			t.Fatal(err)
		}
		if _, err := time.Parse(time.RFC3339, fmt.Sprint(object["time"])); err != nil {
			t.Fatal(err)
		}
		for i, name := range header {
			if fmt.Sprint(object[name]) != rows[row][i] {
				t.Fatalf("%s differs between %v and %q", name, object, rows[row])
			}
		}
	}
}
