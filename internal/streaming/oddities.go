package streaming

import (
	"bytes"
	"fmt"
	"io"

	"github.com/rackfold/rackfold/internal/counters"
)

// oddity is something about a command's output that fails no job, as on Hadoop, but may have spoilt the
// results. Attempts count it, and the client warns of it once.
type oddity struct {
	what, advice string
	seen         func(c *command, stdout *outPipe) bool
}

var oddities = []oddity{{
	"left a process holding stdout",
	"what that wrote after " + lingerLimit.String() + " of silence is not in the results; wait for it, or send its output elsewhere",
	func(_ *command, stdout *outPipe) bool { return stdout.silent },
}, {
	"wrote a byte order mark",
	"as in Hadoop, it is now part of the first key; write UTF-8 without one",
	func(c *command, stdout *outPipe) bool {
		return c.writesLines() && bytes.HasPrefix(stdout.start[:], []byte(byteOrderMark))
	},
}, {
	"wrote what looks like UTF-16",
	"lines and fields are cut by bytes, which garbles it; make the input and the command's output UTF-8",
	func(c *command, stdout *outPipe) bool {
		return c.writesLines() && stdout.moved >= int64(len(stdout.start)) && isUTF16(stdout.start[:])
	},
}}

const byteOrderMark = "\xef\xbb\xbf"

// isUTF16 knows a text's start by its mark, or else by two ASCII characters.
func isUTF16(start []byte) bool {
	if len(start) < 4 {
		return false
	}
	mark := string(start[:2])
	return mark == "\xff\xfe" || mark == "\xfe\xff" || max(start[0], start[2]) == 0 && min(start[1], start[3]) > 0 || max(start[1], start[3]) == 0 && min(start[0], start[2]) > 0
}

func (c *command) writesLines() bool {
	return c.out.protocol == textProtocol || c.out.protocol == keyOnlyProtocol
}

func (o oddity) counter(c *command) counters.Key {
	return counters.Key{Group: "Rackfold", Name: fmt.Sprintf("Times the %s %s", c.role, o.what)}
}

func (c *command) noteOddities(a *attempt, stdout *outPipe) {
	for _, o := range oddities {
		if o.seen(c, stdout) {
			a.Count(o.counter(c), 1)
		}
	}
}

func (j *job) warnOfOddities(totals counters.Set, console io.Writer) {
	for _, c := range j.commands {
		for _, o := range oddities {
			if totals.Get(o.counter(c)) > 0 {
				_, _ = fmt.Fprintf(console, "warning: %s %s: %s\n", c, o.what, o.advice)
			}
		}
	}
}
