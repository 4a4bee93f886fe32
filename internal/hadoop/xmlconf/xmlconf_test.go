package xmlconf_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/hadoop/xmlconf"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func conf(body string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + body + `</configuration>`
}

func read(t *testing.T, text string) ([]xmlconf.Property, error) {
	b := sandbox.New(t, "site.xml", text, "sub/a.xml", conf(`<xi:include href="b.xml"/>`), "sub/b.xml", conf(`<property name="b" value="2"/>`))
	return xmlconf.Read(b.Path("site.xml"))
}

func TestRead(t *testing.T) {
	const a = `<property name="a" value="1"/>`
	for text, want := range map[string]string{
		`<configuration/>`: "[]",
		conf(`<property><name> a </name><value> &lt;1 </value><final>true</final><description>x<b/></description></property>`): "[{a  <1  true}]",
		conf(`<!-- x --><property name="a" value="1" final="true"/><configuration>` + a + `</configuration>`):                  "[{a 1 true} {a 1 false}]",
		"\ufeff" + `<?xml version="1.0"?><?xml-stylesheet href="configuration.xsl"?>` + conf(a):                                "[{a 1 false}]",
		`<?xml version="1.0" encoding="GBK"?>` + conf("<property name='a' value='\xd6\xd0'/>"):                                 "[{a 中 false}]",
		conf(`<xi:include href="sub/a.xml"/>` + a):                                                                             "[{b 2 false} {a 1 false}]",
		conf(`<xi:include href="none.xml"><xi:fallback>` + a + `</xi:fallback></xi:include>`):                                  "[{a 1 false}]",
	} {
		if got, err := read(t, text); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"a=1":                                 "site.xml is not a Hadoop settings file",
		"<configuration>":                     "site.xml is not a Hadoop settings file",
		conf(`<propety/>`):                    "found <propety>",
		conf(`<property value="1"/>`):         "has no <name>",
		conf(`<xi:include href="none.xml"/>`): "none.xml: no such file",
		conf(`<xi:include href="site.xml"/>`): "include itself",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(conf(`<property><name>a</name><value>&lt;1</value><final>true</final></property>`))
	f.Add(`<?xml version="1.0" encoding="latin1"?>` + conf(`<xi:include href="no"><xi:fallback><property name="a"></property></xi:fallback></xi:include>`))
	rooted := regexp.MustCompile(`href\s*=\s*('[^']*|"[^"]*)[/&]`)
	f.Fuzz(func(t *testing.T, text string) {
		if rooted.MatchString(text) { // it could include any file of this machine
			return
		}
		properties, err := read(t, text)
		if slices.ContainsFunc(properties, func(p xmlconf.Property) bool { return p.Name == "" || err != nil }) {
			t.Errorf("got %v, %v", properties, err)
		}
	})
}
