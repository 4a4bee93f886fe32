package format

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rackfold/rackfold/internal/storage"
)

const maxAlternatives = 100_000

// ErrBadGlob completes a sentence that starts with the pattern.
var ErrBadGlob = errors.New(`is not a valid glob; put \ before a [, { or } that is part of a name`)

// IsGlob reports whether a path has a character that a glob gives a meaning.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, `*?[{\`) }

// Glob returns the sorted matches of one of Hadoop's patterns, in which ** is the same as *.
func Glob(store storage.Store, pattern string) ([]storage.Info, error) {
	var matches []storage.Info
	err := eachChoice(store, pattern, func(dir string, names []string) (err error) {
		matches, err = walk(store, dir, names, matches)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(matches, func(a, b storage.Info) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(matches, func(a, b storage.Info) bool { return a.Path == b.Path }), nil
}

// Reaches reports whether an input could name a file in a folder, which need not exist yet. That is a real path.
func Reaches(store storage.Store, input, folder string, recursive bool) (reaches bool) {
	visit := func(dir string, names []string) error {
		dir, _ = store.RealPath(dir) // one that fails reaches nothing
		below, isBelow := strings.CutPrefix(folder, strings.TrimSuffix(dir, "/")+"/")
		for level, name := range strings.Split(below, "/") {
			if level < len(names) {
				matches, _ := doublestar.Match(names[level], name)
				isBelow = isBelow && matches
			}
			isBelow = isBelow && (level < len(names)-1 || (level < len(names) || recursive) && !hidden(storage.Info{Path: name}))
		}
		reaches = reaches || dir != "" && (isBelow || storage.Within(dir, folder))
		return nil
	}
	if resolved, err := store.Resolve(input); err == nil {
		if _ = visit(resolved, nil); IsGlob(input) {
			_ = eachChoice(store, input, visit) // listing it reports a fault
		}
	}
	return reaches
}

// eachChoice expands braces, and visits each result as a folder and one pattern for each level below it.
func eachChoice(store storage.Store, pattern string, visit func(dir string, names []string) error) error {
	pending := []string{pattern}
	for expanded := 0; len(pending) > 0; expanded++ {
		if expanded+len(pending) > maxAlternatives {
			return fmt.Errorf("its braces give more than %d paths", maxAlternatives)
		}
		pattern, pending = pending[0], pending[1:]
		// Braces may hold slashes, so they go first.
		if before, choices, after, found := firstBraces(pattern); found {
			for _, choice := range cutOutsideBraces(choices) {
				pending = append(pending, before+choice+after)
			}
			continue
		}
		// Only what the user wrote is a pattern, not the working folder's name.
		base, rest := doublestar.SplitPattern(pattern)
		dir, err := store.Resolve(strings.NewReplacer(`\\`, `\`).Replace(base))
		if err == nil {
			err = visit(dir, strings.Split(rest, "/"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// walk appends what names, one pattern for each level, match below dir.
func walk(store storage.Store, dir string, names []string, matches []storage.Info) ([]storage.Info, error) {
	if len(names) == 0 {
		info, err := store.Stat(dir)
		if err != nil {
			return matches, unlessAbsent(err)
		}
		return append(matches, info), nil
	}
	if !IsGlob(names[0]) {
		return walk(store, storage.Join(dir, names[0]), names[1:], matches)
	}
	if !doublestar.ValidatePattern(names[0]) {
		return nil, fmt.Errorf("%q %w", names[0], ErrBadGlob)
	}
	entries, err := store.List(dir)
	if err != nil {
		return matches, unlessAbsent(err)
	}
	for _, entry := range entries {
		if doublestar.MatchUnvalidated(names[0], path.Base(entry.Path)) {
			if matches, err = walk(store, entry.Path, names[1:], matches); err != nil {
				return nil, err
			}
		}
	}
	return matches, nil
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// scanBraces calls visit for each byte that is not escaped, with the number of braces around it.
// A brace itself lies outside its own pair.
func scanBraces(pattern string, visit func(at, depth int)) {
	for at, depth := 0, 0; at < len(pattern); at++ {
		switch pattern[at] {
		case '\\':
			at++
		case '{':
			visit(at, depth)
			depth++
		case '}':
			depth = max(depth-1, 0)
			visit(at, depth)
		default:
			visit(at, depth)
		}
	}
}

func cutOutsideBraces(list string) (items []string) {
	start := 0
	scanBraces(list, func(at, depth int) {
		if list[at] == ',' && depth == 0 {
			items, start = append(items, list[start:at]), at+1
		}
	})
	return append(items, list[start:])
}

func firstBraces(pattern string) (before, inside, after string, found bool) {
	open := -1
	scanBraces(pattern, func(at, depth int) {
		switch {
		case found || depth > 0:
		case pattern[at] == '{':
			open = at
		case pattern[at] == '}' && open >= 0:
			before, inside, after, found = pattern[:open], pattern[open+1:at], pattern[at+1:], true
		}
	})
	return before, inside, after, found
}
