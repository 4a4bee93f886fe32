package settings

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/hadoop/xmlconf"
)

// Sources are where a job's settings come from. A later one wins, and a definition beats any file.
type Sources struct {
	Files       []string
	Definitions []string // key=value
}

// Extract takes Hadoop's -D and -conf options from a command line, wherever they stand before "--".
func Extract(args []string) (sources Sources, rest []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		option, value, joined := strings.Cut(arg, "=")
		list := &sources.Files
		switch {
		case arg == "--":
			return sources, append(rest, args[i:]...), nil
		case strings.HasPrefix(arg, "-D"):
			list, value, joined = &sources.Definitions, arg[len("-D"):], arg != "-D"
		case option != "-conf" && option != "--conf":
			rest = append(rest, arg)
			continue
		}
		if !joined {
			if i++; i == len(args) {
				return Sources{}, nil, fmt.Errorf("%s needs a value after it", arg)
			}
			value = args[i]
		}
		*list = append(*list, value)
	}
	return sources, rest, nil
}

// layers is values as they were written, by their keys' current names.
type layers struct {
	raw     map[string]string
	origins map[string]origin
}

type origin struct {
	key, file string
	final     bool
}

func newLayers() layers { return layers{map[string]string{}, map[string]origin{}} }

func (l layers) addFile(file string, properties []xmlconf.Property) {
	for _, p := range properties {
		// In Hadoop's files an empty value leaves the key unset.
		if name := Canonical(p.Name); p.Value != "" && !l.origins[name].final {
			l.raw[name], l.origins[name] = p.Value, origin{p.Name, file + ": ", p.Final}
		}
	}
}

func (l layers) set(s Settings, name string) error {
	from := l.origins[name]
	value, ok := expand(l.raw[name], l.raw)
	if !ok {
		return fmt.Errorf("%s%s: its ${...} never stops expanding; does it refer to itself?", from.file, from.key)
	}
	if err := s.Set(from.key, value); err != nil {
		return fmt.Errorf("%s%w", from.file, err)
	}
	return nil
}

// Load reads the sources, expands ${key} and ${env.NAME}, and checks the values.
func (sources Sources) Load() (Settings, error) {
	l := newLayers()
	for _, file := range sources.Files {
		properties, err := xmlconf.Read(file)
		if err != nil {
			return nil, fmt.Errorf("-conf: %w", err)
		}
		l.addFile(file, properties)
	}
	for _, definition := range sources.Definitions {
		key, value, ok := strings.Cut(definition, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, fmt.Errorf("-D %s: write -D key=value, with no spaces around the =", definition)
		}
		l.raw[Canonical(key)], l.origins[Canonical(key)] = value, origin{key: key}
	}
	loaded := Settings{}
	for _, name := range slices.Sorted(maps.Keys(l.raw)) {
		if err := l.set(loaded, name); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// ForTool takes the options of a command that runs no job: -D, -conf and -fs.
func ForTool(args []string) (s Settings, rest []string, err error) {
	sources, rest, err := Extract(args)
	for ; err == nil && len(rest) > 0 && slices.Contains(valuedOptions, rest[0]); rest = rest[2:] {
		if len(rest) == 1 {
			return nil, nil, fmt.Errorf("%s needs a value after it", rest[0])
		}
		if rest[0] == "-fs" {
			sources.Definitions = append(sources.Definitions, DefaultFS.Name+"="+rest[1])
		}
	}
	if err == nil {
		s, err = sources.Load()
	}
	if err == nil {
		s, _, err = s.OnSite()
	}
	return s, rest, err
}

// valuedOptions are Hadoop's generic options beside -D and -conf. All but -fs matter only to jobs.
var valuedOptions = []string{"-fs", "-jt", "-files", "-archives", "-libjars", "-tokenCacheFile"}

var reference = regexp.MustCompile(`\$\{[^${}\s]+\}`)

// expand leaves unknown references as they are.
func expand(value string, raw map[string]string) (expanded string, ok bool) {
	const maxDepth, maxGrowth = 20, 1 << 20
	limit := len(value) + maxGrowth
	for range maxDepth {
		size := len(value)
		next := reference.ReplaceAllStringFunc(value, func(ref string) string {
			found, known := resolve(ref[2:len(ref)-1], raw)
			if size += len(found); !known || size > limit {
				return ref
			}
			return found
		})
		if size > limit || next == value {
			return value, size <= limit
		}
		value = next
	}
	return "", false
}

func resolve(name string, raw map[string]string) (value string, known bool) {
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		if variable, fallback, has := strings.Cut(variable, ":-"); has {
			return cmp.Or(os.Getenv(variable), fallback), true
		}
		return os.LookupEnv(variable)
	}
	if value, known = raw[Canonical(name)]; known || name != "user.name" {
		return value, known
	}
	current, err := user.Current()
	if err != nil {
		return "", false
	}
	return current.Username, true
}
