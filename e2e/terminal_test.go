package e2e

import (
	"bytes"
	"io"
	"regexp"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

func TestBarsOnATerminal(t *testing.T) {
	const (
		full    = ` +\[=+>?\] +100%\s+`
		success = `map` + full + `reduce` + full + `History: (?s:.*)Bytes Written=4\s+\z`
	)
	usual := pty.Winsize{Rows: 24, Cols: 80}
	for _, c := range []struct {
		name, plan, in, keys string
		size                 pty.Winsize
		status               int
		want                 string
	}{
		{"success", "obey", "a\n", "", usual, 0, success},
		{"a terminal with no size", "obey", "a\n", "", pty.Winsize{}, 0, success},
		{"failure", "obey", "reduce fail\n", "", usual, 1, `map .*%\s+reduce .*%\s+obey: job_\w+ .* failed: .*told to fail`},
		{"ctrl-c", "obey", "map wait\n", "\x03", usual, 130, `map .*%\s+reduce .*%\s+(\^C)?obey: job_\w+ was stopped`},
		{"text while another job runs", "twice", "a\n", "", usual, 0, `(?s)(Running job.*){2}(completed successfully.*Bytes Written=4.*){2}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", c.in)
			p := b.Command(c.plan, "in", "out")
			p.Env, p.Stdout, p.Stderr = append(p.Env, "TERM=xterm"), nil, nil
			terminal, err := pty.StartWithAttrs(p.Cmd, &c.size, &syscall.SysProcAttr{Setsid: true, Setctty: true})
			b.Must(err)
			defer func() { _ = terminal.Close() }()
			if c.keys != "" {
				b.awaitWaiting()
				_, err = terminal.WriteString(c.keys)
				b.Must(err)
			}
			shown, _ := io.ReadAll(terminal) // which ends with EIO on Linux
			p.Err.Write(regexp.MustCompile(`\x1b\[\d*[A-Z]`).ReplaceAll(shown, nil))
			p.Exit(c.status).Says(`\ARunning job: `, c.want)
			b.want("has plain progress", bytes.Contains(shown, []byte("% reduce")), false)
		})
	}
}
