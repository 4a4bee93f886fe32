// Package cmdline reads a job program's command line into its argument struct and its settings.
package cmdline

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/settings"
)

// Line is what a command line holds besides the program's own arguments.
type Line struct {
	Settings         settings.Settings
	Overwrite, Quiet bool
	Rerun            []string
}

// Help is the error of a command line that asks for it.
type Help string

func (h Help) Error() string { return string(h) }

// field is one field of the argument struct, as an argument or a flag.
type field struct {
	name, help string
	value      reflect.Value
	parse      codec.Parser
	repeats    bool
	fallback   *string
	given      bool
}

type command struct {
	name      string
	flags     *pflag.FlagSet
	arguments []*field
}

// Parse fills the struct that target points to.
func Parse(name string, target any, args []string) (line Line, err error) {
	c := &command{name: name, flags: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	c.flags.SetOutput(io.Discard)
	c.flags.SortFlags = false
	common := pflag.NewFlagSet("", pflag.ContinueOnError)
	common.BoolVar(&line.Overwrite, "overwrite", false, "replace the output of an earlier job, once the new one is whole")
	var sample percentage
	common.Var(&sample, "sample", "make a trial run on this share of the input, such as 1%")
	profile := common.String("cpuprofile", "", "write one CPU profile of all tasks to this `FILE`")
	if err := c.declare(reflect.ValueOf(target).Elem(), common); err != nil {
		return line, err
	}
	// A program may have its own flags of these names, which then hide ours.
	common.BoolVar(&line.Quiet, "quiet", false, "print only warnings, errors and a summary with the job's own counters")
	common.StringArrayVar(&line.Rerun, "rerun", nil, "of several jobs, run this `STEP` and those after it, even if they look up to date")
	c.flags.AddFlagSet(common)

	sources, rest, err := settings.Extract(args)
	if err == nil {
		err = c.flags.Parse(c.withLongDashes(rest))
	}
	if errors.Is(err, pflag.ErrHelp) {
		return line, c.help()
	}
	if err == nil {
		// A slip in a -D leaves stray words behind, so it is the one to report.
		if line.Settings, err = sources.Load(); err != nil {
			return line, err
		}
		err = c.setArguments(c.flags.Args())
	}
	if err != nil {
		return line, fmt.Errorf("%w\nusage: %s (--help says more)", err, c.synopsis())
	}
	if sample > 0 {
		line.Settings[settings.Sample.Name] = fmt.Sprint(float64(sample) / 100)
	}
	if *profile != "" {
		line.Settings[settings.CPUProfile.Name] = *profile
	}
	return line, nil
}

// percentage is a pflag.Value. It insists on its sign, since 1 and 0.5 could be meant either way.
type percentage float64

func (p *percentage) String() string { return "" }
func (p *percentage) Type() string   { return "N%" }

func (p *percentage) Set(text string) error {
	digits, signed := strings.CutSuffix(text, "%")
	n, err := strconv.ParseFloat(digits, 64)
	if inRange := n > 0 && n <= 100; !signed || err != nil || !inRange {
		return errors.New("it must be a percentage above 0% and up to 100%, such as 1%")
	}
	*p = percentage(n)
	return nil
}

// withLongDashes accepts -flag for --flag, as Go's programs and Hadoop's do.
func (c *command) withLongDashes(args []string) []string {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if flag := c.flags.Lookup(name); flag != nil && strings.HasPrefix(args[i], "-") {
			if args[i] = "--" + strings.TrimLeft(args[i], "-"); flag.NoOptDefVal == "" && !hasValue {
				i++
			}
		}
	}
	return args
}

func (c *command) declare(args reflect.Value, common *pflag.FlagSet) error {
	if args.Kind() != reflect.Struct {
		return fmt.Errorf("a plan's arguments must be a struct, not %s", args.Type())
	}
	for declared, value := range args.Fields() {
		if _, err := codec.ParserFor(declared.Type); err != nil && declared.Anonymous && declared.IsExported() && value.Kind() == reflect.Struct {
			if err := c.declare(value, common); err != nil { // its fields stand in its place
				return err
			}
			continue
		}
		f, err := newField(declared, value)
		flagName, isFlag := declared.Tag.Lookup("flag")
		switch {
		case err != nil:
		case !isFlag && len(c.arguments) > 0 && c.arguments[len(c.arguments)-1].repeats:
			err = errors.New("only the last argument can be a slice")
		case !isFlag:
			c.arguments = append(c.arguments, f)
		case flagName == "" || flagName == "help" || flagName == "conf" || c.flags.Lookup(flagName) != nil || common.Lookup(flagName) != nil:
			err = fmt.Errorf("the flag --%s is taken", flagName)
		default:
			if flag := c.flags.VarPF(f, flagName, "", f.help); value.Kind() == reflect.Bool {
				flag.NoOptDefVal = "true"
			}
		}
		if err != nil {
			return fmt.Errorf("field %s of %s: %w", declared.Name, args.Type(), err)
		}
	}
	return nil
}

func newField(declared reflect.StructField, value reflect.Value) (f *field, err error) {
	if !declared.IsExported() {
		return nil, errors.New("it must be exported")
	}
	f = &field{name: strings.ToUpper(declared.Name), help: declared.Tag.Get("help"), value: value}
	if f.parse, err = codec.ParserFor(value.Type()); err != nil && value.Kind() == reflect.Slice {
		f.repeats = true
		f.parse, err = codec.ParserFor(value.Type().Elem())
	}
	if fallback, ok := declared.Tag.Lookup("default"); ok && err == nil {
		err = f.Set(fallback)
		f.fallback, f.given = &fallback, false
	}
	return f, err
}

// Set implements pflag.Value.
func (f *field) Set(text string) error {
	target := f.value
	if f.repeats {
		if !f.given {
			f.value.SetZero() // drop the default
		}
		f.value.Set(reflect.Append(f.value, reflect.Zero(f.value.Type().Elem())))
		target = f.value.Index(f.value.Len() - 1)
	}
	f.given = true
	return f.parse(text, target.Addr().UnsafePointer())
}

// String implements pflag.Value, which shows it as the default.
func (f *field) String() string {
	if f.fallback == nil {
		return ""
	}
	return *f.fallback
}

// Type implements pflag.Value.
func (f *field) Type() string {
	if f.value.Kind() == reflect.Bool {
		return "bool"
	}
	return f.name
}

func (c *command) setArguments(given []string) error {
	for _, f := range c.arguments {
		count := min(len(given), 1)
		if f.repeats {
			count = len(given)
		}
		if count == 0 && f.fallback == nil {
			return fmt.Errorf("%s is missing", f.name)
		}
		for _, text := range given[:count] {
			if err := f.Set(text); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
		}
		given = given[count:]
	}
	if len(given) > 0 {
		return fmt.Errorf("too many arguments, from %q on; give several inputs as one, with commas between, or as a glob in quotes", given[0])
	}
	return nil
}

func (c *command) synopsis() string {
	words := []string{c.name, "[options]"}
	for _, f := range c.arguments {
		word := f.name
		if f.repeats {
			word += "..."
		}
		if f.fallback != nil {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (c *command) help() Help {
	text := fmt.Sprintf("Usage: %s\n", c.synopsis())
	described, width := "", 0
	for _, f := range c.arguments {
		width = max(width, len(f.name))
	}
	for _, f := range c.arguments {
		help := f.help
		if f.fallback != nil {
			help = strings.TrimSpace(fmt.Sprintf("%s (default %s)", help, *f.fallback))
		}
		if help != "" {
			described += fmt.Sprintf("  %-*s   %s\n", width, f.name, help)
		}
	}
	if described != "" {
		text += "\nArguments:\n" + described
	}
	return Help(text + "\nOptions:\n" + c.flags.FlagUsages() + `
Settings, by Hadoop's keys (Rackfold's docs/settings.md lists them):
  -D key=value   set one, such as -D mapreduce.job.reduces=4
  -conf FILE     read some from one of Hadoop's XML files
`)
}
