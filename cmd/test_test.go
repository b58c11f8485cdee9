package cmd

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	testedTopology = `name: words
spouts: [{id: lines, kind: file, with: {path: in.txt}}]
bolts:
  - {id: split, kind: split, inputs: [{from: lines}]}
  - {id: save, kind: write, with: {path: real.csv}, inputs: [{from: split}]}
hooks: [{kind: exec, with: {start: [touch, real.csv]}}]
`
	testedCases = `# kept
cases:
  - name: two lines
    input: {lines: [a b, c]}
    expect:
      save:
        - c   # last in, first here
        - a
        - b
`
)

// tested is a folder with a topology, on which stormtui test runs in this process.
type tested struct {
	*testing.T
	dir string
}

func newTested(t *testing.T, topology, cases string) tested {
	d := tested{t, t.TempDir()}
	t.Setenv("STORMTUI_CONFIG_DIR", d.dir)
	for name, text := range map[string]string{"t.yaml": topology, "t.test.yaml": cases, "in.txt": "own input\n"} {
		if text == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func (d tested) expect(status int, flags string, words ...string) string {
	d.Helper()
	var out bytes.Buffer
	a := &program{stdin: strings.NewReader(""), stdout: &out, stderr: &out}
	got := a.execute(append(strings.Fields("test "+flags), filepath.Join(d.dir, "t.yaml")))
	for _, word := range append(words, "") {
		if got != status || !strings.Contains(out.String(), word) {
			d.Fatalf("status %d, want %d and %q:\n%s", got, status, word, &out)
		}
	}
	if _, err := os.Stat(filepath.Join(d.dir, "real.csv")); err == nil {
		d.Error("the real output was written")
	}
	return out.String()
}

func (d tested) cases() string {
	text, _ := os.ReadFile(filepath.Join(d.dir, "t.test.yaml"))
	return string(text)
}

func TestCasesAreComparedAndUpdated(t *testing.T) {
	newTested(t, testedTopology, testedCases).expect(exitDone, "", "1 of 1 case passed")

	d := newTested(t, testedTopology, strings.Replace(testedCases, "- b", "- a", 1))
	d.expect(exitRefused, "", "FAIL", "t.test.yaml:3", "- {word: a}", "+ {word: b}")
	var outcome testOutcome
	if err := json.Unmarshal([]byte(d.expect(exitRefused, "--json")), &outcome); err != nil || outcome.OK || outcome.Cases[0].Differences[0].Matched != 2 {
		t.Errorf("%+v, %v", outcome, err)
	}
	d.expect(exitDone, "--update", "updated")
	if d.cases() != testedCases {
		t.Errorf("the file is now:\n%s", d.cases())
	}
}

func TestUpdateStartsATestFile(t *testing.T) {
	d := newTested(t, testedTopology, "")
	d.expect(exitUnusable, "", "--update")
	d.expect(exitDone, "--update")
	if !strings.Contains(d.cases(), "{word: own}") {
		t.Errorf("it recorded:\n%s", d.cases())
	}
	d.expect(exitDone, "")
}

func TestMistakesInCasesAreLocated(t *testing.T) {
	for cases, want := range map[string]string{
		strings.Replace(testedCases, "save:", "svae:", 1):    `did you mean "save"`,
		strings.Replace(testedCases, "- a", "- [a, 1]", 1):   "t.test.yaml:8:11: error: the tuple has 2 values",
		strings.Replace(testedCases, "- a", "- {wrd: a}", 1): "has no field",
		"cases: [{input: {lines: [a]}}]":                     "expects nothing",
		"version: 2\n" + testedCases:                         "version 2",
		"# nothing yet":                                      "no list of cases",
	} {
		newTested(t, testedTopology, cases).expect(exitUnusable, "", want)
	}
}

func TestACaseThatCannotFinishFails(t *testing.T) {
	const cases = "cases: [{expect: {in: []}}]"
	newTested(t, "name: t\nspouts: [{id: in, with: {rate: 1e5}, outputs: {default: [x]}}]", cases).expect(exitRefused, "--update", "give the case an input")
	newTested(t, "name: t\nspouts: [{id: in, with: {rate: -1}, outputs: {default: [x]}}]", cases).expect(exitRefused, "", "bad rate")
}
