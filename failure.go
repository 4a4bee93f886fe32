package rackfold

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/rackfold/rackfold/internal/task"
)

const noOffset = -1

// position is where a task is, for its errors: in a file, at a row, or at a key.
type position struct {
	file   string
	offset int64
	record []byte // on loan; nil if we never saw its bytes
	key    func() string
}

var nowhere = position{offset: noOffset}

// prefix starts a message.
func (p position) prefix() string {
	switch {
	case p.key != nil:
		return fmt.Sprintf("key %s: ", p.key())
	case p.offset != noOffset && p.file == "":
		return fmt.Sprintf("row %d: ", p.offset)
	case p.offset != noOffset:
		return fmt.Sprintf("%s, offset %d: ", p.file, p.offset)
	case p.file != "":
		return p.file + ": "
	default:
		return ""
	}
}

// fail keeps the first error that is not nil, with where the task was.
func (t *taskRun) fail(err error) {
	if err != nil {
		t.failAt(t.prefix(), err)
	}
}

func (t *taskRun) failAt(prefix string, err error) {
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("%s%w", prefix, err)
		t.cancel(t.err)
	}
}

// returnedBy adds to an error the user's function that returned it, since it has no stack.
func returnedBy(function any, err error) error {
	if err == nil {
		return nil
	}
	frame, _ := runtime.CallersFrames([]uintptr{reflect.ValueOf(function).Pointer() + 1}).Next()
	if !isUsers(frame) {
		return err
	}
	return fmt.Errorf("%w\nreturned by %s", err, strings.TrimPrefix(describeFrame(frame), "\n"))
}

// skip sets the current record aside as bad, or fails the task if it may not. at is nil outside a mapper.
func (t *taskRun) skip(at *stage, why error) {
	if t.err != nil || t.site.echoes(at) {
		return
	}
	bad := task.BadRecord{Error: fmt.Sprint(why)}
	message := fmt.Sprintf("%sbad record: %v", t.prefix(), why)
	if t.key != nil {
		bad.Key = t.key()
	} else if bad.File, bad.Text = t.file, string(t.record); t.offset != noOffset {
		bad.Offset = &t.offset
	}
	if bad.Text != "" {
		message += fmt.Sprintf("\ntext: %s", excerpt(bad.Text))
	}
	t.failAt("", t.Skip(bad, message))
}

// excerpt keeps text short, and free of control characters.
func excerpt(text string) string {
	const maxRunes = 300
	cut := fmt.Sprintf("%.*s", maxRunes, text)
	if len(cut) < len(text) {
		return fmt.Sprintf("%#q... (%d bytes)", cut, len(text))
	}
	return fmt.Sprintf("%#q", text)
}

// panicError describes a panic with the user's frames, or with all if it is our own. It must be called
// from the deferred function that recovered it.
func panicError(value any) error {
	if err, ours := value.(task.FatalError); ours {
		return err
	}
	var users, all strings.Builder
	for frame := range callers() {
		if all.WriteString(describeFrame(frame)); isUsers(frame) {
			users.WriteString(describeFrame(frame))
		}
	}
	if users.Len() == 0 {
		return fmt.Errorf("panic: %v%s", value, &all)
	}
	return fmt.Errorf("panic: %v%s", value, &users)
}

func describeFrame(frame runtime.Frame) string {
	return fmt.Sprintf("\n%s\n\t%s:%d", frame.Function, frame.File, frame.Line)
}

// describeKey keeps an error short, and free of control characters.
func describeKey(key any) string {
	switch key.(type) {
	case string, []byte, View:
		return fmt.Sprintf("%.200q", key)
	default:
		quoted := fmt.Sprintf("%.200q", fmt.Sprintf("%+v", key))
		return quoted[1 : len(quoted)-1]
	}
}
