// Package pipeline reads a pipeline file: YAML that names Streaming steps. It knows where each value
// stands, and not what an option means.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rackfold/rackfold/internal/yamlcheck"
)

// These bound the time that a file can take.
const maxBytes, maxValues = 1 << 20, 1 << 20

// Text is a key or a value, as it was written.
type Text struct {
	Value        string
	Line, Column int
}

// Error is a fault at a place in the file.
type Error struct {
	At  Text
	Err error
}

func (e Error) Error() string { return fmt.Sprintf("%d:%d: %v", e.At.Line, e.At.Column, e.Err) }
func (e Error) Unwrap() error { return e.Err }

// Errorf returns a fault at the text.
func (t Text) Errorf(format string, args ...any) error { return Error{t, fmt.Errorf(format, args...)} }

// File has its parameters filled in.
type File struct {
	Settings []Text // key=value
	Steps    []Step
}

// Step is one job.
type Step struct {
	Name    Text
	Options []Option
}

// Option has one value, a list's items, or a mapping's as key=value.
type Option struct {
	Name   Text
	Values []Text
}

type reader struct {
	params  map[string]string
	anchors map[string]ast.Node
	values  int
	err     error // the first
}

func (r *reader) fail(at Text, format string, args ...any) {
	r.err = cmp.Or(r.err, at.Errorf(format, args...))
}

// Read takes the parameters of the command line.
func Read(file io.Reader, params map[string]string) (File, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return File{}, err
	}
	start := Text{Line: 1, Column: 1}
	if len(data) > maxBytes {
		return File{}, start.Errorf("a pipeline file may have at most %d bytes", maxBytes)
	}
	tokens := lexer.Tokenize(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if deep := yamlcheck.TooDeep(tokens); deep != nil {
		return File{}, Error{Text{"", deep.Position.Line, deep.Position.Column}, yamlcheck.ErrTooDeep}
	}
	tree, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		at, hint := syntax.GetToken().Position, "; indent with spaces, and quote a value that has a colon or starts with a sign"
		if strings.Contains(syntax.GetMessage(), "already defined") {
			hint = ""
		}
		return File{}, Text{"", at.Line, at.Column}.Errorf("this is not valid YAML: %s%s", syntax.GetMessage(), hint)
	} else if err != nil {
		return File{}, Error{start, err}
	}
	documents := slices.DeleteFunc(tree.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	if len(documents) != 1 {
		return File{}, start.Errorf("a pipeline file is one YAML document, with steps: in it")
	}
	r := &reader{params: map[string]string{}, anchors: map[string]ast.Node{}}
	for _, node := range ast.Filter(ast.AnchorType, documents[0].Body) {
		anchor := node.(*ast.AnchorNode)
		if name := anchor.Name.GetToken().Value; r.anchors[name] == nil {
			r.anchors[name] = anchor.Value
		} else {
			r.fail(textOf(anchor), "the anchor &%s is there twice", name)
		}
	}
	f := r.file(documents[0].Body, params)
	if f.Steps == nil {
		r.fail(start, "there are no steps; give steps: a name and options for each")
	}
	return f, r.err
}

var stepName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)

func (r *reader) file(root ast.Node, params map[string]string) (f File) {
	sections := map[string]ast.Node{}
	for _, e := range r.entries(root, "the file", 0) {
		if sections[e.key.Value] = e.value; !slices.Contains([]string{"params", "settings", "defaults", "steps"}, e.key.Value) {
			r.fail(e.key, "there is no section %q; there are params, settings, defaults and steps", e.key.Value)
		}
	}
	r.readParams(sections["params"], params)
	if sections["settings"] != nil {
		f.Settings = r.list(sections["settings"], "settings")
	}
	for _, e := range r.entries(sections["steps"], "steps", 0) {
		if !stepName.MatchString(e.key.Value) {
			r.fail(e.key, "a step's name may have only letters, digits, _, - and .")
		}
		step := Step{Name: e.key}
		for _, option := range withFallback(r.entries(e.value, "a step", 0), r.entries(sections["defaults"], "defaults", 0)) {
			values := r.list(option.value, option.key.Value)
			step.Options = append(step.Options, Option{option.key, values})
		}
		f.Steps = append(f.Steps, step)
	}
	return f
}

func (r *reader) readParams(section ast.Node, given map[string]string) {
	for _, e := range r.entries(section, "params", 0) {
		value, isGiven := given[e.key.Value]
		if !isGiven && r.isNothing(e.value) {
			r.fail(e.key, "the parameter %s has no value; add %[1]s=VALUE to the command", e.key.Value)
		} else if !isGiven {
			value = r.scalar(e.value, "params").Value
		}
		r.params[e.key.Value] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, declared := r.params[name]; !declared {
			r.fail(Text{Line: 1, Column: 1}, "there is no parameter %s; params: has %q", name, slices.Sorted(maps.Keys(r.params)))
		}
	}
}

func textOf(node ast.Node) Text {
	token := node.GetToken()
	return Text{token.Value, token.Position.Line, token.Position.Column}
}

func (r *reader) resolve(node ast.Node) ast.Node {
	if r.values++; r.values > maxValues {
		r.fail(Text{Line: 1, Column: 1}, "its aliases give more than %d values", maxValues)
		return nil
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		return n.Value
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if r.anchors[name] == nil {
			r.fail(textOf(n), "there is no anchor &%s; a value that starts with * needs quotes", name)
		}
		return r.anchors[name]
	default:
		return node
	}
}

// isNothing is false for the word null, which may be a name.
func (r *reader) isNothing(node ast.Node) bool {
	node = r.resolve(node)
	return node == nil || node.Type() == ast.NullType && node.GetToken().Type == token.ImplicitNullType
}

type entry struct {
	key   Text
	value ast.Node
}

// entries follows << too, whose keys give way to a mapping's own.
func (r *reader) entries(node ast.Node, what string, depth int) (entries []entry) {
	const maxDepth = 20
	if r.isNothing(node) {
		return nil
	}
	mapping, ok := r.resolve(node).(*ast.MappingNode)
	if !ok || depth > maxDepth {
		r.fail(textOf(node), "%s needs lines of the form name: value, indented alike", what)
		return nil
	}
	var merged []entry
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			sources := []ast.Node{pair.Value}
			if several, ok := pair.Value.(*ast.SequenceNode); ok {
				sources = several.Values
			}
			for _, source := range sources {
				merged = withFallback(merged, r.entries(source, "<<", depth+1))
			}
		} else {
			entries = append(entries, entry{textOf(pair.Key), pair.Value})
		}
	}
	return withFallback(entries, merged)
}

func withFallback(entries, fallback []entry) []entry {
	for _, e := range fallback {
		if !slices.ContainsFunc(entries, func(own entry) bool { return own.key.Value == e.key.Value }) {
			entries = append(entries, e)
		}
	}
	return entries
}

func (r *reader) list(node ast.Node, option string) (values []Text) {
	switch n := r.resolve(node).(type) {
	case *ast.SequenceNode:
		for _, item := range n.Values {
			values = append(values, r.scalar(item, option))
		}
	case *ast.MappingNode:
		if !slices.Contains([]string{"settings", "cmdenv", "D", "jobconf"}, option) {
			r.fail(textOf(n), "%s takes text; a value that starts with { needs quotes", option)
		}
		for _, e := range r.entries(n, option, 0) {
			e.key.Value += "=" + r.scalar(e.value, option).Value
			values = append(values, e.key)
		}
	default:
		if !r.isNothing(node) {
			values = []Text{r.scalar(node, option)}
		}
	}
	return values
}

var (
	reference = regexp.MustCompile(`\$\{params\.([^}]*)\}`)
	oneWord   = regexp.MustCompile(`^[\pL\pM\pN_@%+=:,./-]+$`)
)

// scalar keeps what was typed: 010 and no are text like any other.
func (r *reader) scalar(node ast.Node, option string) Text {
	text := textOf(node)
	switch n := r.resolve(node).(type) {
	case *ast.LiteralNode:
		text.Value = strings.TrimRight(n.Value.Value, "\n")
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NullNode, *ast.InfinityNode, *ast.NanNode:
		if text.Value = n.GetToken().Value; r.isNothing(n) {
			text.Value = ""
		}
	default:
		r.fail(text, "%s takes text here, with nothing nested; a value that starts with a sign needs quotes", option)
	}
	for name := range r.params {
		if (option == "input" || option == "output") && strings.Contains(text.Value, "${"+name+"}") {
			r.fail(text, "write the parameter as ${params.%s}", name)
		}
	}
	text.Value = reference.ReplaceAllStringFunc(text.Value, func(match string) string {
		name := reference.FindStringSubmatch(match)[1]
		value, declared := r.params[name]
		if !declared {
			r.fail(text, "there is no parameter %s; declare it under params:, which has %q", name, slices.Sorted(maps.Keys(r.params)))
		} else if slices.Contains([]string{"mapper", "combiner", "reducer"}, option) && !oneWord.MatchString(value) {
			r.fail(text, "the parameter %s is %q, which would not stay one word in a command; pass it in a variable, under cmdenv:", name, value)
		}
		return value
	})
	return text
}
