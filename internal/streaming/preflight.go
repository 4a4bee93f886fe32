package streaming

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// preflight refuses, before any task starts, a command that is sure to fail. shipped is the folder that
// the tasks will see.
func (j *job) preflight(shipped string) error {
	shipped = filepath.Join(shipped, j.Folder)
	for _, c := range j.commands {
		program, err := findProgram(c.words[0].text, shipped)
		if err != nil {
			err = j.explainMissing(c.words[0].text, err)
			if at := strings.IndexAny(c.words[0].text, "|<>;&"); at >= 0 && !isFile(c.words[0].text) {
				err = fmt.Errorf("no shell runs it, so %c is only part of a name; %s", c.words[0].text[at], c.shellAdvice())
			}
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

func firstLine(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return "" // a program may be executable and yet not readable
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	line, _, _ := strings.Cut(string(start), "\n")
	return line
}

func (j *job) checkInterpreter(program, name, shipped string) error {
	line := firstLine(program)
	if strings.HasPrefix(line, byteOrderMark+"#!") {
		return fmt.Errorf("%s starts with a byte order mark, which hides its #! line; save it as UTF-8 without one", name)
	}
	// A script with no #! line goes to the shell.
	err := checkSaving(line, name, true)
	line, named := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if err != nil || !named || len(words) == 0 {
		return err
	}
	interpreter := words[0]
	switch viaEnv := filepath.Base(interpreter) == "env" && len(words) > 1 && isFile(interpreter); {
	case !strings.Contains(interpreter, "/") && !isFile(filepath.Join(shipped, interpreter)):
		return fmt.Errorf("%s names its interpreter with no path; make its first line #!/usr/bin/env %s", name, interpreter)
	case !viaEnv:
	case strings.HasPrefix(words[1], "-"): // with options of its own, only env knows what it will find
		return nil
	case len(words) > 2 && runtime.GOOS == "linux":
		return fmt.Errorf("%s has several words after env, which Linux takes for one name; make its first line #!%s -S %s", name, interpreter, strings.Join(words[1:], " "))
	case slices.ContainsFunc(j.Env, func(v string) bool { return strings.HasPrefix(v, "PATH=") }):
		return nil
	default:
		interpreter = words[1]
	}
	if _, err := findProgram(interpreter, shipped); err != nil {
		return fmt.Errorf("%s asks in its first line for the interpreter %s, which is not there; install it, or change that line", name, interpreter)
	}
	return nil
}

// checkSaving judges a script by its first line. Interpreters do not read UTF-16, and a strict one, such as a
// shell, takes a CR or a byte order mark for part of a word.
func checkSaving(line, name string, strict bool) error {
	switch {
	case isUTF16([]byte(line)):
		return fmt.Errorf("%s is saved as UTF-16; convert it with: iconv -f UTF-16 -t UTF-8", name)
	case !strict || strings.Contains(line, "\x00"): // which no text has, and every binary
		return nil
	case strings.HasSuffix(line, "\r"):
		return fmt.Errorf("%s has Windows line ends (CRLF), which become part of its commands; mend it with: tr -d '\\r' < %s > fixed && mv fixed %[2]s", name, name)
	case strings.HasPrefix(line, byteOrderMark) && !strings.HasPrefix(line, byteOrderMark+"#"): // a spoilt comment does no harm
		return fmt.Errorf("%s starts with a byte order mark, which becomes part of its first command; save it as UTF-8 without one", name)
	default:
		return nil
	}
}

var redirection = regexp.MustCompile(`^[12&]?>|^<[^>]*$`)

// checkNoShell lets such a word pass where it is an argument that works: cut -d | -f 1, or grep > -c.
func (c *command) checkNoShell(shipped string) error {
	program := c.program()
	takesPattern := program == "tr" || isGrep(program)
	isProgram := func(name string) bool {
		_, err := findProgram(name, shipped)
		return err == nil || isFile(name)
	}
	operands := 0
	for i := 1; i < len(c.words); i++ {
		w := c.words[i]
		joins := slices.Contains([]string{"|", "||", "&&", ";"}, w.text) && i+1 < len(c.words) && !c.words[i+1].quoted && isProgram(c.words[i+1].text)
		if next, glued := strings.CutPrefix(w.text, "|"); glued && isProgram(next) {
			joins = true
		}
		isValue := slices.Contains([]string{"-d", "-t", "-F", "-e"}, c.words[i-1].text) || takesPattern && (operands == 0 || program == "tr" && operands == 1)
		if !w.quoted && (joins || !isValue && redirection.MatchString(w.text)) {
			return fmt.Errorf("no shell runs it, so %s is only an argument of %s; %s", w.text, program, c.shellAdvice())
		}
		if !strings.HasPrefix(w.text, "-") {
			operands++
		}
	}
	return nil
}

// shellAdvice spells the option's value for the user's shell, with a quote that the command does not hold.
func (c *command) shellAdvice() string {
	wrapped := `sh -c "` + c.line + `"`
	switch {
	case strings.Contains(c.line, `"`) && strings.Contains(c.line, "'"):
		wrapped = `sh -c "..."`
	case strings.Contains(c.line, `"`):
		wrapped = "sh -c '" + c.line + "'"
	}
	return fmt.Sprintf("put it in a script, or write -%s '%s'", c.role, strings.ReplaceAll(wrapped, "'", `'\''`))
}

var (
	interpreters = regexp.MustCompile(`^(python|pypy|ruby|perl|php|node|Rscript|lua|bash|dash|zsh|sh)[\d.]*$`)
	takesFile    = regexp.MustCompile(`^([gmn]?awk|sed)$`)
	shells       = regexp.MustCompile(`^(ba|da|z)?sh$`)
	// These are the common switches that take no value, and leave the script to follow.
	switches = regexp.MustCompile(`^((ba|da|z)?sh -[euxv]+|(python|pypy)[\d.]* -[uBOEIsS]+|(perl|ruby)[\d.]* -[wanpl]+)$`)
)

// checkScripts finds the script of `python3 x.py` and of `awk -f x.awk`.
func (j *job) checkScripts(c *command, shipped string) error {
	program, first := c.program(), 1
	for first < len(c.words) && switches.MatchString(program+" "+c.words[first].text) {
		first++
	}
	for i := first; i < len(c.words); i++ {
		name, before := c.words[i].text, c.words[i-1].text
		isScript := interpreters.MatchString(program) && i == first && !strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "+") ||
			takesFile.MatchString(program) && before == "-f" && name != "-"
		if !isScript {
			continue
		}
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(shipped, name)
		}
		if _, err := os.Stat(path); err != nil {
			if shells.MatchString(program) && !strings.Contains(name, "/") { // a shell may search the PATH
				if _, err := findProgram(name, shipped); err == nil {
					continue
				}
			}
			return j.explainMissing(name, err)
		}
		if err := checkSaving(firstLine(path), name, shells.MatchString(program)); err != nil {
			return err
		}
	}
	return nil
}
