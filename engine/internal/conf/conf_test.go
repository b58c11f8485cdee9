package conf

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/document"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sources(t *testing.T, files ...string) Sources {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("STORMTUI_CONFIG_DIR", filepath.Join(dir, "config"))
	return Sources{Rules: rules.All()[0], Topology: &topology.Topology{ConfFiles: files}, Dir: dir}
}

func workers(n int64) topology.Map { return topology.Map{{Key: rules.Workers, Value: topology.Int(n)}} }

func TestOfTwoEqualKeysTheLastCounts(t *testing.T) {
	src := sources(t, "a.json")
	write(t, filepath.Join(src.Dir, "config", "storm.yaml"), "a: 1\nb: {c: 1, c: 2}\n# appended by a script\na: 2\n")
	write(t, filepath.Join(src.Dir, "a.json"), `{"d": 1, "d": 2}`)
	layers, problems := Collect(src)
	got := topology.Object(layers[1:].Merged()).String()
	if got != `{"a":2,"b":{"c":2},"d":2}` || problems != nil {
		t.Errorf("read %s, with problems %v", got, problems)
	}
}

func TestLayerOrder(t *testing.T) {
	src := sources(t, "a.yaml", "b.json")
	write(t, filepath.Join(src.Dir, "config", "storm.yaml"), "topology.workers: 2")
	write(t, filepath.Join(src.Dir, "a.yaml"), "topology.workers: 3")
	write(t, filepath.Join(src.Dir, "b.json"), `{"topology.workers": 4}`)
	src.Topology.Conf, src.Options, src.Flags = workers(5), "topology.workers=6", workers(7)

	layers, problems := Collect(src)
	won, _ := layers.Lookup(rules.Workers)
	var got []string
	for _, o := range append([]topology.Origin{won.Origin}, won.Hidden...) {
		got = append(got, o.Value.String()+" "+o.Layer+" "+filepath.Base(o.File))
	}
	want := []string{"7 -c .", "6 storm.options .", "5 submit map .", "4 conf file b.json", "3 conf file a.yaml", "2 storm.yaml storm.yaml", "1 default ."}
	if !slices.Equal(got, want) || problems != nil {
		t.Errorf("got %q and %v", got, problems)
	}
}

func TestStormsOwnYAMLIsTheFallback(t *testing.T) {
	src := sources(t)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, src.Dir)
	}
	write(t, filepath.Join(src.Dir, ".storm", "storm.yaml"), "topology.workers: 9")
	if layers, _ := Collect(src); len(layers) != 1 {
		t.Errorf("it was read although a config folder was named: %v", layers[1:])
	}
	t.Setenv("STORMTUI_CONFIG_DIR", "")
	if layers, _ := Collect(src); src.Rules.Int(layers.Merged(), rules.Workers) != 9 {
		t.Errorf("it was not read: %v", layers[1:])
	}
}

func TestUnusableFilesAreProblems(t *testing.T) {
	src := sources(t, "good.yaml", "absent.yaml", "broken.yaml", "list.yaml", ".")
	write(t, filepath.Join(src.Dir, "config", "storm.yaml"), "a: [")
	write(t, filepath.Join(src.Dir, "good.yaml"), "a: 1")
	write(t, filepath.Join(src.Dir, "broken.yaml"), "a: 1\nb: {")
	write(t, filepath.Join(src.Dir, "list.yaml"), "- a")
	layers, problems := Collect(src)
	if len(layers) != 2 || len(problems) != 5 {
		t.Fatalf("%d layers, and %v", len(layers), problems)
	}
	for i, want := range []string{"storm.yaml", "does not exist", "broken.yaml:2:", "list.yaml", "not a plain file"} {
		p := problems[i]
		if p.Severity != topology.Error || !strings.Contains(p.Message, want) || (i > 0 && !slices.Equal(p.Path, document.Path{"conf_files"}.Index(i))) {
			t.Errorf("got %v at %v, want %q", p.Finding, p.Path, want)
		}
	}
}

func TestAFileIsReadAgainOnlyWhenItChanges(t *testing.T) {
	src := sources(t, "a.yaml")
	path := filepath.Join(src.Dir, "a.yaml")
	write(t, path, "a: 1")
	first, _ := Collect(src)
	if second, _ := Collect(src); &second[1].Conf[0] != &first[1].Conf[0] {
		t.Error("it was parsed twice")
	}
	write(t, path, "a: 22")
	if third, _ := Collect(src); third.Merged().Get("a").String() != "22" {
		t.Error("the change was missed")
	}
}

func TestGenerated(t *testing.T) {
	payload := func(given topology.Value) string {
		layers := topology.Layers{{Conf: topology.Map{{Key: rules.AuthPayload, Value: given}, {Key: rules.AuthScheme, Value: topology.String("sasl")}}}}
		merged := append(layers, Generated(layers)).Merged()
		if scheme := merged.Get(rules.AuthScheme).String(); scheme != "digest" {
			t.Errorf("scheme %s", scheme)
		}
		return merged.Get(rules.AuthPayload).String()
	}
	if got := payload(topology.String("ann:secret")); got != "ann:secret" {
		t.Errorf("a good payload became %s", got)
	}
	seen := map[string]bool{}
	for _, bad := range []topology.Value{{}, topology.String("nocolon"), topology.String("a b:c"), topology.String("a:b\n"), topology.Int(1)} {
		got := payload(bad)
		if !regexp.MustCompile(`^-?\d+:-?\d+$`).MatchString(got) || seen[got] {
			t.Errorf("%s became %s", bad, got)
		}
		seen[got] = true
	}
}

var options = map[string]string{
	``:                                   `{}`,
	`a=1,b=two,c=1.5,d=true,e=null`:      `{"a":1,"b":"two","c":1.5,"d":true,"e":null}`,
	`a=007,b='x',c="3",d=-2e3`:           `{"a":7,"b":"x","c":"3","d":-2000.0}`,
	`a=[1,2,x],b={"j":[true],k:1},c=3`:   `{"a":[1,2,"x"],"b":{"j":[true],"k":1},"c":3}`,
	`a=[1,'b c',"d\n"],b={k: v,'n':2}`:   `{"a":[1,"b c","d\n"],"b":{"k":"v","n":2}}`,
	`a%3D%5B%5B1%5D%2C%5B2%5D%5D,b=x+y`:  `{"a":[[1],[2]],"b":"x y"}`,
	`dropped,a=b=c,a2=,,a=last`:          `{"a":"last","a2":""}`,
	`a=[1,b=100%,c='it\'s "so"',d="open`: `{"a":"[1","b":"100%","c":"it's \"so\"","d":"\"open"}`,
	`a=99999999999999999999,b=1.2.3`:     `{"a":"99999999999999999999","b":"1.2.3"}`,
}

func TestParseOptions(t *testing.T) {
	for text, want := range options {
		if got := topology.Object(ParseOptions(text)).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzParseOptions(f *testing.F) {
	for text := range options {
		f.Add(text)
	}
	f.Add("a=" + strings.Repeat("[", 10_000))
	f.Fuzz(func(t *testing.T, text string) {
		// Storm's launcher writes each pair as encoded JSON, which must read back the same.
		for _, e := range ParseOptions(strings.ToValidUTF8(text, "")) {
			written := string(e.Value.AppendJSON(nil))
			if back := ParseOptions(url.QueryEscape("k=" + written)).Get("k"); string(back.AppendJSON(nil)) != written && !strings.Contains(written, "\ufffd") {
				t.Errorf("%s read back as %s", written, back.AppendJSON(nil))
			}
		}
	})
}
