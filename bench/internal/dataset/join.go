package dataset

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// meanUserBytes lets Visits tell how many users a file holds without reading it.
const meanUserBytes = 64.9

// Users is lines of a unique id, name, country, e-mail address and plan,
// separated by tabs. The ids are in random order.
func Users(rng *rand.Rand) func([]byte) []byte {
	appendID := ids(rng) // The first draw, as in Visits, so that one seed gives both the same ids.
	names := vocabulary(rng, 50_000)
	countries := strings.Fields("AR AU BR CA CN DE EG ES FR GB ID IN IT JP KR MX NG NL PL SE TR US VN ZA")
	plans := strings.Fields("free trial basic premium")
	var number uint64
	return func(dst []byte) []byte {
		dst = appendID(dst, number)
		number++
		first, last := pick(rng, names), pick(rng, names)
		return fmt.Appendf(dst, "\t%s %s\t%s\t%[1]s.%[2]s@example.org\t%[4]s", first, last, pick(rng, countries), pick(rng, plans))
	}
}

// Visits is lines of user id, Unix time and URL, separated by tabs. Nine in ten
// are spread evenly over the Users of this size and the same seed; the rest have no user.
func Visits(usersSize int64) Shape {
	visitors := 1 + uint64(float64(usersSize)/meanUserBytes/0.9)
	return func(rng *rand.Rand) func([]byte) []byte {
		appendID := ids(rng)
		appendURL := urls(rng)
		return func(dst []byte) []byte {
			dst = append(appendID(dst, rng.Uint64N(visitors)), '\t')
			return appendURL(append(appendUnixTime(dst, rng), '\t'))
		}
	}
}
