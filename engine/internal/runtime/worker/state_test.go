package worker

import (
	"errors"
	"maps"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
)

// counter is a stateful bolt whose state is how many tuples it has had.
type counter struct {
	funcBolt
	n     int
	inits *diary
}

func (c *counter) Execute(t *component.Tuple) error {
	c.n++
	c.out.Ack(t)
	return nil
}

func (c *counter) SaveState() ([]byte, error) { return []byte(strconv.Itoa(c.n)), nil }

func (c *counter) InitState(saved []byte) error {
	c.n, _ = strconv.Atoi(string(saved))
	return c.inits.note("init:" + string(saved))
}

// shelf is checkpoint storage that counts its writes, and can refuse them.
type shelf struct {
	mu     sync.Mutex
	saved  map[string][]byte
	writes atomic.Int64
	broken atomic.Bool
}

func (s *shelf) Spacing() time.Duration { return 0 }

func (s *shelf) Load() (map[string][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.saved), nil
}

func (s *shelf) Save(changed map[string][]byte) error {
	s.writes.Add(1)
	if s.broken.Load() && changed["tally#0"] != nil {
		return errors.New("no room")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.saved, changed)
	maps.DeleteFunc(s.saved, func(_ string, data []byte) bool { return data == nil })
	return nil
}

// stateAfter returns the committed state of the tally bolt's first task.
func (s *shelf) stateAfter(*cluster.Metrics) string {
	_, state, _ := strings.Cut(string(must(s.Load())["tally#0"]), "\n")
	return state
}

func stateful(s setup) (setup, *shelf, *diary) {
	stored, inits := &shelf{saved: map[string][]byte{}}, &diary{}
	s.apart, s.checkpoints = true, stored
	s.bolts = boltKinds{"counter": func() component.Bolt { return &counter{inits: inits} }}
	return s, stored, inits
}

const tallied = `
bolts:
  - {id: relay, parallelism: 2, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: tally, kind: counter, stateful: true, inputs: [{from: relay}]}`

func TestAcksWaitForTheCommit(t *testing.T) {
	s, stored, _ := stateful(setup{virtual: true})
	r := s.start(t, numbers("rate: 100")+tallied)
	r.loop.Advance(995 * time.Millisecond)
	m := r.metrics()
	equal(t, "executed", m.Component("tally").Executed, 100)
	equal(t, "acked before", m.Component("src").Acked, 0)
	r.loop.Advance(10 * time.Millisecond)
	m = r.metrics()
	within(t, "acked after", m.Component("src").Acked, 100, 101)
	equal(t, "state", stored.stateAfter(m), strconv.Itoa(int(m.Component("src").Acked)))
}

func TestStateResumesFromItsLastCommit(t *testing.T) {
	s, stored, inits := stateful(setup{virtual: true})
	r := s.start(t, numbers("count: 500, rate: 100")+tallied)
	r.loop.Advance(2500 * time.Millisecond)
	committed := stored.stateAfter(r.metrics())
	r.do(func() {
		r.rt.KillWorker(slotOf("tally"))
		r.loop.After(time.Second, r.startAll)
	})
	m := r.finished()
	within(t, "committed", must(strconv.Atoi(committed)), 200, 201)
	contains(t, inits.String(), "init: init:"+committed)
	equal(t, "final state", stored.stateAfter(m), "500")
	within(t, "time", m.Uptime, 0, 8*time.Second)
}

func TestNoTupleIsLostWhicheverWorkerDiesWhenever(t *testing.T) {
	for _, victim := range []string{"tally", "relay", "$checkpointspout", "__acker", "src"} {
		// The first checkpoint begins at one second, and its steps take a microsecond each.
		for after := range 24 {
			s, stored, _ := stateful(setup{virtual: true})
			r := s.start(t, numbers("count: 30, rate: 20")+tallied)
			r.loop.Advance(time.Second + time.Duration(after)*time.Microsecond)
			r.do(func() {
				r.rt.KillWorker(slotOf(victim))
				r.loop.After(200*time.Millisecond, r.startAll)
			})
			m := r.finished()
			within(t, "state after killing "+victim, must(strconv.Atoi(stored.stateAfter(m))), 30, 60)
			within(t, "time", m.Uptime, 0, 5*time.Second)
		}
	}
}

func TestARollbackUndoesAndReplays(t *testing.T) {
	s, stored, inits := stateful(setup{virtual: true})
	r := s.start(t, numbers("count: 300, rate: 100")+tallied+"\n  - {id: aside, inputs: [{from: relay, grouping: global}]}")
	// The second PREPARE reaches tally but not aside, so it is never acked.
	r.loop.Advance(1999 * time.Millisecond)
	r.do(func() {
		r.rt.KillWorker(slotOf("aside"))
		r.loop.After(5*time.Millisecond, r.startAll)
	})
	m := r.finished()
	equal(t, "inits", len(inits.notes), 2)
	within(t, "failed by the rollback", m.Component("tally").Failed, 99, 101)
	equal(t, "final state", stored.stateAfter(m), "300")
}

func TestFiniteInputEndsWithAPromptCommit(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		s, stored, _ := stateful(s)
		m := s.start(t, numbers("count: 1000")+tallied+`
conf: {topology.state.checkpoint.interval.ms: 3600000, topology.max.spout.pending: 100}`).finished()
		equal(t, "state", stored.stateAfter(m), "1000")
		equal(t, "failed", m.Component("src").Failed, 0)
	})
}

func TestCheckpointsPassThroughALoop(t *testing.T) {
	s, stored, _ := stateful(setup{virtual: true})
	m := s.start(t, numbers("count: 100")+`
bolts:
  - {id: a, outputs: {default: [n]}, inputs: [{from: src}, {from: b}, {from: alone}]}
  - {id: b, with: {fanout: 0.5}, outputs: {default: [n]}, inputs: [{from: a}]}
  - {id: alone, outputs: {default: [n]}}
  - {id: tally, kind: counter, stateful: true, inputs: [{from: a}]}`).finished()
	equal(t, "state", stored.stateAfter(m), strconv.Itoa(int(m.Component("a").Executed)))
}

func TestAnIdleTopologyWritesNoCheckpoints(t *testing.T) {
	s, stored, _ := stateful(setup{virtual: true})
	r := s.start(t, numbers("count: 10")+tallied)
	r.finished()
	r.loop.Advance(5 * time.Second)
	before := stored.writes.Load()
	r.loop.Advance(time.Minute)
	equal(t, "writes", stored.writes.Load(), before)
}

func TestACommitThatFailsAcksNothing(t *testing.T) {
	s, stored, _ := stateful(setup{virtual: true})
	stored.broken.Store(true)
	r := s.start(t, numbers("count: 10")+tallied)
	equal(t, "error", r.firstError().Message, "saving checkpoint 0: no room")
	equal(t, "acked", r.metrics().Component("src").Acked, 0)
}

// Every later release must read the first of these.
func TestStoredCheckpoints(t *testing.T) {
	for data, want := range map[string]string{
		"{\"format\":1,\"txid\":7}\n41": "",
		"{\"format\":2,\"txid\":7}\n41": "has format 2, and this stormtui reads up to 1",
		"41":                            "is damaged",
	} {
		s, stored, _ := stateful(setup{virtual: true})
		s.before = func(rt *Runtime) {
			stored.saved["tally-"+strconv.Itoa(rt.layout.Load().nodeOf["tally"].tasks[0])] = []byte(data)
		}
		r := s.start(t, numbers("count: 1")+tallied)
		if want == "" {
			equal(t, "state", stored.stateAfter(r.finished()), "42")
		} else {
			contains(t, r.firstError().Message, want)
		}
	}
}
