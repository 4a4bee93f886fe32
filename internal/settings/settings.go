// Package settings knows the job's keys: their names, aliases, types, defaults and meanings.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Settings holds checked values by their keys' current names, and unknown keys as they came.
type Settings map[string]string

// Canonical returns a key's current name.
func Canonical(key string) string {
	if row, known := byName[key]; known {
		return row.name
	}
	return key
}

// Set checks a value and stores it.
func (s Settings) Set(key, value string) error {
	if row, known := byName[key]; known {
		switch err := row.check(value); {
		case errors.Is(err, errUnset):
			delete(s, row.name)
			return nil
		case err != nil:
			return fmt.Errorf("%s is %q, but must be %s", key, value, row.accepts)
		}
	}
	s[Canonical(key)] = value
	return nil
}

// Text returns a key's value by any of its names, or its default if that is fixed.
func (s Settings) Text(key string) string {
	value, set := s[Canonical(key)]
	if row := byName[key]; !set && row != nil && row.fallback != chosen {
		return row.fallback
	}
	return value
}

// WithDefaults returns a copy that also has each fixed default.
func (s Settings) WithDefaults() Settings {
	defaults := Settings{}
	for _, row := range table {
		if row.fallback != chosen && row.fallback != "" {
			defaults[row.name] = row.fallback
		}
	}
	return defaults.With(s)
}

// With returns a copy of s in which overrides win.
func (s Settings) With(overrides Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, overrides)
	return merged
}

// lookalikes are real keys of Hadoop that we do not use, and that are close to some that we do.
var lookalikes = []string{"mapreduce.job.jar", "mapred.job.tags"}

// Warnings names the unknown keys that look like slips for known ones.
func (s Settings) Warnings() []string {
	var warnings []string
	site, _ := readSite() // OnSite has reported a fault
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if byName[key] != nil || site.raw[key] != "" || slices.Contains(lookalikes, key) {
			continue
		}
		closest, fewestEdits := "", min(2, len(key)/10+1)+1
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			edits := levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(name))
			if name == key+".mb" { // its unit was left off
				edits = 0
			}
			if edits < fewestEdits {
				closest, fewestEdits = name, edits
			}
		}
		if closest != "" {
			warnings = append(warnings, fmt.Sprintf("unknown setting %q: did you mean %s?", key, closest))
		}
	}
	return warnings
}

var (
	secretKey = regexp.MustCompile(`(?i)secret|passw|passphrase|pwd|token|credential|auth|(access|api|account|private|encryption|session|sas)[._-]?key`)
	// A password inside a URL or a connection string.
	secretValue = regexp.MustCompile(`(?i)://[^/@\s]*:[^/@\s]+@|(secret|passw\w*|pwd|token)=`)
)

// Masked returns a copy that is fit for a log: values that look like secrets are hidden, also where
// ${...} has put them inside others.
func (s Settings) Masked() Settings {
	const mask = "<masked>"
	masked := s.With(nil)
	for key, secret := range s {
		if !secretKey.MatchString(key) && !secretValue.MatchString(secret) {
			continue
		}
		masked[key] = mask
		for other, value := range s {
			if len(secret) >= 6 && strings.Contains(value, secret) {
				masked[other] = mask
			}
		}
	}
	return masked
}
