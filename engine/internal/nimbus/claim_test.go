package nimbus

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

func TestAHeldSubmissionBlocksExactlyItsName(t *testing.T) {
	r := newRig(t, 8)
	n := r.process("ann", r.store)
	held := r.hold(n, "wordcount", cluster.StepReserve)
	p := cluster.Finish(ctx, n.Submit(r.request("wordcount")))
	r.wantKind(p.Err, cluster.AlreadyAlive)
	if p.Steps[p.Next].Name != cluster.StepReserve {
		t.Errorf("refused by %s", p.Steps[p.Next].Name)
	}
	r.submit(n, "count")
	r.submit(n, "wordcount-1")
	if p := cluster.Finish(ctx, held); p.Err != nil {
		t.Errorf("the refusal of the second undid the first: %v", p.Err)
	}
}

func TestARivalThatStartsAfterCheckActiveWins(t *testing.T) {
	r := newRig(t, 8)
	late := r.hold(r.process("ann", r.store), "w", cluster.StepCheckActive)
	r.submit(r.process("bob", r.store.NewSession()), "w")
	r.wantKind(cluster.Finish(ctx, late).Err, cluster.AlreadyAlive)
}

func TestAClaimExpiresAfterThirtyMinutes(t *testing.T) {
	r := newRig(t, 2)
	slow := r.hold(r.process("ann", r.store), "w", cluster.StepAssign)
	bob := r.process("bob", r.store.NewSession())
	r.loop.Advance(30*time.Minute - time.Second)
	r.wantKind(cluster.Finish(ctx, bob.Submit(r.request("w"))).Err, cluster.AlreadyAlive)
	r.loop.Advance(time.Second)
	next := r.hold(bob, "w", cluster.StepAssign) // it needs the expired one's slots too
	r.wantKind(slow.Step(ctx).Err, cluster.Unavailable)
	if p := next.Step(ctx); p.Err != nil || len(r.store.Tree().Find(string(records.Topologies)).Children) != 1 {
		t.Errorf("the expired submission harmed its successor: %v", p.Err)
	}
}

func storeOnly(contents map[string]string) map[string]string {
	maps.DeleteFunc(contents, func(path, _ string) bool { return path[0] != '/' })
	return contents
}

func TestTheHostSweepsWhatNobodyClaims(t *testing.T) {
	for _, st := range pipeline[:len(pipeline)-1] {
		for _, dies := range []bool{true, false} {
			r := newRig(t, 2)
			r.lead(r.process("host", r.store))
			before, session := storeOnly(r.contents()), r.store.NewSession()
			r.hold(r.process("ann", session), "w", st.name)
			r.loop.Advance(time.Minute)
			held := storeOnly(r.contents())
			if _, kept := held["/tasks/w-1-1800000000"]; st.name == cluster.StepAssign && !kept {
				t.Error("the sweep took a claimed submission's tasks")
			}
			if dies {
				r.must(session.Close())
				r.loop.Advance(0)
			} else {
				r.loop.Advance(29 * time.Minute)
			}
			if after := storeOnly(r.contents()); !maps.Equal(before, after) {
				t.Errorf("after %s (dies: %v) the store holds %v", st.name, dies, after)
			}
		}
	}
}

func race(r *rig, racers int, name func(int) string) []cluster.Progress {
	results := make([]cluster.Progress, racers)
	var wg sync.WaitGroup
	for i := range racers {
		s := r.process(fmt.Sprint("user", i), r.store.NewSession()).Submit(r.request(name(i)))
		wg.Go(func() { results[i] = cluster.Finish(ctx, s) })
	}
	wg.Wait()
	return results
}

func TestRacersForOneNameHaveOneWinner(t *testing.T) {
	r := newRig(t, 60)
	winners := 0
	for _, p := range race(r, 30, func(int) string { return "w" }) {
		if p.Err == nil {
			winners++
		} else {
			r.wantKind(p.Err, cluster.AlreadyAlive)
		}
	}
	if winners != 1 {
		t.Errorf("%d winners", winners)
	}
}

func TestRacersNeverShareASlotOrANumber(t *testing.T) {
	r := newRig(t, 40)
	slots, numbers := map[cluster.Slot]bool{}, map[int64]bool{}
	winners := 0
	for _, p := range race(r, 30, func(i int) string { return fmt.Sprint("w", i) }) {
		_, number := records.SplitID(p.ID)
		numbers[number] = true
		if p.Err != nil {
			r.wantKind(p.Err, cluster.TopologyAssign)
			continue
		}
		winners++
		for _, w := range p.Plan.Workers {
			slots[w.Slot] = true
		}
	}
	if winners != 20 || len(slots) != 40 || len(numbers) != 30 {
		t.Errorf("%d winners on %d slots, with %d numbers", winners, len(slots), len(numbers))
	}
}

// unreliable loses the reply to one write, and counts the calls that would be round trips.
type unreliable struct {
	store.Store
	// The write numbered lose is applied or not. If leaves is set it is called
	// then, and the store is away from there on.
	lose          int
	leaves        func()
	applied, away bool
	writes, trips int
}

func (u *unreliable) reach() error {
	u.trips++
	if u.away {
		return store.ErrUnavailable
	}
	return nil
}

func (u *unreliable) Multi(ops ...store.Op) error {
	if err := u.reach(); err != nil {
		return err
	}
	u.writes++
	if u.writes != u.lose {
		return u.Store.Multi(ops...)
	}
	u.away = u.leaves != nil
	if u.away {
		u.leaves()
	}
	if u.applied {
		_ = u.Store.Multi(ops...)
	}
	return store.ErrOutcomeUnknown
}

func (u *unreliable) Get(path string) (store.Node, error) {
	if err := u.reach(); err != nil {
		return store.Node{}, err
	}
	return u.Store.Get(path)
}

func (u *unreliable) Children(path string) ([]string, error) {
	if err := u.reach(); err != nil {
		return nil, err
	}
	return u.Store.Children(path)
}

func (u *unreliable) Sync() error { return u.reach() }

// writesOfASubmission are reserve, store-code, make-tasks, assign and start.
const writesOfASubmission = 5

func TestALostReplyChangesNothing(t *testing.T) {
	clean := newRig(t, 4)
	clean.submit(clean.process("ann", clean.store), "w")
	for lose := 1; lose <= writesOfASubmission+1; lose++ { // the last is the kill's
		for _, applied := range []bool{true, false} {
			r := newRig(t, 4)
			u := &unreliable{Store: r.store, lose: lose, applied: applied}
			n := r.process("ann", u)
			p := r.submit(n, "w")
			if got, want := len(r.contents()), len(clean.contents()); got != want || !strings.HasPrefix(p.ID, "w-1-") {
				t.Errorf("write %d (applied: %v): %s has %d nodes and files, want %d", lose, applied, p.ID, got, want)
			}
			r.must(n.Kill(ctx, cluster.Target{Name: "w"}, new(time.Duration(0))))
			if u.writes < lose || len(n.Disk.Installed()) > 0 {
				t.Errorf("write %d: made %d writes, and left %v", lose, u.writes, n.Disk.Installed())
			}
		}
	}
}

func TestAnOutageLeavesNoClaimOnceItEnds(t *testing.T) {
	for lose := 1; lose < writesOfASubmission; lose++ {
		r := newRig(t, 2)
		r.lead(r.process("host", r.store))
		before := r.contents()
		impatient, giveUp := context.WithCancel(ctx)
		u := &unreliable{Store: r.store.NewSession(), lose: lose, applied: true, leaves: giveUp}
		p := cluster.Finish(impatient, r.process("ann", u).Submit(r.request("w")))
		r.wantKind(p.Err, cluster.Unavailable)
		r.loop.Advance(5 * time.Second)
		if r.store.Tree().Find(records.Pending.Path("w")) == nil || len(p.Warnings) == 0 {
			t.Fatalf("write %d: the undo reached a store that was away, or kept quiet: %v", lose, p.Warnings)
		}
		u.away = false
		r.loop.Advance(2 * time.Second)
		r.wantContents(before)
	}
}

func TestRoundTripsDoNotGrowWithTasks(t *testing.T) {
	trips := func(tasks int) int {
		r := newRig(t, 2)
		u := &unreliable{Store: r.store}
		if p := cluster.Finish(ctx, r.process("ann", u).Submit(r.parse(fmt.Sprintf(pair, "w", tasks)))); p.Err != nil {
			t.Fatal(p.Err)
		}
		if u.writes != writesOfASubmission {
			t.Errorf("%d tasks took %d writes", tasks, u.writes)
		}
		return u.trips
	}
	if few, many := trips(2), trips(2000); few != many {
		t.Errorf("%d round trips for 2 tasks, and %d for 2000", few, many)
	}
}
