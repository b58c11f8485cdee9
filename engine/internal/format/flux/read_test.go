package flux

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/document"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/limits"
)

var site = Options{Properties: "testdata/site.properties", Classpath: []string{"testdata/classes"}}

func load(t testing.TB, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func orders(t testing.TB) document.Document {
	t.Helper()
	doc := Parse("testdata/orders.yaml", load(t, "testdata/orders.yaml"), site)
	if len(doc.Problems()) > 0 {
		t.Fatal(doc.Problems())
	}
	return doc
}

func path(s string) document.Path { return strings.Split(s, "/") }

func TestImportInlinesEverythingAndNamesTheSecrets(t *testing.T) {
	text, warnings := Import(orders(t))
	if diff := cmp.Diff(string(load(t, "testdata/imported.yaml")), string(text)); diff != "" {
		t.Error(diff)
	}
	said := strings.Join(warnings, "\n")
	if len(warnings) != 2 || !strings.Contains(said, "db.password") || !strings.Contains(said, "${api.token}") || strings.Contains(said, "hunter2") {
		t.Errorf("warned: %s", said)
	}
}

func TestImportThenExportKeepsTheTopology(t *testing.T) {
	doc := orders(t)
	imported, _ := Import(doc)
	text, lost := Export(topofile.Parse("t", imported).Topology())
	again := Parse("t", text, Options{})
	if diff := cmp.Diff(doc.Topology(), again.Topology()); diff != "" || len(lost)+len(again.Problems()) > 0 {
		t.Error(diff, lost, again.Problems())
	}
}

func TestOriginsAndPositions(t *testing.T) {
	doc := orders(t)
	for p, want := range map[string]string{
		"name":                            "orders.yaml:2 ",
		"conf/topology.workers":           "orders.yaml:10 ${workers}",
		"conf/shops/1":                    "orders.yaml:13 ${shops}",
		"conf/topology.max.spout.pending": "defaults.yaml:3 the include " + filepath.Join("testdata", "classes", "defaults.yaml"),
		"spouts/0":                        "orders.yaml:26 ",
		"spouts/0/parallelism":            "orders.yaml:29 ${readers}",
		"bolts/0/inputs/0/class":          "audit.yaml:12 the include " + filepath.Join("testdata", "audit.yaml"),
		"bolts/1/with/command":            "orders.yaml:36 ${shops[1]}",
		"bolts/1/conf/price.token":        "orders.yaml:39 ${api.token}",
		"bolts/1/outputs/default/1":       "orders.yaml:41 ",
		"bolts/2/conf/topology.tasks":     "orders.yaml:48 ",
		"bolts/2/inputs/0/fields/0":       "orders.yaml:65 ",
	} {
		at := doc.Locate(path(p))
		if got := fmt.Sprintf("%s:%d %s", filepath.Base(at.File), at.Line, doc.Origin(path(p))); got != want {
			t.Errorf("%s: got %q, want %q", p, got, want)
		}
	}
}

func TestAnOverridingIncludeReplacesEvenTheMainFile(t *testing.T) {
	doc := Parse("testdata/t", []byte("name: mine\nconfig: {topology.workers: 1}\nbolts: [{id: audit, className: Mine}]\n"+
		"includes: [{file: audit.yaml, override: true}, {file: classes/defaults.yaml, override: true}]"), Options{})
	got := doc.Topology()
	if got.Name != "not-this-one" || got.Conf.Get("topology.workers").String() != "9" || len(got.Bolts) != 1 || got.Bolts[0].With.Get("class").String() == "Mine" {
		t.Errorf("got %s", topofile.Marshal(got))
	}
	if _, err := doc.Apply(forced(set("conf/topology.workers", "2"))); err == nil || !strings.Contains(err.Error(), "overrides this file") {
		t.Errorf("got %v", err)
	}
}

func TestProblems(t *testing.T) {
	const base = "name: t\nbolts: [{id: b, className: B}]\n"
	for text, want := range map[string]string{
		base + "config: {k: '${k}'}":                                                "3:13 warning placeholder-unresolved",
		base + "components: [{id: c, constructorArgs: [${a[0]}]}]":                  "3:40 warning placeholder-unresolved",
		base + "spouts: [{id: s, parallelism: ${n}}]":                               "3:31 error placeholder-unresolved",
		"name: ${artifact}\nbolts: []":                                              "1:7 warning placeholder-unresolved",
		base + "includes: [{resource: true, file: /none.yaml}]":                     "3:35 warning include-missing",
		"name: t\nincludes: [{resource: true, file: /none.yaml}]":                   "2:35 error include-missing",
		base + "includes: [{file: none.yaml}]":                                      "3:19 error include-missing",
		base + "includes: [{file: testdata}]":                                       "3:19 error include-missing",
		base + "includes:\n" + strings.Repeat("- {file: x}\n", limits.Includes+1):   "104:3 error limit-exceeded",
		"name: t\ntopologySource: {className: T}":                                   "2:17 error topology-source",
		base + "streams: [{from: a, to: bb, grouping: {type: ALL}}]":                "3:25 error unknown-component, fixed",
		base + "streams: [{from: a, to: b, grouping: {type: localOrShuffle}}]":      "3:45 warning flux-strict, fixed",
		base + "streams: [{from: a, to: b, grouping: {type: FEILDS}}]":              "3:45 error unknown-value, fixed",
		base + "streams: [{from: a, to: b, grouping: {type: FIELDS, args: word}}]":  "3:59 warning flux-strict, fixed",
		base + "streams: [{from: a, to: b}]":                                        "3:11 warning flux-strict, fixed",
		base + "spouts:\n":                                                          "3:8 warning flux-strict, fixed",
		base + "spouts: [{id: s, classname: S}]":                                    "3:18 error unknown-key, fixed",
		base + "name: u":                                                            "3:1 warning duplicate-key",
		"name: t\nbolts:\n- {id: b, className: Old}\n- {id: b, className: Newer}\n": "4:3 warning duplicate-id",
	} {
		doc := Parse("t", []byte(text), Options{})
		var got []string
		for _, p := range doc.Problems() {
			got = append(got, fmt.Sprintf("%d:%d %s %s", p.Line, p.Column, p.Severity, p.Code))
			if p.Fix != nil {
				if fixed, err := doc.Apply(p.Fix.Edits...); err == nil && len(fixed.Problems()) == 0 {
					got = append(got, "fixed")
				}
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%.120q: got %q, want %q", text, got, want)
		}
	}
}

func TestIs(t *testing.T) {
	for text, want := range map[string]bool{
		string(load(t, "testdata/orders.yaml")):   true,
		string(load(t, "testdata/imported.yaml")): false,
		"name: t\nincludes: [{file: a}]":          true,
		"bolts:\n\t- className: B":                true,
		"":                                        false,
		"config: {}\nbolts: [{id: b, kind: map}]": false,
		"conf: {className: x, streams: 2}":        false,
	} {
		if Is([]byte(text)) != want {
			t.Errorf("Is(%.60q) is not %v", text, want)
		}
	}
}

func TestSubstitution(t *testing.T) {
	t.Setenv("FLUX_TEST", "here")
	f := filter{env: true, properties: parseProperties([]byte("a=1\r\n! no\r\nb\\ c : \\u00e9\\t\\\\\r\nlist=[\"x\", \"y\"]\r\nempty\r\nold=caf\xe9"))}
	for text, want := range map[string]string{
		"${a} ${a}":            "1 1",
		"${list[1]}\n${b c}":   "y\né\t\\",
		"<${empty}>\n${old}":   "<>\ncafé",
		"${ENV-FLUX_TEST}":     "here",
		"${a} ${empty}":        "${a} ",
		"{k: ${a}}":            "{k: ${a}}",
		"${list[2]}\n${z} ${}": "${list[2]}\n${z} ${}",
	} {
		if got, _ := f.substitute([]byte(text)); string(got) != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got, _ := (filter{}).substitute([]byte("${ENV-FLUX_TEST}")); string(got) != "${ENV-FLUX_TEST}" {
		t.Errorf("the environment was read unasked: %s", got)
	}
	f.properties["a"] = strings.Repeat("x", 1<<20)
	if _, ok := f.substitute([]byte(strings.Repeat("${a}", 10_000))); ok {
		t.Error("ten gigabytes were filled in")
	}
}

func FuzzSubstitution(f *testing.F) {
	f.Add([]byte(strings.Replace(string(load(f, "testdata/orders.yaml")), "includes", "x-includes", 1)), load(f, "testdata/site.properties"))
	f.Add([]byte("${a}: [${b[0]}, ${}\n${ENV-X}}"), []byte("a=bolts\\\n\\u12\nb=[\"\\\\\"]\n\\"))
	f.Fuzz(func(t *testing.T, text, properties []byte) {
		if same, _ := (filter{}).substitute(text); string(same) != string(text) {
			t.Fatalf("with nothing to fill in, %q became %q", text, same)
		}
		c := newContext(Options{})
		c.filter.properties = parseProperties(properties)
		src := c.source(parseTree("t", text))
		if src.filled.Root().Get("includes").Exists() {
			return // they would name files outside the test
		}
		doc := c.read(src)
		for _, p := range []string{"name", "bolts/0/outputs/default/0", "bolts/0/inputs/0/with/args", "hooks/0/with/id"} {
			if doc.Origin(path(p)); doc.Locate(path(p)).Line < 1 {
				t.Fatalf("%s has no line", p)
			}
		}
		Import(doc)
		Export(doc.Topology())
		_, _ = doc.Apply(forced(set("bolts/0/id", "z")), drop("bolts/0/inputs/0"), drop("spouts/0"))
	})
}
