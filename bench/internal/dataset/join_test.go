package dataset

import (
	"strings"
	"testing"
)

func TestATenthOfVisitsHaveNoUser(t *testing.T) {
	users := map[string]bool{}
	for line := range strings.Lines(sample(t, Users, 1)) {
		id, _, _ := strings.Cut(line, "\t")
		if users[id] {
			t.Fatalf("two users have the id %s", id)
		}
		users[id] = true
	}
	var visits, strangers float64
	for line := range strings.Lines(sample(t, Visits(sampleSize), 1)) {
		visits++
		if id, _, _ := strings.Cut(line, "\t"); !users[id] {
			strangers++
		}
	}
	if share := strangers / visits; share < 0.085 || share > 0.115 {
		t.Errorf("a share of %v have no user; a user takes %v bytes", share, sampleSize/float64(len(users)))
	}
}
