package topology

import (
	"reflect"
	"strconv"
	"testing"
)

func show(m Map) string { return Object(m).String() }

func TestMapMethodsKeepOrderAndLeaveTheReceiver(t *testing.T) {
	m := append(make(Map, 0, 8), Entry{"a", Int(1)}, Entry{"b", Value{}})
	changed := []Map{m.With("a", Int(2)), m.With("c", Int(3)), m.With("d", Int(4)), m.Without("a"), m}
	for i, want := range []string{`{"a":2,"b":null}`, `{"a":1,"b":null,"c":3}`, `{"a":1,"b":null,"d":4}`, `{"b":null}`, `{"a":1,"b":null}`} {
		if got := show(changed[i]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if _, ok := m.Lookup("b"); !ok {
		t.Error("a null value counts as absent")
	}
	if _, ok := m.Lookup("z"); ok || !m.Get("z").IsNull() {
		t.Error("an absent key was found")
	}
}

func TestLargeMergeEqualsKeyByKey(t *testing.T) {
	base := Map{{"3", String("old")}, {"kept", Int(0)}}
	want, over := base, Map{}
	for i := range 30 {
		e := Entry{strconv.Itoa(i % 20), Int(int64(i))}
		want, over = want.With(e.Key, e.Value), append(over, e)
	}
	if got := base.Merge(over); show(got) != show(want) {
		t.Errorf("got  %s\nwant %s", show(got), show(want))
	}
}

func TestLayersAgreeOnWhatWon(t *testing.T) {
	layers := Layers{
		{Name: LayerDefaults, Conf: Map{{"b", Int(1)}, {"a", Int(1)}}},
		{Name: LayerConfFile, File: "prod.yaml", Conf: Map{{"c", Int(2)}, {"b", Int(2)}}},
		{Name: LayerFlag, Conf: Map{{"b", Value{}}}},
	}
	if got := show(layers.Merged()); got != `{"b":null,"a":1,"c":2}` {
		t.Errorf("merged: %s", got)
	}
	var origins []string
	for _, e := range layers.Effective() {
		origins = append(origins, e.Key+" "+e.Layer+" "+e.File+" "+strconv.Itoa(len(e.Hidden)))
		if one, _ := layers.Lookup(e.Key); one.Layer != e.Layer || !one.Value.Equal(e.Value) || len(one.Hidden) != len(e.Hidden) {
			t.Errorf("Lookup gives %+v, and Effective %+v", one, e)
		}
	}
	if want := []string{"a default  0", "b -c  2", "c conf file prod.yaml 0"}; !reflect.DeepEqual(origins, want) {
		t.Errorf("got %q, want %q", origins, want)
	}
	if _, ok := layers.Lookup("z"); ok {
		t.Error("an absent key was found")
	}
}
