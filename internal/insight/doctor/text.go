package doctor

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rackfold/rackfold/internal/settings"
)

// Text lays findings out for a terminal.
func Text(findings []Finding) string {
	var text strings.Builder
	for i, f := range findings {
		text.WriteString("\n")
		f.write(&text, fmt.Sprintf("%d. ", i+1), "   ")
	}
	return text.String()
}

// Brief is a finding in a few lines, with its first cause standing for all.
func (f Finding) Brief() string {
	var text strings.Builder
	if f.Evidence = nil; len(f.Causes) > 0 {
		f.Evidence, f.Advice, f.Fix, f.Causes = []string{f.Causes[0].Title + "."}, f.Causes[0].Advice, f.Causes[0].Fix, nil
	}
	f.write(&text, "", "    ")
	return text.String()
}

func (f Finding) write(text *strings.Builder, bullet, indent string) {
	line := func(start, content string) { text.WriteString(start + Printable(content) + "\n") }
	if f.LostSeconds > 0 {
		f.Title += fmt.Sprintf(" (about %s lost)", duration(f.LostSeconds))
	}
	line(bullet, f.Title)
	for _, sentence := range append(slices.Clip(f.Evidence), f.Advice) {
		if sentence != "" {
			line(indent, sentence)
		}
	}
	for _, fix := range f.Fix {
		line(indent+"  ", fix)
	}
	for i, cause := range f.Causes {
		cause.write(text, fmt.Sprintf("%s%c) ", indent, 'a'+i), indent+"   ")
	}
}

// Printable keeps names from a log from forging lines or driving the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.3g s", math.Round(seconds*1000)/1000)
	}
	return (time.Duration(seconds) * time.Second).String()
}

// Size spells a number of bytes.
func Size(bytes float64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	for ; bytes >= 999.5 && len(units) > 1; units = units[1:] {
		bytes /= 1024
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}

func percent(part, whole float64) string {
	return fmt.Sprintf("%.0f%%", math.Floor(100*part/max(whole, 1e-9)))
}

// some names the first few.
func some(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func define[T any](key settings.Key[T], value T) string {
	return fmt.Sprintf("-D %s=%v", key.Name, value)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote keeps a name one word to a shell.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
