// Package yamlcheck finds the documents that would take the YAML library all memory. That keeps the whole
// path of keys with each value, so its need grows with the square of the depth.
package yamlcheck

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

const maxPath = 512

// ErrTooDeep is the fault of the token that TooDeep returns.
var ErrTooDeep = fmt.Errorf("it is nested too deep: the keys that lead here take more than %d bytes", maxPath)

// TooDeep returns the first token whose path is too long, or nil.
func TooDeep(tokens token.Tokens) *token.Token {
	// A level's indent is twice its column, and one more for a list, which may stand right under its key.
	type level struct{ indent, path int }
	const step = len("[0]")
	levels, brackets := []level{{}}, 0
	for _, t := range tokens {
		indent, name := 2*t.Position.Column+1, ""
		if t.Type == token.MappingValueType && t.Prev != nil {
			indent, name = 2*t.Prev.Position.Column, t.Prev.Value
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
			levels = append(levels, level{path: levels[len(levels)-1].path + step})
		case token.SequenceEndType, token.MappingEndType:
			if brackets > 0 {
				brackets, levels = brackets-1, levels[:len(levels)-1]
			}
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if brackets > 0 {
				levels, indent = levels[:len(levels)-1], 0
			}
			for brackets == 0 && len(levels) > 1 && levels[len(levels)-1].indent >= indent {
				levels = levels[:len(levels)-1]
			}
			levels = append(levels, level{indent, levels[len(levels)-1].path + step + len(name)})
		default:
		}
		if levels[len(levels)-1].path > maxPath {
			return t
		}
	}
	return nil
}
