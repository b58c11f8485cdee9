package nimbus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/stormdist"
	"stormtui/engine/topology"
)

func TestAFailureAtAnyStepLeavesNothing(t *testing.T) {
	for i, st := range pipeline {
		for _, name := range []string{"fresh", "again"} { // the second has a backup to restore
			t.Run(st.name+"/"+name, func(t *testing.T) {
				r := newRig(t, 4)
				n := r.process("ann", r.store)
				r.submit(n, "again")
				r.must(n.Kill(ctx, cluster.Target{Name: "again"}, new(time.Duration(0))))
				r.submit(n, "bystander")
				before := r.contents()

				s := n.Submit(r.request(name))
				s.FailAt(st.name)
				p := cluster.Finish(ctx, s)
				r.wantKind(p.Err, st.refuses)
				for j, got := range p.Steps {
					want := cluster.StepWaiting
					if j < i {
						want = cluster.StepUndone
					} else if j == i {
						want = cluster.StepFailed
					}
					if got.State != want {
						t.Errorf("%s is in state %d, want %d", got.Name, got.State, want)
					}
				}
				if len(p.Warnings) > 0 {
					t.Error(p.Warnings)
				}
				r.wantContents(before)
				r.submit(n, name) // the name and the last two slots are free
			})
		}
	}
}

func TestGivingUpAfterAnyStepLeavesNothing(t *testing.T) {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	ways := map[string]func(*Nimbus, cluster.Submission){
		"cancel":  func(_ *Nimbus, s cluster.Submission) { s.Cancel(ctx) },
		"context": func(_ *Nimbus, s cluster.Submission) { s.Step(ended) },
		"close":   func(n *Nimbus, _ cluster.Submission) { n.Close(ended) },
	}
	for _, st := range pipeline[:len(pipeline)-1] {
		for way, giveUp := range ways {
			t.Run(st.name+"/"+way, func(t *testing.T) {
				r := newRig(t, 2)
				n := r.process("ann", r.store)
				before := r.contents()
				s := r.hold(n, "w", st.name)
				giveUp(n, s)
				r.wantKind(s.Step(ctx).Err, cluster.Cancelled)
				r.wantContents(before)
			})
		}
	}
}

func TestEachStepRecordsWhatItReallyWrote(t *testing.T) {
	r := newRig(t, 2)
	s := r.process("ann", r.store).Submit(r.request("w"))
	for p := s.Progress(); !p.Done; {
		before := r.contents()
		p = s.Step(ctx)
		if p.Err != nil {
			t.Fatal(p.Err)
		}
		after, step := r.contents(), p.Steps[p.Next-1]
		var real, told []string
		for path, data := range after {
			if old, ok := before[path]; !ok && path != "nimbus/stormdist/"+p.ID {
				real = append(real, "+"+path)
			} else if ok && old != data {
				real = append(real, "~"+path)
			}
		}
		for path := range before {
			if _, ok := after[path]; !ok {
				real = append(real, "-"+path)
			}
		}
		for _, w := range step.Wrote {
			if w.Path != records.CounterPath {
				told = append(told, string(w.Op)+w.Path)
			}
		}
		slices.Sort(real)
		slices.Sort(told)
		if !slices.Equal(real, told) {
			t.Errorf("%s wrote %v, and says %v", step.Name, real, told)
		}
		if len(step.Decided) == 0 {
			t.Errorf("%s decided nothing", step.Name)
		}
	}
	p := s.Progress()
	if p.ID != "w-1-1800000000" || len(p.Plan.Tasks) != 5 || p.Plan.Tasks[0].ID != 1 || len(p.Plan.Workers) != 2 {
		t.Errorf("got %s with %+v", p.ID, p.Plan)
	}
	for i, step := range p.Steps {
		if had := strings.Contains(allText(step.Store), "node_hosts"); had != (i >= 10) {
			t.Errorf("the store after %s has an assignment: %v", step.Name, had)
		}
	}
}

func allText(n cluster.Node) string {
	text := n.Name() + "\n" + n.Content() + "\n"
	for _, child := range n.Children() {
		text += allText(child)
	}
	return text
}

func TestSecretsReachTheStoreButNoRecord(t *testing.T) {
	r := newRig(t, 2)
	n := r.process("ann", r.store)
	p := r.submit(n, "w")
	code, _, err := records.Get[records.Code](r.store, records.Codes.Path(p.ID))
	r.must(err)
	if got := code.Conf.Get("db.password").String(); got != "hunter2" {
		t.Fatalf("workers would get the password %q", got)
	}
	shown := allText(n.Disk.Listing())
	for _, step := range p.Steps {
		shown += fmt.Sprint(step.Decided, step.Wrote, step.Conf, step.Layers, step.Before, step.After) + allText(step.Store)
	}
	if strings.Contains(shown, "hunter2") || !strings.Contains(shown, topology.Masked) {
		t.Error("the password is shown")
	}
}

func TestTasksAreMadeFromWhatIsOnDisk(t *testing.T) {
	r := newRig(t, 2)
	n := r.process("ann", r.store)
	s := r.hold(n, "w", cluster.StepStoreCode)
	file := filepath.Join(n.Disk.Folder(s.Progress().ID), stormdist.CodeFile)
	r.must(os.WriteFile(file, []byte("not a topology"), 0o600))
	r.wantKind(s.Step(ctx).Err, cluster.TopologyAssign)
}

func TestWhichStepRefuses(t *testing.T) {
	const spout = "spouts: [{id: in, outputs: {default: [x]}}]\n"
	for _, c := range []struct {
		text, step string
		kind       cluster.ErrorKind
	}{
		{"name: w\nspouts: [{id: a}, {id: a}]", cluster.StepBuild, cluster.IllegalArgument},
		{"name: w\nresources: absent\n" + spout, cluster.StepUpload, cluster.InvalidTopology},
		{"name: '..'\n" + spout, cluster.StepCheckName, cluster.InvalidTopology},
		{"name: " + strings.Repeat("n", 300) + "\n" + spout, cluster.StepCheckName, cluster.InvalidTopology},
		{"name: taken\n" + spout, cluster.StepCheckActive, cluster.AlreadyAlive},
		{"name: w\n" + spout + "bolts: [{id: b, inputs: [{from: nobody}]}]", cluster.StepValidate, cluster.InvalidTopology},
		{"name: w\nconf: {topology.workers: 0}\n" + spout, cluster.StepValidate, cluster.InvalidParameter},
		{"name: w\nconf: {topology.max.task.parallelism: 0}\n" + spout, cluster.StepMakeTasks, cluster.InvalidTopology},
		{"name: w\n" + spout, cluster.StepAssign, cluster.TopologyAssign},
	} {
		r := newRig(t, 2)
		n := r.process("ann", r.store)
		r.submit(n, "taken")
		before := r.contents()
		p := cluster.Finish(ctx, n.Submit(r.parse(c.text)))
		r.wantKind(p.Err, c.kind)
		if p.Steps[p.Next].Name != c.step {
			t.Errorf("%s refused with %v, want %s", p.Steps[p.Next].Name, p.Err, c.step)
		}
		r.wantContents(before)
	}
}

func TestAResubmissionCanUseItsOldAssignment(t *testing.T) {
	r := newRig(t, 8)
	n := r.process("ann", r.store)
	r.submit(n, "first")
	old := r.submit(n, "w").Plan.Workers
	for _, name := range []string{"first", "w"} {
		r.must(n.Kill(ctx, cluster.Target{Name: name}, new(time.Duration(0))))
	}
	request := r.parse(strings.Replace(fmt.Sprintf(pair, "w", 2), "db.password: hunter2", "use.old.assignment: true", 1))
	if p := cluster.Finish(ctx, n.Submit(request)); fmt.Sprint(p.Plan.Workers) != fmt.Sprint(old) {
		t.Errorf("placed on %v (%v), want %v", p.Plan.Workers, p.Err, old)
	}
}
