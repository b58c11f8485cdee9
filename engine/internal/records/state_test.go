package records

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) *store.Memory {
	loop := clock.NewVirtual(time.Unix(0, 0))
	t.Cleanup(loop.Close)
	return store.NewMemory(loop)
}

// fixture is a tree as format 1 wrote it, a path and its record on each line.
// Every later release must read it: add another file, never change this one.
func fixture(t testing.TB) (ops []store.Op) {
	text, err := os.ReadFile("testdata/format1.txt")
	must(t, err)
	for line := range strings.Lines(string(text)) {
		path, data, _ := strings.Cut(strings.TrimSpace(line), " ")
		ops = append(ops, store.CreateOp(path, []byte(data)))
	}
	return ops
}

func TestFormat1StillOpens(t *testing.T) {
	st := newStore(t)
	must(t, st.Multi(fixture(t)...))
	must(t, Init(st))
	v := NewReader(st).View()
	if len(v.Topologies) != 1 || len(v.Claims) != 1 || len(v.Orphans) != 0 || len(v.Events) == 0 {
		t.Fatalf("read %+v", v)
	}
	w := v.Topologies[0]
	must(t, w.Err)
	if !w.Whole() {
		t.Fatal("the topology could not run")
	}
	plan := w.Assignment.Plan(w.Code.Topology)
	got := fmt.Sprintln(w.Base.Owner, w.Base.Status.Type, *w.Base.Status.Resize.Workers, w.Code.Conf.Get("topology.workers"),
		len(plan.Tasks), len(plan.Workers), len(w.Beats.Of(w.Assignment)), len(w.Errors.Errors), w.Report.Metrics().Component("in").Emitted > 0, v.Offer[0].Free)
	if want := "ann rebalancing 3 2 6 2 2 1 true [6900]\n"; got != want {
		t.Errorf("read %q, want %q", got, want)
	}
	tasks, _, err := Get[Tasks](st, TaskLists.Path(w.ID))
	must(t, err)
	if fmt.Sprint(tasks.Tasks) != fmt.Sprint(plan.Tasks) {
		t.Errorf("the tasks are %v, and the assignment has %v", tasks.Tasks, plan.Tasks)
	}
}

func TestInitLeavesAForeignOrNewerRootAlone(t *testing.T) {
	for want, op := range map[error]store.Op{
		ErrForeign: store.CreateOp("/storms", nil),
		ErrNewer:   store.CreateOp(ClusterPath, []byte(`{"format":2,"product":"stormtui"}`)),
	} {
		st := newStore(t)
		must(t, st.Multi(op))
		before := st.Tree()
		err := Init(st)
		if !errors.Is(err, want) || st.Tree() != before {
			t.Errorf("got %v, want %v and no write", err, want)
		}
		if text := fmt.Sprint(err); !strings.Contains(text, "storms") && !strings.Contains(text, "format 2") {
			t.Errorf("%q does not say what is there", text)
		}
	}
}

func TestSplitID(t *testing.T) {
	for _, name := range []string{"w", "a-1-2", "-", "word count"} {
		if got, counter := SplitID(ID(name, 7, 99)); got != name || counter != 7 {
			t.Errorf("%q came back as %q, %d", name, got, counter)
		}
	}
}

func TestDamagedAssignmentsAreRefused(t *testing.T) {
	for _, workers := range []string{
		`{"slot":"a:1","executors":[]}`,
		`{"slot":"a","executors":["c:1"]}`,
		`{"slot":"a:1","executors":[null]}`,
		`{"slot":"a:1","executors":["c:2-1"]}`,
		`{"slot":"a:1","executors":["c:1-9000000"]}`,
		`{"slot":"a:1","executors":["c:1-2","d:2"]}`,
		`{"slot":"a:1","executors":["c:1"]},{"slot":"a:1","executors":["c:2"]}`,
	} {
		if _, err := Decode[Assignment]([]byte(`{"format":1,"workers":[` + workers + `]}`)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", workers, err)
		}
	}
}

// stable checks that what Decode accepts can be written and read again.
func stable[R Record](t *testing.T, data []byte) *R {
	r, err := Decode[R](data)
	if err != nil {
		return nil
	}
	once := Encode(*r)
	again, err := Decode[R](once)
	if err == nil && !bytes.Equal(Encode(*again), once) {
		t.Errorf("%s became %s", once, Encode(*again))
	}
	return r
}

func FuzzRecords(f *testing.F) {
	for _, op := range fixture(f) {
		f.Add(op.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		Readable(data)
		stable[Base](t, data)
		stable[Claim](t, data)
		stable[Slots](t, data)
		stable[Beats](t, data)
		stable[Backup](t, data)
		stable[Errors](t, data)
		stable[Report](t, data)
		if code := stable[Code](t, data); code != nil {
			code.Topology.Masked()
		}
		if a := stable[Assignment](t, data); a != nil {
			tasks := a.Plan(&topology.Topology{}).Tasks
			for i := 1; i < len(tasks); i++ {
				if tasks[i].ID <= tasks[i-1].ID {
					t.Fatalf("task %d follows %d", tasks[i].ID, tasks[i-1].ID)
				}
			}
		}
	})
}

func TestAViewDecodesOnlyWhatChanged(t *testing.T) {
	st := newStore(t)
	must(t, st.Multi(fixture(t)...))
	r := NewReader(st)
	before := r.View().Topologies[0]
	must(t, Put(st, before.ID, TaskBeats.Path(before.ID), Encode(Beats{Master: 9})))
	after := r.View().Topologies[0]
	if after.Beats.Master != 9 || after.Assignment != before.Assignment || after.Code != before.Code {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestATaskKeepsItsNewestThreeDistinctErrors(t *testing.T) {
	all := Errors{}.With(TaskError{Task: 2, Message: "other"})
	for _, message := range []string{"a", "b", "c", "d", "c"} {
		all = all.With(TaskError{Task: 1, Message: message})
	}
	var got []string
	for _, e := range all.Errors {
		got = append(got, e.Message)
	}
	if strings.Join(got, " ") != "other b d c" {
		t.Errorf("kept %v", got)
	}
	for task := range 1000 {
		all = all.With(TaskError{Task: task, Message: strings.Repeat("é", messageBytes)})
	}
	if size := len(Encode(all)); size > 500_000 {
		t.Errorf("the record has grown to %d bytes", size)
	}
}

func TestLateAndDeposedWritesChangeNothing(t *testing.T) {
	st := newStore(t)
	must(t, Init(st))
	before := st.Tree()
	if err := Put(st, "gone-1-1", Metrics.Path("gone-1-1"), nil); !errors.Is(err, store.ErrNoNode) {
		t.Errorf("a write for a removed topology gave %v", err)
	}
	if err := RecordEvents(Fenced(st, Exists("/term-1")), cluster.Event{}); !errors.Is(err, ErrDeposed) {
		t.Errorf("a deposed host's write gave %v", err)
	}
	if st.Tree() != before {
		t.Error("the store changed")
	}
}

func TestReadable(t *testing.T) {
	got := Readable([]byte(`{"conf":{"db.password":"hunter2"},"tasks":[{"id":1,"component":"__acker"},{"id":2,"component":"a\u001b[2J"}]}`))
	want := `{
  "conf": {"db.password":"********"},
  "tasks": [
    {"id":1,"component":"__acker"},
    {"id":2,"component":"a\u001b[2J"}
  ]
}`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := Readable([]byte("password=hunter2")); strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}
