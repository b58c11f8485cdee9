package zk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/records"
	"stormtui/engine/topology"
)

// writer is a topology that touches a file, and that file.
func writer(t *testing.T, name string) (text, path string) {
	path = filepath.Join(t.TempDir(), "out.jsonl")
	return fmt.Sprintf(`{name: %s, spouts: [{id: numbers, kind: generate, with: {rate: 20, fields: {n: sequence}}}],
bolts: [{id: out, kind: write, with: {path: %q}, inputs: [{from: numbers}]}]}`, name, path), path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func awaitDistrust(t *testing.T, c cluster.Cluster, name string) {
	t.Helper()
	awaitTopology(t, c, name, "to be refused", func(top *cluster.Topology) bool { return strings.Contains(top.Trouble, "--trust-submitters") })
}

func TestOthersHearEarlyThatTheHostWillNotRunTheirPrograms(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	u.host(t)
	// The teacher's name, without the teacher's key.
	u.Options.KeyDir = t.TempDir()
	c := u.connect(t)
	writes, _ := writer(t, "risky")
	input := filepath.Join(t.TempDir(), "in.txt")
	must(t, os.WriteFile(input, []byte("a\n"), 0o600))
	for part, text := range map[string]string{
		"out (write)":   writes,
		"in (file)":     fmt.Sprintf(`{name: risky, spouts: [{id: in, kind: file, with: {path: %q}}]}`, input),
		"sh (shell)":    `{name: risky, spouts: [{id: sh, kind: shell, with: {command: [cat]}, outputs: {default: [a]}}]}`,
		"the exec hook": `{name: risky, spouts: [{id: s}], hooks: [{kind: exec, with: {start: [cat]}}]}`,
	} {
		wantRefusal(t, cluster.Finish(t.Context(), prepare(t, c, text)).Err, cluster.Authorization, part, "--trust-submitters")
	}
	if left := traces(c, "risky"); len(left) > 0 {
		t.Errorf("the refusals left %q", left)
	}
}

// silent is a spout that emits nothing.
type silent struct{}

func (silent) Open(component.Context, *component.SpoutCollector) error { return nil }
func (silent) NextTuple() error                                        { return component.ErrEnd }
func (silent) Ack(uint64) error                                        { return nil }
func (silent) Fail(uint64) error                                       { return nil }
func (silent) Close() error                                            { return nil }

func TestAProgramsOwnKindIsTrustedOnlyIfItSaysThatItTouchesNothing(t *testing.T) {
	t.Parallel()
	newSpout := func() component.Spout { return silent{} }
	u := newCluster(t)
	u.registry = &component.Registry{Kinds: map[string]component.Kind{
		"unsaid": {NewSpout: newSpout},
		"dials":  {NewSpout: newSpout, Touches: component.Network},
		"pure":   {NewSpout: newSpout, Touches: component.Nothing},
	}}
	u.host(t)
	c := u.named("ann").connect(t)
	submit := func(kind string) *cluster.Error {
		return cluster.Finish(t.Context(), prepare(t, c, "{name: own, spouts: [{id: in, kind: "+kind+"}]}")).Err
	}
	wantRefusal(t, submit("unsaid"), cluster.Authorization, "in (unsaid), whose kind does not say what it touches")
	wantRefusal(t, submit("dials"), cluster.Authorization, "in (dials)")
	if err := submit("pure"); err != nil {
		t.Error(err)
	}
}

func TestTheHostRunsItsOwnUsersAndWithTheFlagAnyones(t *testing.T) {
	t.Parallel()
	for _, submitter := range []string{"teacher", "ann"} {
		u := newCluster(t)
		u.Options.TrustSubmitters = submitter != "teacher"
		u.host(t)
		text, path := writer(t, "welcome")
		submit(t, u.named(submitter).connect(t), text)
		eventually(t, "the file", func() bool { return exists(path) })
	}
}

func TestTheHostEnforcesItsSettingItself(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	// With no host there is no published setting, so the pipeline lets it through.
	ann := u.named("ann").connect(t)
	text, path := writer(t, "early")
	submissions := []cluster.Submission{prepare(t, ann, text), prepare(t, ann, ticker("harmless", 1))}
	for _, s := range submissions {
		for range allSteps - 2 {
			s.Step(t.Context())
		}
	}

	host := u.host(t)
	for _, s := range submissions {
		if p := cluster.Finish(t.Context(), s); p.Err != nil {
			t.Fatal(p.Err)
		}
	}
	awaitDistrust(t, ann, "early")
	awaitRunning(t, host, "harmless", time.Time{})
	if exists(path) {
		t.Error("the host wrote another user's file")
	}
}

func TestOnlyTheSignerCanChangeWhatIsSigned(t *testing.T) {
	t.Parallel()
	u, ctx := newCluster(t), t.Context()
	host, ann := u.host(t), u.named("ann").connect(t)
	text, path := writer(t, "own")
	id := submit(t, host, text).ID
	own, conf := cluster.Target{Name: "own", Force: true}, topology.Map{}.With("topology.max.spout.pending", topology.Int(7))

	must(t, ann.Store().Sync())
	wantRefusal(t, ann.UpdateConf(ctx, own, conf), cluster.Authorization, "--trust-submitters")
	must(t, u.connect(t).UpdateConf(ctx, own, conf))
	must(t, ann.Rebalance(ctx, own, cluster.Rebalance{Wait: noWait, Workers: new(2)}))
	awaitTopology(t, ann, "own", "to run on", func(top *cluster.Topology) bool {
		return top.Status == cluster.Active && len(top.Workers) == 2 && top.Workers[1].Phase == cluster.WorkerRunning && top.Trouble == ""
	})

	code, version, err := records.Get[records.Code](ann.Store(), records.Codes.Path(id))
	must(t, err)
	code.Sealed = nil
	out := &code.Topology.Bolts[0].With
	*out = out.With("path", topology.String(path+".moved"))
	must(t, ann.Store().Multi(records.Set(records.Codes.Path(id), *code, version)))
	awaitDistrust(t, ann, "own")
	if exists(path + ".moved") {
		t.Error("the host ran a record that was changed after it was signed")
	}
}
