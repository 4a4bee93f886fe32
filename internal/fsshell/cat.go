package fsshell

import (
	"bufio"
	"errors"
	"io"

	"github.com/rackfold/rackfold/internal/record/compress"
)

func (c *call) cat() error {
	c.eachArgument(func(it item) error { return it.copyTo(c.Out) })
	return nil
}

func (c *call) text() error {
	c.eachArgument(func(it item) error {
		return it.read(func(in io.Reader) error { return c.decode(it, bufio.NewReader(in)) })
	})
	return nil
}

// lastSequenceVersion tells a SequenceFile from text that starts with "SEQ".
const lastSequenceVersion = 6

// decode trusts a file's first bytes before its suffix, as Hadoop does.
func (c *call) decode(it item, in *bufio.Reader) error {
	start, err := in.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	codec, err := compress.Of(it.Path)
	switch {
	case len(start) == 0:
		return nil
	case len(start) == 4 && string(start[:3]) == "SEQ" && start[3] <= lastSequenceVersion:
		return c.printSequence(it)
	case compress.StartedBy(start) != nil:
		codec = compress.StartedBy(start)
	case err != nil:
		return err
	case codec == nil:
		_, err = in.WriteTo(c.Out)
		return err
	}
	plain, err := codec.NewReader(in)
	if err != nil {
		return err
	}
	_, err = io.Copy(c.Out, plain)
	if closeErr := plain.Close(); err == nil {
		return closeErr
	}
	return err
}
