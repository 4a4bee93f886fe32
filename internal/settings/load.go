package settings

import (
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

// Load reads the sources, expands ${key} and ${env.NAME}, and checks the values.
func (sources Sources) Load() (Settings, error) {
	type origin struct {
		key, file string
		final     bool
	}
	raw, origins := map[string]string{}, map[string]origin{}
	for _, file := range sources.Files {
		properties, err := xmlconf.Read(file)
		if err != nil {
			return nil, fmt.Errorf("-conf: %w", err)
		}
		for _, p := range properties {
			// In Hadoop's files an empty value leaves the key unset.
			if name := Canonical(p.Name); p.Value != "" && !origins[name].final {
				raw[name], origins[name] = p.Value, origin{p.Name, file + ": ", p.Final}
			}
		}
	}
	for _, definition := range sources.Definitions {
		key, value, ok := strings.Cut(definition, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, fmt.Errorf("-D %s: write -D key=value, with no spaces around the =", definition)
		}
		raw[Canonical(key)], origins[Canonical(key)] = value, origin{key: key}
	}
	loaded := Settings{}
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		from := origins[name]
		value, ok := expand(raw[name], raw)
		if !ok {
			return nil, fmt.Errorf("%s%s: its ${...} never stops expanding; does it refer to itself?", from.file, from.key)
		}
		if err := loaded.Set(from.key, value); err != nil {
			return nil, fmt.Errorf("%s%w", from.file, err)
		}
	}
	return loaded, nil
}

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
