package topofile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/document"
	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

const everything = `name: all
rules: storm
conf:
  topology.workers: "2"
conf_files: [prod.yaml]
resources: multilang
ignore: [cycle]
helpers:
  - id: pool
    class: a.Pool
spouts:
  - id: lines
    kind: java
    with: {class: a.Spout, args: [{ref: pool}]}
bolts:
  - id: audit
    parallelism: 0
    stateful: true
    conf: {k: 1.0}
    outputs: {default: [word], picked: {fields: [word], direct: true}}
    ignore: [stream-unconsumed]
    inputs:
      - {from: lines}
      - {from: lines, stream: s, grouping: partial_key, fields: ["no", "1"]}
      - {from: lines, grouping: custom, class: a.G, with: {args: [1]}}
  - id: audit
    kind: java
    outputs: {}
state_spouts:
  - id: ""
    inputs:
      - {from: audit, grouping: custom, expr: x % 2}
hooks:
  - {kind: log}
`

func clean(t *testing.T, text []byte) *topology.Topology {
	t.Helper()
	doc := Parse("t", text)
	if len(doc.Problems()) > 0 {
		t.Fatalf("%q: %v", text, doc.Problems())
	}
	return doc.Topology()
}

func TestEveryKeyIsReadAndWrittenBack(t *testing.T) {
	got := clean(t, []byte(everything))
	want := topology.Component{
		ID: "audit", Kind: "model", Stateful: true, Ignore: []string{"stream-unconsumed"},
		Conf:    topology.Map{{Key: "k", Value: topology.Float(1)}},
		Outputs: []topology.Stream{{ID: "default", Fields: []string{"word"}}, {ID: "picked", Fields: []string{"word"}, Direct: true}},
		Inputs: []topology.Input{
			{From: "lines", Stream: "default", Grouping: topology.Shuffle},
			{From: "lines", Stream: "s", Grouping: topology.PartialKey, Fields: []string{"no", "1"}},
			{From: "lines", Stream: "default", Grouping: topology.Custom, Class: "a.G", With: topology.Map{{Key: "args", Value: value("[1]")}}},
		},
	}
	if diff := cmp.Diff(want, got.Bolts[0]); diff != "" {
		t.Error(diff)
	}
	if !got.Spouts[0].UnknownOutputs || got.Bolts[1].UnknownOutputs {
		t.Error("only a java component without the key has unknown outputs")
	}
	if diff := cmp.Diff(everything, string(Marshal(got))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(got, clean(t, MarshalJSON(got))); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "name: t😀\nconf: {d: true}\nbolts:\n  - id: b\n    parallelism: 2\n    outputs: {default: [x]}\n" +
		"    inputs:\n      - {from: a, grouping: local_or_shuffle, fields: [x]}\n"
	swap := func(old, with string) []byte { return []byte(strings.ReplaceAll(plain, old, with)) }
	want := clean(t, []byte(plain))
	for name, text := range map[string][]byte{
		"byte order mark":   []byte("\ufeff" + plain),
		"UTF-16":            utf16(plain),
		"CRLF":              swap("\n", "\r\n"),
		"CR":                swap("\n", "\r"),
		"markers":           []byte("%YAML 1.1\n---\n" + plain + "...\n---\n"),
		"empty keys":        []byte(plain + "    with:\n    conf:\n    kind:\nspouts:\nhooks: ~\n"),
		"quoted number":     swap("2", `"2"`),
		"whole float":       swap("2", "2.0"),
		"one field":         swap("[x]", "x"),
		"one input":         swap("- {from", "{from"),
		"default outputs":   swap("{default: [x]}", "[x]"),
		"capitals":          swap("local_or_shuffle", "LOCAL_OR_SHUFFLE"),
		"camel case":        swap("local_or_shuffle", "localOrShuffleGrouping"),
		"yes":               swap("true", "yes"),
		"a very long line":  []byte("# " + strings.Repeat("x", 1<<20) + "\n" + plain),
		"anchors and merge": append([]byte("x-base: &base {parallelism: 2, id: z}\n"), swap("parallelism: 2", "<<: *base")...),
		"JSON with escapes": []byte(strings.Replace(string(MarshalJSON(want)), "😀", `\ud83d\ude00`, 1)),
	} {
		if diff := cmp.Diff(want, clean(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func aliasBomb() string {
	text := "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

func TestProblemsNameTheirPlaceAndCause(t *testing.T) {
	for _, c := range []struct{ file, text, place, code, says string }{
		{"t", "bolts:\n\t- id: a\n", "2:1", "tab-indent", "tab"},
		{"t", "name: t\nconf: {a: 1\nbolts: []\n", "2:7", "syntax", "{ is not closed"},
		{"t", "name: \"t\nbolts: []\n", "1:7", "syntax", "quote is not closed"},
		{"t", "name: caf\xe9\n", "1:10", "syntax", "not UTF-8"},
		{"t", "```yaml\nname: t\n```\n", "1:1", "syntax", "Markdown"},
		{"t", "name:\u00a0t\nrules: storm\n", "1:6", "syntax", "no-break space"},
		{"t", "name: t\nrules\uff1astorm\n", "2:6", "syntax", "full-width colon"},
		{"t", "name: a\n---\nname: b\n", "2:1", "syntax", "second document"},
		{"t", "conf: {topology.workers:2}\n", "1:8", "syntax", "one key"},
		{"t", "conf: &c {a: *c}\n", "1:14", "syntax", "inside the value"},
		{"t.json", "{\"name\": \"t\",\n}", "2:1", "syntax", "comma"},
		{"t.json", "{\"conf\": {\"a\": 1 // one\n}}", "1:18", "syntax", "comments"},
		{"t", "name: a\nname: b\n", "2:1", "duplicate-key", "line 1"},
		{"t", `{"name": "語", "name": "b"}`, "1:15", "duplicate-key", "line 1"},
		{"t", "bolts:\n  - id: a\n    paralelism: 2\n", "3:5", "unknown-key", `"parallelism"`},
		{"t", "bolts: [{id: a, inputs: [{from: b, grouping: feilds}]}]", "1:46", "unknown-value", `"fields"`},
		{"t", "bolts: [{id: a, parallelism: 1.5}]", "1:30", "wrong-type", "whole number"},
		{"t", "bolts: [{id: a, parallelism: 99999999999}]", "1:30", "wrong-type", "up to"},
		{"t", "bolts:\n  - id: a\n    outputs: x, y\n", "3:14", "wrong-type", "brackets"},
		{"t", "bolts:\n  split: {kind: split}\n", "2:3", "wrong-type", "a list"},
		{"t", "- a\n", "1:1", "wrong-type", "the file must be a map"},
		{"t", "version: 2\nnovelty: 1\n", "1:10", "version-unsupported", "version 2"},
		{"t", strings.Repeat(" ", limits.FileBytes+1), "1:1", "limit-exceeded", "8 MiB"},
		{"t", "conf: " + strings.Repeat("[", 100_000), "1:107", "limit-exceeded", "nested"},
		{"t", strings.Repeat("[", 200) + strings.Repeat("]", 200), "1:102", "limit-exceeded", "nested"},
		{"t", aliasBomb(), "6:6", "limit-exceeded", "aliases"},
		{"t", "conf: {" + strings.Repeat("a,", 3_000_000) + "}", "1:1", "limit-exceeded", "too many values"},
		{"t", "bolts:\n" + strings.Repeat("- {}\n", limits.Components+1), "10002:3", "limit-exceeded", "components"},
		{"t", "conf_files: [" + strings.Repeat("a,", limits.Includes+1) + "]", "1:13", "limit-exceeded", "conf files"},
	} {
		problems := Parse(c.file, []byte(c.text)).Problems()
		want := fmt.Sprintf("%s:%s: error: ", c.file, c.place)
		if len(problems) != 1 || !strings.HasPrefix(problems[0].String(), want) || problems[0].Code != c.code || !strings.Contains(problems[0].Message, c.says) {
			t.Errorf("%.50q: got %v, want %s...%s... [%s]", c.text, problems, want, c.says, c.code)
		}
	}
}

func TestFixesMendTheirProblems(t *testing.T) {
	doc := Parse("t", []byte("config: {a: 1}\nbolts:\n  - id: a\n    inputs: {form: b, grouping: al} # c\n"))
	var edits []document.Edit
	for _, p := range doc.Problems() {
		edits = append(edits, p.Fix.Edits...)
	}
	doc, err := doc.Apply(edits...)
	if want := "conf: {a: 1}\nbolts:\n  - id: a\n    inputs: {from: b, grouping: all} # c\n"; err != nil || string(doc.Text()) != want {
		t.Errorf("got %q, %v", doc.Text(), err)
	}
}

func TestReadingGoesOnPastABrokenLine(t *testing.T) {
	doc := Parse("t", []byte("bolts:\n  - id: a\n    with: {x: 1\n  - id: b\n"))
	if got := doc.Topology().Bolts; len(got) != 2 || len(doc.Problems()) != 1 {
		t.Errorf("got %v with %v", got, doc.Problems())
	}
}

func TestLocate(t *testing.T) {
	doc := Parse("t", []byte("name: t\nbolts:\n  - id: 語\n    outputs: {s: [é, y]}\n    inputs: a\n"))
	for p, want := range map[string]string{
		"name": "1:7", "bolts": "2:1", "bolts/0": "3:5", "bolts/0/parallelism": "3:5", "conf/x": "1:1",
		"bolts/0/outputs/s/1": "4:22", "bolts/0/outputs/s/fields/1": "4:22", "bolts/0/inputs/0/from": "5:13",
	} {
		if at := doc.Locate(path(p)); fmt.Sprintf("%d:%d", at.Line, at.Column) != want {
			t.Errorf("%s is at %v, want %s", p, at, want)
		}
	}
}

func TestConfFilesAreReadAsStormDoes(t *testing.T) {
	got, err := ParseConf("c", utf16("---\r\na: off\r\nb: 010\r\nc: '2'\r\nd:\r\n"))
	if want := `{"a":false,"b":8,"c":"2","d":null}`; err != nil || topology.Object(got).String() != want {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = ParseConf("c", []byte("\ntopology.workers=2\n"))
	if read, ok := errors.AsType[*ReadError](err); !ok || read.Line != 2 || !strings.Contains(read.Hint, "key: value") {
		t.Errorf("got %v", err)
	}
}

func TestTypedValues(t *testing.T) {
	for text, want := range map[string]string{
		"": "null", " 4 ": "4", `"4"`: `"4"`, "1.0": "1.0", "true": "true", "no": `"no"`, "*.log": `"*.log"`,
		"a: b # c": `"a: b # c"`, "[a, 1]": `["a",1]`, "{on: [x]}": `{"on":["x"]}`, "50ms": `"50ms"`,
	} {
		v := value(text)
		if got := string(v.AppendJSON(nil)); got != want || !value(FormatValue(v)).Equal(v) {
			t.Errorf("%q is %s and is written %s, want %s", text, got, FormatValue(v), want)
		}
	}
	if _, err := ParseValue("[a, "); err == nil {
		t.Error("an open list was accepted")
	}
}

// FuzzDocument holds that any text can be read, located and edited, and that an
// edit which succeeds did what it says.
func FuzzDocument(f *testing.F) {
	for _, seed := range []string{everything, string(MarshalJSON(Parse("t", []byte(everything)).Topology())), "", "? a\n: [b: c]\n",
		"x-a: &a {k: 1}\nconf: {<<: *a}\nbolts:\n- &b\n  id: |+\n   x\n\n- *b\n", "name: !!str 1\u2028conf: {a, b: }"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		doc := Parse("t", text)
		if at := doc.Locate(path("bolts/0/inputs/0/fields/0")); at.Line < 1 || at.Column < 1 {
			t.Fatalf("located at %v", at)
		}
		if len(doc.Problems()) > 0 {
			return
		}
		for _, e := range []document.Edit{set("conf/k", "[7]"), push("bolts", "{id: z}"), drop("bolts/0"), drop("name")} {
			next, err := doc.Apply(e)
			if err != nil {
				continue
			}
			if again := Parse("t", next.Text()); string(Marshal(again.Topology())) != string(Marshal(next.Topology())) {
				t.Fatalf("%+v gave %q, which reads differently", e, next.Text())
			}
			if e.Op == document.OpSet && !next.Topology().Conf.Get("k").Equal(e.Value) {
				t.Fatalf("%+v gave %q", e, next.Text())
			}
		}
	})
}
