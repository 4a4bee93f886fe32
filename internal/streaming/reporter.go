package streaming

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/rackfold/rackfold/internal/counters"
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
	prefix  string
	tail    []string
	status  string
	err     error
}

func (r *reporter) read(stderr io.Reader) {
	in, log := bufio.NewReaderSize(stderr, maxReportLine), bufio.NewWriter(os.Stderr)
	counter, status := []byte(r.prefix+"counter:"), []byte(r.prefix+"status:")
	for whole := true; ; {
		line, err := in.ReadSlice('\n')
		cut := err == bufio.ErrBufferFull //nolint:errorlint // it is never wrapped
		switch {
		case len(line) == 0:
		case whole && !cut && bytes.HasPrefix(line, counter):
			if !r.count(string(line[len(counter):])) {
				_, _ = fmt.Fprintf(log, "warning: not of the form %sGROUP,NAME,AMOUNT: %s", counter, line)
			}
		case whole && !cut && bytes.HasPrefix(line, status):
			r.status = printable(line[len(status):])
		default:
			if _, _ = log.Write(line); whole { // a job does not fail for its log
				r.tail = append(r.tail[max(len(r.tail)-tailLines+1, 0):], printable(line))
			}
		}
		if whole = !cut; in.Buffered() == 0 {
			_ = log.Flush()
		}
		if err != nil && !cut {
			return
		}
	}
}

// printable keeps a line short, and from driving the terminal that it is quoted on.
func printable(line []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf("%.*s", tailLineLength, bytes.TrimRight(line, " \r\n")))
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

// lastWords leaves out the attempt's own folder, so that one error reads alike from every attempt.
func (r *reporter) lastWords(place *workplace) string {
	text := ", and wrote nothing on stderr"
	if len(r.tail) > 0 {
		text = "; its stderr ends:\n" + strings.NewReplacer(place.dir+"/./", "", place.dir+"/", "", r.attempt.Shipped+"/", "").Replace(strings.Join(r.tail, "\n"))
	}
	if r.status != "" {
		text += "\nits last status was: " + strings.TrimSpace(r.status)
	}
	return text
}
