package yamltree

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stormtui/engine/document"
	"stormtui/engine/topology"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "400")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// edited is the model: the same edit on plain values.
func edited(v topology.Value, e document.Edit) topology.Value {
	items, isList := v.AsList()
	if len(e.Path) == 0 {
		if e.Op == document.OpAppend {
			return topology.List(append(slices.Clone(items), e.Value)...)
		}
		return e.Value
	}
	key, rest := e.Path[0], e
	rest.Path = e.Path[1:]
	last := len(rest.Path) == 0
	if isList {
		i, _ := strconv.Atoi(key)
		if items = slices.Clone(items); last && e.Op == document.OpDelete {
			return topology.List(slices.Delete(items, i, i+1)...)
		}
		items[i] = edited(items[i], rest)
		return topology.List(items...)
	}
	m, _ := v.AsMap()
	switch {
	case last && e.Op == document.OpDelete:
		return topology.Object(m.Without(key))
	case last && e.Op == document.OpRenameKey:
		return topology.Object(m.Without(key).With(e.Value.String(), m.Get(key)))
	}
	return topology.Object(m.With(key, edited(m.Get(key), rest)))
}

func drawEdit(t *rapid.T, v topology.Value) document.Edit {
	var path document.Path
	var parent topology.Value
	for size(v) > 0 && rapid.IntRange(0, 3).Draw(t, "descend") > 0 {
		e := rapid.SampledFrom(writer{}.members(nil, v)).Draw(t, "member")
		path, parent, v = path.Key(e.Key), v, e.Value
	}
	siblings, inMap := parent.AsMap()
	key := rapid.SampledFrom(someKeys).Draw(t, "key")
	_, taken := siblings.Lookup(key)
	switch op := rapid.IntRange(0, 4).Draw(t, "op"); {
	case op == 0 && len(path) > 0:
		return document.Delete(path)
	case op == 1 && inMap && !taken:
		return document.RenameKey(path, key)
	case op < 4 && v.Type() == topology.ListType:
		return document.Append(path, drawValue(t, 2))
	case len(path) == 0 || op < 4 && (v.Type() == topology.MapType || v.IsNull()):
		path = path.Key(key)
	}
	return document.Set(path, drawValue(t, 2))
}

func TestEditsMeanWhatTheyDoOnValuesAndKeepComments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawMap(t, 4)
		s := &scribe{t: t, owners: map[string][]string{}}
		text := s.document(want)
		options := Options{JSON: strings.HasPrefix(text, "{"), Layout: Layout{
			Order: func(path document.Path) []string { return [][]string{nil, someKeys}[len(path)%2] },
			Block: func(path document.Path) bool { return len(path) < 3 },
		}}
		tree := Parse("", []byte(text), options)
		if got := tree.Root().Value(Core); size(want) > 0 && !got.Equal(want) {
			t.Fatalf("read %v, fault %v, from\n%s", got, tree.fault, text)
		}
		for round := range 4 {
			e := drawEdit(t, want)
			next, err := tree.Apply(e, Core)
			if err != nil {
				t.Fatalf("%+v on\n%s\n%v", e, tree.text, err)
			}
			want = edited(want, e)
			whole := Parse("", next.Bytes(), options)
			if got := whole.Root().Value(Core); !got.Equal(want) {
				t.Fatalf("%+v on\n%s\ngave\n%s\nwant %v", e, tree.text, next.text, want)
			}
			if !reflect.DeepEqual(next.root, whole.root) {
				t.Fatalf("%+v on\n%s\ngave a tree unlike that of its text\n%s", e, tree.text, next.text)
			}
			for comment, owner := range s.owners {
				replaced := (e.Op == document.OpSet || e.Op == document.OpDelete) && document.Path(owner).Within(e.Path)
				if round == 0 && !replaced && !strings.Contains(string(next.text), comment) {
					t.Fatalf("%+v on\n%s\nlost %q:\n%s", e, tree.text, comment, next.text)
				}
			}
			tree = next
		}
	})
}

func TestWrittenValuesReadBackInEveryDialect(t *testing.T) {
	tricky := rapid.StringOfN(rapid.RuneFrom([]rune("-+.:_eExo019 #,[]{}'\"\\?!&*~<=ynN\t\n\u0085\ufeffé")), 0, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.OneOf(tricky, rapid.String()).Draw(t, "text")
		m := topology.Map{{Key: s, Value: topology.String(s)}, {Key: "in a list", Value: topology.Strings(s, s)}}
		text := Layout{}.Marshal(m)
		for _, d := range []Dialect{Core, Java} {
			if got := Parse("", text, Options{}).Root().Value(d); !got.Equal(topology.Object(m)) {
				t.Fatalf("%s read back as %v", text, got)
			}
		}
	})
}
