package rules

import (
	"strings"
	"testing"

	"stormtui/engine/topology"
)

func conf(text string) (m topology.Map) {
	if err := m.UnmarshalJSON([]byte(text)); err != nil {
		panic(err)
	}
	return m
}

func TestFor(t *testing.T) {
	if s, _ := For(""); s.Name != JStorm {
		t.Errorf("the default is %s", s.Name)
	}
	if _, err := For("heron"); err == nil || !strings.Contains(err.Error(), "jstorm or storm") {
		t.Errorf("got %v", err)
	}
}

func TestCheckName(t *testing.T) {
	for name, want := range map[string][2]bool{
		"word-count_2": {true, true}, "__x": {true, true}, "v1.2": {true, false}, "word count": {false, true}, "拓扑": {false, true},
		"": {}, ".": {}, "..": {}, "a/b": {}, "a:b": {}, `a\b`: {}, "a$b": {}, "wc\n": {},
	} {
		for i, s := range All() {
			if err := s.CheckName(name); (err == nil) != want[i] {
				t.Errorf("%s, %q: %v", s.Name, name, err)
			}
		}
	}
}

func TestKeyTables(t *testing.T) {
	for _, s := range All() {
		if len(s.byName) != len(s.keys) {
			t.Errorf("%s lists a key twice", s.Name)
		}
		for _, k := range s.ConfKeys() {
			if k.Help == "" || (!k.Default.IsNull() && s.Vet(s.Key(k.Name), k.Default) != nil) {
				t.Errorf("%s: %s has no help, or a default that does not fit", s.Name, k.Name)
			}
		}
		if got := s.Int(nil, MessageTimeout); got != 30 {
			t.Errorf("%s: the message timeout is %d", s.Name, got)
		}
	}
}

func TestReaders(t *testing.T) {
	for text, want := range map[string][2]int{`3`: {3, 3}, `"3"`: {3, 1}, `"many"`: {1, 1}, `2.5`: {1, 1}, `0`: {1, 1}, `null`: {1, 1}} {
		for i, s := range All() {
			if got := s.Int(conf(`{"topology.workers": `+text+`}`), Workers); got != want[i] {
				t.Errorf("%s reads %s as %d workers, want %d", s.Name, text, got, want[i])
			}
		}
	}
	quoted := conf(`{"topology.debug": "TRUE", "topology.enable.message.timeouts": false, "app.ratio": "0.5"}`)
	for i, s := range All() {
		_, capped := s.LookupInt(quoted, MaxPending)
		if isJStorm := i == 0; capped || s.Bool(quoted, Debug) != isJStorm || s.TimeoutsOn(quoted) != isJStorm || (s.Float(quoted, "app.ratio") == 0.5) != isJStorm {
			t.Errorf("%s misreads %s", s.Name, topology.Object(quoted))
		}
	}
}

func TestVetUnderStorm(t *testing.T) {
	s := stormSet()
	for text, want := range map[string]string{
		`{"topology.max.spout.pending": null}`:       "fits",
		`{"topology.tasks": 0}`:                      "fits",
		`{"topology.worker.childopts": "-Xmx1g"}`:    "fits",
		`{"topology.worker.max.heap.size.mb": 1024}`: "fits",
		`{"topology.message.timeout.secs": null}`:    "range",
		`{"topology.max.spout.pending": 0}`:          "range",
		`{"topology.max.spout.pending": 2147483648}`: "range",
		`{"topology.logging.sensitivity": "S9"}`:     "range",
		`{"topology.workers": "2"}`:                  "type 2",
		`{"topology.workers": 2.0}`:                  "type 2",
		`{"topology.workers": "0"}`:                  "type null",
		`{"topology.debug": "true"}`:                 "type true",
		`{"nimbus.seeds": "host"}`:                   `type ["host"]`,
		`{"topology.environment": {"RETRIES": 3}}`:   "type null",
	} {
		e, got := conf(text)[0], "fits"
		if m := s.Vet(s.Key(e.Key), e.Value); m != nil && m.WrongType {
			got = "type " + m.Meant.String()
		} else if m != nil {
			got = "range"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestComponentConf(t *testing.T) {
	c := &topology.Component{Conf: conf(`{"topology.message.timeout.secs": 5, "topology.max.spout.pending": 7, "app.key": 1}`)}
	for i, timeout := range []int{5, 60} {
		s := All()[i]
		seen := s.ComponentConf(conf(`{"topology.message.timeout.secs": 60}`), c)
		if s.Int(seen, MessageTimeout) != timeout || s.Int(seen, MaxPending) != 7 || s.Int(seen, "app.key") != 1 {
			t.Errorf("%s: tasks see %s", s.Name, topology.Object(seen))
		}
	}
}

func TestPins(t *testing.T) {
	entry := topology.String(strings.Trim(PinExample, "'"))
	pins, err := Pins(topology.Map{{Key: PinnedWorkers, Value: topology.List(entry)}})
	if err != nil || len(pins) != 1 || pins[0].Host != "node2" || pins[0].Shares[0] != (Share{"split", 2}) {
		t.Errorf("got %+v, %v", pins, err)
	}
	for _, bad := range []string{`"text"`, `[{"hostName": "a"}]`, `["{"]`, `["{\"hostName\": \"a\"}"]`, `["{\"componentToNum\": \"{\\\"a\\\": -1}\"}"]`} {
		if _, err := Pins(conf(`{"use.userdefine.assignment": ` + bad + `}`)); err == nil {
			t.Errorf("%s was read", bad)
		}
	}
}
