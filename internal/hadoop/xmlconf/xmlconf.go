// Package xmlconf reads Hadoop's XML settings files.
package xmlconf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/html/charset"
)

// Property is one setting. A final one cannot be changed by a later file.
type Property struct {
	Name, Value string
	Final       bool
}

const maxIncludeDepth = 16

// element is a property, in either of its spellings, or an include, or a nested configuration.
type element struct {
	XMLName   xml.Name
	Name      string    `xml:"name"`
	Value     string    `xml:"value"`
	Final     string    `xml:"final"`
	NameAttr  string    `xml:"name,attr"`
	ValueAttr string    `xml:"value,attr"`
	FinalAttr string    `xml:"final,attr"`
	Href      string    `xml:"href,attr"`
	Children  []element `xml:",any"`
}

// Read returns a file's properties in order, with those of the files that it includes.
func Read(path string) ([]Property, error) { return read(path, 0) }

func read(path string, depth int) ([]Property, error) {
	if depth > maxIncludeDepth {
		return nil, fmt.Errorf("%s: includes go more than %d deep; does a file include itself?", path, maxIncludeDepth)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	decoder := xml.NewDecoder(file)
	decoder.CharsetReader = charset.NewReaderLabel
	var root element
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("%s is not a Hadoop settings file (<configuration> in UTF-8 XML): %w", path, err)
	}
	return root.properties(path, depth)
}

func (e element) properties(path string, depth int) ([]Property, error) {
	switch e.XMLName.Local {
	case "property":
		name := strings.TrimSpace(cmp.Or(e.Name, e.NameAttr))
		if name == "" {
			return nil, fmt.Errorf("%s: a <property> has no <name>", path)
		}
		return []Property{{name, cmp.Or(e.Value, e.ValueAttr), strings.TrimSpace(cmp.Or(e.Final, e.FinalAttr)) == "true"}}, nil
	case "include":
		target := e.Href
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		included, err := read(target, depth+1)
		if !errors.Is(err, fs.ErrNotExist) || len(e.Children) == 0 {
			return included, err
		}
	case "configuration", "fallback":
	default:
		return nil, fmt.Errorf("%s: found <%s> where <configuration> or <property> belongs", path, e.XMLName.Local)
	}
	var all []Property
	for _, child := range e.Children {
		properties, err := child.properties(path, depth)
		if err != nil {
			return nil, err
		}
		all = append(all, properties...)
	}
	return all, nil
}
