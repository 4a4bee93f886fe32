package streaming

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rackfold/rackfold/internal/settings"
)

// role is the name of the option that gives a stage.
type role string

const (
	mapperRole   role = "mapper"
	combinerRole role = "combiner"
	reducerRole  role = "reducer"
)

// command is a stage that a child process runs.
type command struct {
	role  role
	line  string
	words []word
	in    sending
	out   receiving
}

func (c *command) String() string { return fmt.Sprintf("the %s %#q", c.role, c.line) }

func (c *command) program() string { return filepath.Base(c.words[0].text) }

func isGrep(program string) bool { return strings.HasSuffix(program, "grep") }

type word struct {
	text   string
	quoted bool
}

func (j *job) newCommand(r role, line string) (*command, error) {
	s := j.settings
	c := &command{role: r, line: line, words: splitCommand(line)}
	if len(c.words) == 0 {
		return nil, fmt.Errorf("-%s %q names no program", r, line)
	}
	if r == mapperRole {
		c.in = sending{protocol: protocol(settings.MapInputProtocol.Get(s)), separator: settings.MapInputSeparator.Get(s), keyless: settings.IgnoreKey.Or(s, j.input.keyless)}
		c.in.bare = j.input.whole() && c.in.keyless && c.in.protocol == textProtocol
		c.out = receiving{protocol(settings.MapOutputProtocol.Get(s)), []byte(settings.MapOutputSeparator.Get(s)), settings.MapOutputKeyFields.Get(s)}
	} else {
		c.in = sending{protocol: protocol(settings.ReduceInputProtocol.Get(s)), separator: settings.ReduceInputSeparator.Get(s)}
		c.out = receiving{protocol(settings.ReduceOutputProtocol.Get(s)), []byte(settings.ReduceOutputSeparator.Get(s)), settings.ReduceOutputKeyFields.Get(s)}
	}
	// The fields that -sortBy and -partitionBy made the key stay so through the combiner.
	if _, set := settings.ReduceOutputKeyFields.Lookup(s); r == combinerRole && !set && j.SortBy+j.PartitionBy != "" {
		c.out.keyFields = settings.MapOutputKeyFields.Get(s)
	}
	return c, nil
}

// splitCommand follows Hadoop: only a space separates, nothing escapes, and each quote mark ends a word.
func splitCommand(line string) (words []word) {
	var quote byte
	start := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) && (quote != 0 && line[i] != quote || quote == 0 && strings.IndexByte(` '"`, line[i]) < 0) {
			continue
		}
		if i > start {
			words = append(words, word{line[start:i], quote != 0})
		}
		if start = i + 1; quote != 0 {
			quote = 0
		} else if i < len(line) && line[i] != ' ' {
			quote = line[i]
		}
	}
	return words
}
