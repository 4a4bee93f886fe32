package streaming

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rackfold/rackfold/internal/hadoop/keyfield"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/ship"
)

// line is a command line that has been read.
type line struct {
	spec
	settings                           settings.Settings
	ships                              []ship.File
	overwrite, check, background, help bool
	store                              *mount.Table
	warnings                           []string

	sources settings.Sources
	// jobconf beats -D, and forced, the settings that options stand for, beat both.
	jobconf, forced []string
	// byFile are the paths given to -file.
	byFile []string
}

// option takes one value if it has set, and several if it also has many. Else it is a switch.
type option struct {
	set  func(value string) error
	many bool
	// once is set if a second use is ignored.
	once bool
	on   func()
}

// secondVariable is where Hadoop would start another.
var secondVariable = regexp.MustCompile(` [A-Z_]\w*=`)

func (l *line) options() map[string]option {
	text := func(target *string) option {
		return option{once: true, set: func(v string) error { *target = v; return nil }}
	}
	force := func(keys ...string) option {
		return option{once: true, set: func(v string) error {
			for _, key := range keys {
				l.forced = append(l.forced, key+"="+v)
			}
			return nil
		}}
	}
	add := func(list *[]string, many bool) option {
		return option{set: func(v string) error { *list = append(*list, v); return nil }, many: many}
	}
	ships := func(archive bool) option { return option{set: func(v string) error { return l.ship(v, archive) }} }
	ignore := func(name, why string) option {
		return option{set: func(string) error { l.warn("-%s has no effect: %s", name, why); return nil }}
	}
	flag := func(target *bool) option { return option{on: func() { *target = true }} }
	nothing := option{on: func() {}}
	return map[string]option{
		"D": add(&l.sources.Definitions, false), "conf": add(&l.sources.Files, false), "additionalconfspec": add(&l.sources.Files, false),
		"jobconf": add(&l.jobconf, false), "fs": force("fs.defaultFS"), "dfs": force("fs.defaultFS"), "jt": force("mapreduce.framework.name"),
		"input": add(&l.Inputs, true), "output": text(&l.Output), "inputformat": text(&l.InputFormat), "outputformat": text(&l.OutputFormat),
		"mapper": text(&l.Mapper), "combiner": text(&l.Combiner), "reducer": text(&l.Reducer),
		"numReduceTasks": force(settings.Reduces.Name), "partitioner": force(settings.Partitioner.Name),
		"partitionBy": text(&l.PartitionBy), "sortBy": text(&l.SortBy), "totalOrder": flag(&l.TotalOrder),
		"files": ships(false), "cacheFile": ships(false), "archives": ships(true), "cacheArchive": ships(true),
		"file": {set: func(v string) error { l.byFile = append(l.byFile, v); return l.ship(v, false) }, many: true},
		"cmdenv": {set: func(v string) error {
			if name, _, ok := strings.Cut(v, "="); !ok || name == "" {
				l.warn("-cmdenv %s has no effect: write NAME=value", v)
			} else if l.Env = append(l.Env, v); secondVariable.MatchString(v) {
				l.warn("-cmdenv sets only %s, and keeps its spaces; give each variable its own -cmdenv", name)
			}
			return nil
		}},
		"io":         force(settings.MapInputProtocol.Name, settings.MapOutputProtocol.Name, settings.ReduceInputProtocol.Name, settings.ReduceOutputProtocol.Name),
		"lazyOutput": {on: func() { l.forced = append(l.forced, settings.LazyOutput.Name+"=true") }},
		"inputreader": {set: func(v string) error {
			class, _, _ := strings.Cut(v, ",")
			return fmt.Errorf("%s is a Java class, and Rackfold runs no Java; to cut XML into records, try -D %s='</tag>'", class, settings.RecordDelimiter.Name)
		}},
		"libjars": ignore("libjars", "Rackfold runs no Java"), "tokenCacheFile": ignore("tokenCacheFile", "Rackfold does not support Kerberos yet"),
		"mapdebug": ignore("mapdebug", "a failure quotes the command's stderr by itself"), "reducedebug": ignore("reducedebug", "a failure quotes the command's stderr by itself"),
		"background": flag(&l.background), "verbose": nothing, "debug": nothing,
		"overwrite": flag(&l.overwrite), "check": flag(&l.check), "help": flag(&l.help), "h": flag(&l.help), "info": flag(&l.help),
	}
}

func (l *line) warn(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

func (l *line) ship(list string, archive bool) error {
	files, err := ship.Parse(list, archive)
	for _, file := range files {
		if l.ships = append(l.ships, file); !slices.Contains(l.Links, file.Link) {
			l.Links = append(l.Links, file.Link)
		}
	}
	return err
}

func parse(args []string) (*line, error) {
	l := &line{}
	if len(args) > 0 && args[0] == "streamjob" {
		args = args[1:]
	}
	if err := l.readOptions(args); err != nil || l.help {
		return l, err
	}
	switch {
	case len(l.Inputs) == 0:
		return nil, errors.New("-input is missing")
	case l.Output == "" && !l.check:
		return nil, errors.New("-output is missing")
	}
	return l, l.settle()
}

// settle follows the last option.
func (l *line) settle() error {
	for _, command := range []*string{&l.Mapper, &l.Combiner, &l.Reducer} {
		first, _, _ := strings.Cut(*command, " ")
		if slices.ContainsFunc(l.byFile, func(path string) bool { return samePath(path, first) }) {
			*command = filepath.Base(first) + (*command)[len(first):]
		}
	}
	return l.loadSettings()
}

func onYARN(s settings.Settings) bool { return settings.Framework.Get(s) == "yarn" }

func samePath(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

func (l *line) readOptions(args []string) error {
	options, seen := l.options(), map[string]bool{}
	isOption := func(arg string) bool { return len(arg) > 1 && arg[0] == '-' }
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if strings.HasPrefix(arg, "-D") && arg != "-D" {
			name, value, joined = "D", arg[len("-D"):], true
		}
		o, known := options[name]
		values := []string{value}
		switch {
		case !isOption(arg):
			return fmt.Errorf("%q belongs to no option; put a command that has arguments in quotes", arg)
		case !known:
			return unknownOption(arg, name, options)
		case o.on != nil && joined:
			return fmt.Errorf("-%s takes no value", name)
		case o.on != nil:
			o.on()
			continue
		case joined:
		case len(args) == 0 || isOption(args[0]) && options[args[0][1:]].set != nil:
			return fmt.Errorf("%s needs a value after it", arg)
		default:
			values, args = []string{args[0]}, args[1:]
		}
		for ; o.many && len(args) > 0 && !isOption(args[0]); args = args[1:] {
			values = append(values, args[0])
		}
		if o.once && seen[name] {
			l.warn("-%s %s has no effect: as in Hadoop, the first -%[1]s counts", name, values[0])
			continue
		}
		seen[name] = true
		for _, value := range values {
			if err := o.set(unquoted(value)); err != nil {
				return fmt.Errorf("-%s: %w", name, err)
			}
		}
	}
	if seen["reducer"] && l.Reducer == "" {
		l.warn("-reducer is empty, so the records pass unchanged; is a shell variable unset?")
	}
	if seen["mapper"] && l.Mapper == "" {
		return errors.New("-mapper is empty; is a shell variable unset?")
	}
	return nil
}

// unquoted drops the double quotes around a value that has no others, as Hadoop does.
func unquoted(value string) string {
	if strings.Count(value, `"`) == 2 && value[0] == '"' && value[len(value)-1] == '"' {
		return value[1 : len(value)-1]
	}
	return value
}

func unknownOption(arg, name string, options map[string]option) error {
	for _, known := range slices.Sorted(maps.Keys(options)) {
		if len(known) > 3 && levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(known)) <= min(len(known)/4, 2) {
			return fmt.Errorf("there is no option %s; did you mean -%s?", arg, known)
		}
	}
	return fmt.Errorf("there is no option %s", arg)
}

// meant replaces the values that Hadoop takes for others, and that the settings would refuse.
func (l *line) meant(key, value string) string {
	instead := value
	switch key {
	case settings.MapInputProtocol.Name, settings.MapOutputProtocol.Name, settings.ReduceInputProtocol.Name, settings.ReduceOutputProtocol.Name:
		if (settings.Settings{}).Set(key, value) != nil && !strings.Contains(value, "${") {
			instead = string(textProtocol)
		}
	case settings.MapOutputKeyFields.Name, settings.ReduceOutputKeyFields.Name:
		if n, err := strconv.Atoi(value); err == nil && n < 1 {
			instead = "1"
		}
	}
	if instead != value {
		l.warn("%s is %q, which as in Hadoop means %s", key, value, instead)
	}
	return instead
}

func (l *line) loadSettings() (err error) {
	if l.Reducer == noReducer {
		l.forced = append(l.forced, settings.Reduces.Name+"=0")
	}
	definitions := slices.Concat(l.sources.Definitions, l.jobconf, l.forced)
	l.sources.Definitions = nil
	for _, definition := range definitions {
		if key, value, ok := strings.Cut(definition, "="); ok {
			l.sources.Definitions = append(l.sources.Definitions, key+"="+l.meant(key, value))
		} else {
			l.warn("-D %s has no effect: write -D key=value, with no spaces around the =", definition)
		}
	}
	if l.settings, err = l.sources.Load(); err != nil {
		return err
	}
	s, warnings, err := l.settings.OnSite()
	if err != nil {
		return err
	}
	l.settings, l.store, l.warnings = s, &mount.Table{Settings: s}, append(l.warnings, warnings...)
	if l.background && (!onYARN(s) || l.check || l.Output == pipePath || slices.Contains(l.Inputs, pipePath)) {
		l.background = false
		l.warn("-background has no effect: it needs YARN, and no pipe")
	}
	fallback := func(key, value string) {
		if _, set := s[key]; !set {
			s[key] = value
		}
	}
	if !l.TotalOrder { // which is of use only with several, so their number follows from the input's size
		fallback(settings.Reduces.Name, "1")
	}
	sorted, _ := keyfield.ParseFields(l.SortBy) // compile reports a fault
	partitioned, _ := keyfield.ParseFields(l.PartitionBy)
	_, insideKey := settings.KeyFieldSeparator.Lookup(s)
	if fields := keyfield.Fields(append(sorted, partitioned...)); fields > 0 && (!insideKey || settings.KeyFieldSeparator.Get(s) == settings.MapOutputSeparator.Get(s)) {
		fallback(settings.MapOutputKeyFields.Name, strconv.Itoa(fields))
	}
	if format := strings.TrimSuffix(shortName(l.InputFormat), "InputFormat"); format == "KeyValueText" || format == "NLine" {
		if _, set := settings.RecordDelimiter.Lookup(s); set {
			l.warn("as in Hadoop, %s has no effect on %sInputFormat", settings.RecordDelimiter.Name, format)
			delete(s, settings.RecordDelimiter.Name)
		}
	}
	for _, cache := range []settings.Key[string]{settings.CacheFiles, settings.CacheArchives} {
		if list := cache.Get(s); list != "" {
			if err := l.ship(list, cache.Name == settings.CacheArchives.Name); err != nil {
				return fmt.Errorf("%s: %w", cache.Name, err)
			}
		}
	}
	return nil
}
