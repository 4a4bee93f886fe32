package streaming

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// preflight refuses, before any task starts, a command that is sure to fail. shipped is the folder that
// the tasks will see.
func (j *job) preflight(shipped string) error {
	for _, c := range j.commands {
		program, err := findProgram(c.words[0].text, shipped)
		if err != nil {
			err = j.explainMissing(c.words[0].text, err)
		}
		if err == nil {
			err = j.checkInterpreter(program, c.words[0].text, shipped)
		}
		if err == nil {
			err = c.checkNoShell(shipped)
		}
		if err == nil {
			err = j.checkScripts(c, shipped)
		}
		if err != nil {
			return fmt.Errorf("%s cannot run: %w", c, err)
		}
	}
	return nil
}

func (j *job) explainMissing(name string, err error) error {
	base := filepath.Base(name)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; run chmod +x on it, or ship it with -files and call it %s", name, base)
	case filepath.IsAbs(name):
		return fmt.Errorf("%s does not exist", name)
	case slices.Contains(j.Links, base) && base != name:
		return fmt.Errorf("%s is shipped under its base name, so call it %s", name, base)
	case isFile(name):
		return fmt.Errorf("%s was not shipped, and tasks run in folders of their own; add -files %s, and call it %s", name, name, base)
	case strings.Contains(name, "="):
		return fmt.Errorf("no shell runs it, so %s sets nothing; use -cmdenv %s", name, name)
	default:
		return fmt.Errorf("%s is neither shipped nor on the PATH; ship it with -files PATH/%s, or install it", name, base)
	}
}

func head(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // a program may be executable and yet not readable
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}

func (j *job) checkInterpreter(program, name, shipped string) error {
	line, _, _ := bytes.Cut(head(program), []byte("\n"))
	switch {
	case bytes.HasPrefix(line, []byte("\xef\xbb\xbf#!")):
		return fmt.Errorf("%s starts with a byte order mark, which hides its #! line; save it as UTF-8 without one", name)
	case bytes.HasPrefix(line, []byte("\xff\xfe#\x00!")) || bytes.HasPrefix(line, []byte("\xfe\xff\x00#")):
		return fmt.Errorf("%s is saved as UTF-16; convert it with: iconv -f UTF-16 -t UTF-8", name)
	case !bytes.HasPrefix(line, []byte("#!")):
		return nil
	case bytes.HasSuffix(line, []byte("\r")):
		return crlfError(name)
	}
	words := strings.Fields(string(line[len("#!"):]))
	if len(words) == 0 {
		return nil
	}
	interpreter := words[0]
	if filepath.Base(interpreter) == "env" && len(words) > 1 && isFile(interpreter) {
		// With options of its own, or another PATH, only env knows what it will find.
		if interpreter = words[1]; strings.HasPrefix(interpreter, "-") || slices.ContainsFunc(j.Env, func(v string) bool { return strings.HasPrefix(v, "PATH=") }) {
			return nil
		}
	}
	if _, err := findProgram(interpreter, shipped); err != nil {
		return fmt.Errorf("%s asks in its first line for the interpreter %s, which is not there; install it, or change that line", name, interpreter)
	}
	return nil
}

func crlfError(name string) error {
	return fmt.Errorf("%s has Windows line ends (CRLF), which become part of its commands; mend it with: tr -d '\\r' < %s > fixed && mv fixed %[2]s", name, name)
}

var redirection = regexp.MustCompile(`^[12&]?>|^<[^>]*$`)

// checkNoShell lets such a word pass where it is an argument that works: cut -d | -f 1, or grep > -c.
func (c *command) checkNoShell(shipped string) error {
	program := filepath.Base(c.words[0].text)
	takesPattern := program == "tr" || strings.HasSuffix(program, "grep")
	operands := 0
	for i := 1; i < len(c.words); i++ {
		w := c.words[i]
		joins := slices.Contains([]string{"|", "||", "&&", ";"}, w.text) && i+1 < len(c.words) && !c.words[i+1].quoted
		if joins {
			_, err := findProgram(c.words[i+1].text, shipped)
			joins = err == nil || isFile(c.words[i+1].text)
		}
		isValue := slices.Contains([]string{"-d", "-t", "-F", "-e"}, c.words[i-1].text) || takesPattern && (operands == 0 || program == "tr" && operands == 1)
		if !w.quoted && (joins || !isValue && redirection.MatchString(w.text)) {
			return fmt.Errorf("no shell runs it, so %s is only an argument of %s; put it in a script, or write -%s %s", w.text, program, c.role, c.inShell())
		}
		if !strings.HasPrefix(w.text, "-") {
			operands++
		}
	}
	return nil
}

// inShell spells the option's value for the user's shell, with a quote that the command does not hold.
func (c *command) inShell() string {
	wrapped := `sh -c "` + c.line + `"`
	switch {
	case strings.Contains(c.line, `"`) && strings.Contains(c.line, "'"):
		wrapped = `sh -c "..."`
	case strings.Contains(c.line, `"`):
		wrapped = "sh -c '" + c.line + "'"
	}
	return "'" + strings.ReplaceAll(wrapped, "'", `'\''`) + "'"
}

var (
	interpreters = regexp.MustCompile(`^(python|pypy|ruby|perl|php|node|Rscript|lua|bash|dash|zsh|sh)[\d.]*$`)
	takesFile    = regexp.MustCompile(`^([gmn]?awk|sed)$`)
	shells       = regexp.MustCompile(`^(ba|da|z)?sh$`)
)

// checkScripts finds the script of `python3 x.py` and of `awk -f x.awk`.
func (j *job) checkScripts(c *command, shipped string) error {
	program := filepath.Base(c.words[0].text)
	for i := 1; i < len(c.words); i++ {
		name, before := c.words[i].text, c.words[i-1].text
		isScript := interpreters.MatchString(program) && !strings.HasPrefix(name, "-") && (i == 1 || i == 2 && before == "-u") ||
			takesFile.MatchString(program) && before == "-f" && name != "-"
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(shipped, name)
		}
		if !isScript {
			continue
		}
		if _, err := os.Stat(path); err != nil {
			if shells.MatchString(program) && !strings.Contains(name, "/") { // a shell may search the PATH
				if _, err := findProgram(name, shipped); err == nil {
					continue
				}
			}
			return j.explainMissing(name, err)
		}
		if line, _, _ := bytes.Cut(head(path), []byte("\n")); shells.MatchString(program) && bytes.HasSuffix(line, []byte("\r")) {
			return crlfError(name)
		}
	}
	return nil
}
