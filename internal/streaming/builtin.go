package streaming

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/task"
)

func identity(_ *attempt, in source, out target) error { return in(out) }

func inverse(_ *attempt, in source, out target) error {
	return in(func(t types) sink {
		emit := out(types{t.value, t.key})
		return func(key, value []byte) error { return emit(value, key) }
	})
}

// needs is the sink if a built-in stage gets what it can take.
func needs(class, what string, wanted, got writable.Type, then sink) sink {
	if wanted == got {
		return then
	}
	return func(_, _ []byte) error {
		return task.FatalError{Err: fmt.Errorf("%s needs %s %s, but is given %s", class, wanted, what, got)}
	}
}

func countTokens(_ *attempt, in source, out target) error {
	one := binary.BigEndian.AppendUint64(nil, 1)
	isSpace := func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' || r == '\f' }
	return in(func(t types) sink {
		emit := out(types{writable.Text, writable.Long})
		return needs("TokenCountMapper", "values", writable.Text, t.value, func(_, line []byte) error {
			for token := range bytes.FieldsFuncSeq(writable.Decoded(line), isSpace) {
				if err := emit(token, one); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// grouper tells where one key's records end.
type grouper struct {
	key     []byte
	started bool
	begin   func(key []byte) error
	end     func(key []byte) error
}

func (g *grouper) see(key []byte) error {
	if g.started && bytes.Equal(key, g.key) {
		return nil
	}
	if err := g.finish(); err != nil {
		return err
	}
	g.key, g.started = append(g.key[:0], key...), true
	return g.begin(g.key)
}

func (g *grouper) finish() error {
	if !g.started {
		return nil
	}
	return g.end(g.key)
}

func sumLongs(_ *attempt, in source, out target) error {
	var emit sink
	var sum uint64
	var encoded [8]byte
	groups := grouper{
		begin: func([]byte) error { sum = 0; return nil },
		end:   func(key []byte) error { return emit(key, binary.BigEndian.AppendUint64(encoded[:0], sum)) },
	}
	err := in(func(t types) sink {
		emit = out(types{t.key, writable.Long})
		return needs("LongSumReducer", "values", writable.Long, t.value, func(key, value []byte) error {
			err := groups.see(key)
			sum += binary.BigEndian.Uint64(value)
			return err
		})
	})
	if err != nil {
		return err
	}
	return groups.finish()
}
