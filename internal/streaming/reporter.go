package streaming

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

const (
	// A failure quotes this much of a command's stderr.
	tailLines, tailLineLength = 20, 300
	// A longer line reaches the log in pieces, and is never a report.
	maxReportLine = 64 << 10
)

// reporter reads a command's stderr: reports, and lines for the attempt's log.
type reporter struct {
	attempt *attempt
	// relative leaves out the attempt's own folders, so that one error reads alike from every attempt.
	relative *strings.Replacer
	err      error

	mu     sync.Mutex
	tail   []string
	status string
}

func newReporter(a *attempt, place *workplace) *reporter {
	return &reporter{attempt: a, relative: strings.NewReplacer(place.dir+"/./", "", place.dir+"/", "", place.dir, ".", place.temp, "$TMPDIR", filepath.Join(a.Shipped, a.job.Folder)+"/", "")}
}

func (r *reporter) read(stderr io.Reader) {
	in, log := bufio.NewScanner(stderr), bufio.NewWriter(os.Stderr)
	in.Buffer(nil, 2*maxReportLine)
	in.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size := lineSize(data, atEOF)
		if size == 0 {
			_ = log.Flush() // before a wait, so that the log can be followed
			return 0, nil, nil
		}
		return size, data[:size], nil
	})
	prefix := settings.ReporterPrefix.Get(r.attempt.Settings)
	counter, status := []byte(prefix+"counter:"), []byte(prefix+"status:")
	for whole := true; in.Scan(); {
		line := in.Bytes()
		cut := len(line) >= maxReportLine && !bytes.ContainsAny(line[len(line)-1:], "\r\n")
		r.mu.Lock()
		switch {
		case whole && !cut && bytes.HasPrefix(line, counter):
			if !r.count(string(line[len(counter):])) {
				_, _ = fmt.Fprintf(log, "warning: not of the form %sGROUP,NAME,AMOUNT: %s\n", counter, bytes.TrimSpace(line))
			}
		case whole && !cut && bytes.HasPrefix(line, status):
			r.status = printable(string(line[len(status):]))
		default:
			if _, _ = log.Write(line); whole { // a job does not fail for its log
				r.tail = append(r.tail[max(len(r.tail)-tailLines+1, 0):], string(line))
			}
		}
		r.mu.Unlock()
		whole = !cut
	}
	_ = log.Flush()
}

// lineSize is 0 if data does not tell. As in Hadoop a lone CR ends a line too: progress bars draw with it.
func lineSize(data []byte, atEOF bool) int {
	switch end := bytes.IndexAny(data, "\r\n"); {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2
	case end >= 0 && (data[end] == '\n' || end+1 < len(data)):
		return end + 1
	case atEOF || len(data) >= maxReportLine:
		return len(data)
	default:
		return 0
	}
}

// printable keeps a line short, and from driving the terminal that it is quoted on.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf("%.*s", tailLineLength, strings.TrimRight(line, " \r\n")))
}

func (r *reporter) count(report string) bool {
	parts := strings.Split(strings.TrimSpace(report), ",")
	if len(parts) != 3 {
		return false
	}
	amount, err := strconv.ParseInt(parts[2], 10, 64)
	if err != nil || r.attempt.idle {
		return err == nil
	}
	a, key := r.attempt, counters.Key{Group: parts[0], Name: parts[1]}
	a.countersMu.Lock()
	defer a.countersMu.Unlock()
	if !a.counted[key] && len(a.counted) == task.MaxCounters {
		r.err = task.ErrTooManyCounters
		return true
	}
	a.counted[key] = true
	a.Count(key, amount)
	return true
}

func (r *reporter) lastWords() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := ", and wrote nothing on stderr"
	if len(r.tail) > 0 {
		text = "; its stderr ends:"
	}
	for _, line := range r.tail {
		text += "\n" + printable(r.relative.Replace(line))
	}
	if r.status != "" {
		text += "\nits last status was: " + strings.TrimSpace(r.status)
	}
	return text
}
