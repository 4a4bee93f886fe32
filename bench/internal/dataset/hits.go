package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A hit is one request to a web server. None of its strings needs an escape, in JSON or in CSV.
type hit struct {
	time, page, agent       string
	user, status, bytes, ms int
}

// JSONHits is a web server's log as JSON Lines.
func JSONHits(rng *rand.Rand) func([]byte) []byte {
	next := hits(rng)
	return func(dst []byte) []byte {
		h := next()
		return fmt.Appendf(dst, `{"time":"%s","user":%d,"page":"%s","status":%d,"bytes":%d,"ms":%d,"agent":"%s"}`,
			h.time, h.user, h.page, h.status, h.bytes, h.ms, h.agent)
	}
}

// CSVHits is the same log as CSV, with a header, and quotes only where they are needed.
func CSVHits(rng *rand.Rand) func([]byte) []byte {
	next := hits(rng)
	header := "time,user,page,status,bytes,ms,agent\n"
	return func(dst []byte) []byte {
		dst, header = append(dst, header...), ""
		h := next()
		if strings.Contains(h.agent, ",") {
			h.agent = `"` + h.agent + `"`
		}
		return fmt.Appendf(dst, "%s,%d,%s,%d,%d,%d,%s", h.time, h.user, h.page, h.status, h.bytes, h.ms, h.agent)
	}
}

// hits come in time order. Their pages repeat by Zipf (s = 1.05) over 100,000, and 8% of them fail.
func hits(rng *rand.Rand) (next func() hit) {
	sections := strings.Fields("articles blog docs help news products search videos")
	words := vocabulary(rng, 100_000)
	pages := make([]string, len(words))
	for i, word := range words {
		pages[i] = "/" + pick(rng, sections) + "/" + word + "-" + pick(rng, words)
	}
	ranks := rand.NewZipf(rng, 1.05, 1, uint64(len(pages)-1))
	statuses := slices.Concat(
		slices.Repeat([]int{200}, 40),
		[]int{206, 301, 302, 304, 304, 304, 400, 404, 404, 500},
	)
	agents := userAgents()
	now := time.Unix(firstTime, 0).UTC()
	return func() hit {
		now = now.Add(time.Duration(rng.ExpFloat64() * float64(100*time.Millisecond)))
		return hit{
			time:   now.Format(time.RFC3339),
			user:   between(rng, 1, 5_000_000),
			page:   pages[ranks.Uint64()],
			status: pick(rng, statuses),
			bytes:  logNormal(rng, 12_000),
			ms:     logNormal(rng, 60),
			agent:  pick(rng, agents),
		}
	}
}

// logNormal has the long tail of sizes and delays.
func logNormal(rng *rand.Rand, median float64) int { return int(median * math.Exp(rng.NormFloat64())) }

func userAgents() []string {
	agents := []string{
		"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
		"Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
		"curl/8.4.0",
		"python-requests/2.31.0",
	}
	for age := range 5 {
		for _, system := range []string{"Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64"} {
			agents = append(agents,
				fmt.Sprintf("Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36", system, 119-age),
				fmt.Sprintf("Mozilla/5.0 (%s; rv:%d.0) Gecko/20100101 Firefox/%[2]d.0", system, 119-age))
		}
		agents = append(agents, fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS %d_1 like Mac OS X) AppleWebKit/605.1.15 "+
			"(KHTML, like Gecko) Version/%[1]d.1 Mobile/15E148 Safari/604.1", 17-age))
	}
	return agents
}
