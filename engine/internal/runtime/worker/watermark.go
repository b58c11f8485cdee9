package worker

import (
	"slices"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/internal/runtime/progress"
)

// idleCheck is how often a task looks whether an endless source has gone idle.
const idleCheck = time.Second

// eventTime is the watermark of one task of an EventTimer.
type eventTime struct {
	bolt component.EventTimer
	lag  int64
	// told is the last watermark that this life of the task was given.
	told int64
	// senders is set once tuples with no identity may move the watermark.
	senders *progress.Senders
}

// followTime gives a task a watermark, if it goes by event time and that moves before the end.
func (t *boltTask) followTime() {
	n := t.exec.node
	bolt, timed := t.bolt.(component.EventTimer)
	if !timed || !n.hasWatermark() {
		return
	}
	t.time = &eventTime{bolt: bolt, told: component.BeforeAll}
	if n.plan.Lag != nil {
		t.time.lag = n.plan.Lag.Milliseconds()
	}
	if t.kept == nil {
		t.followSenders()
		return
	}
	t.exec.box.following.Store(true)
	if t.kept.watermark > component.BeforeAll {
		t.time.told = t.kept.watermark
		t.resume = func() error { return bolt.Advance(t.time.told) }
	}
	if !n.finite {
		t.checkIdle()
	}
}

func (t *boltTask) checkIdle() {
	t.exec.timers.add(t.exec.now+idleCheck, call{f: func(*executor) { t.checkIdle() }})
}

func (t *boltTask) followSenders() {
	t.time.senders = progress.NewSenders(t.task, t.exec.node.plan.Lag, func(watermark int64) {
		if t.resume == nil && (t.kept == nil || !t.exec.node.ordered) {
			t.moveTo(watermark)
		}
	})
}

// executeTimed executes a tuple that has no place in any order, and lets it move the senders' watermark.
func (b *bolts) executeTimed(t *boltTask, fault *cluster.Fault) {
	if t.time == nil || t.time.senders == nil {
		b.execute(t, fault)
		return
	}
	at, ok := t.time.bolt.TimeOf(&b.tuple)
	b.execute(t, fault)
	if ok && b.e.failure == nil {
		t.time.senders.Observe(b.tuple.Task, at)
	}
}

// noteUntracked follows a tuple with no identity to a bolt with state. On finite
// input, such tuples leave the watermark where it is, so that none is ever late.
func (t *boltTask) noteUntracked() {
	if t.time != nil && t.time.senders == nil && !t.exec.node.finite {
		t.followSenders()
	}
}

// advance moves the watermark as far as the input has got, and reports whether the bolt has dealt with that.
func (t *boltTask) advance() bool {
	watermark := t.slowestSource()
	if senders := t.time.senders; senders != nil && t.exec.node.lanes.none() {
		watermark = senders.Watermark().At
	} else if senders != nil {
		watermark = min(watermark, senders.Watermark().At)
	}
	return watermark >= component.AfterAll || t.moveTo(watermark)
}

func (t *boltTask) moveTo(watermark int64) bool {
	if watermark <= t.time.told {
		return true
	}
	t.time.told = watermark
	if t.kept != nil {
		t.kept.watermark = watermark
	}
	return t.start(func() error { return t.time.bolt.Advance(watermark) })
}

// slowestSource returns how far the slowest part has got. Idle ones count only if all are.
func (t *boltTask) slowestSource() int64 {
	e := t.exec
	slowest, furthestIdle := int64(component.AfterAll), int64(component.BeforeAll)
	anyIdle := false
	for _, source := range e.node.sources {
		if source.passes {
			continue
		}
		done := source.done.Load()
		if !done && (len(source.origins.All()) == 0 || source.duty == spoutDuty && !source.allOpened()) {
			return component.BeforeAll
		}
		for _, o := range t.unfinished(source) {
			ended := done || o.Ended()
			reached := t.reached(o)
			caughtUp := reached >= o.Next()
			switch {
			case ended && caughtUp:
			case caughtUp && !source.finite && o.Rested(e.now) >= progress.IdleAfter:
				anyIdle, furthestIdle = true, max(furthestIdle, t.timeBefore(source, o, reached))
			default:
				slowest = min(slowest, t.timeBefore(source, o, reached))
			}
			if slowest <= t.time.told {
				return slowest
			}
		}
	}
	if anyIdle && slowest == component.AfterAll {
		return furthestIdle
	}
	return slowest
}

// timeBefore returns how far an origin's messages before seq take the watermark.
func (t *boltTask) timeBefore(source *node, o *origin.Origin, seq uint64) int64 {
	at := int64(component.BeforeAll)
	switch {
	case source.keeps && source.plan.EventTime:
		at = source.promises.before(seq)
	case t.goesByRows(source, o):
		at = t.exec.node.lanes.highestBefore(o, seq).At
	}
	return max(at-t.time.lag, component.BeforeAll)
}

// goesByRows reports whether the times in an origin's tuples say how far it has got.
// They do not while a later file is still to be read, which may start earlier.
func (t *boltTask) goesByRows(source *node, o *origin.Origin) bool {
	if source.keeps {
		return !source.finite && !source.plan.EventTime
	}
	return !o.Followed() && (t.exec.node.plan.Lag != nil || !source.finite)
}

// watermark is Context.Watermark. A tuple is judged by its own part alone, since
// how far the others have got by then is a matter of speed.
func (t *boltTask) watermark() component.Watermark {
	if t.time == nil {
		return component.Watermark{At: component.BeforeAll, Highest: component.BeforeAll}
	}
	mark := component.Watermark{At: t.time.told, Highest: t.time.told + t.time.lag}
	q := t.bolts.releasing
	if q == nil || !t.goesByRows(t.exec.lay.nodeOf[q.origin.Component], q.origin) {
		return mark
	}
	if step := q.lane.highestBefore(t.bolts.tuple.Ref.Seq); step.At-t.time.lag >= mark.At {
		return component.Watermark{At: step.At - t.time.lag, Highest: step.At, Fields: step.Fields, Values: step.Values}
	}
	return mark
}

func (l *lanes) none() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.byOrigin) == 0
}

// promises are what the tasks of an EventTimer have said of their results to come.
type promises struct {
	mu      sync.Mutex
	byIndex []int64
	// least has the lowest among the tasks, by the result from which it holds.
	least progress.Staircase
}

func (t *boltTask) promise(earliest int64) {
	e := t.exec
	if t.kept == nil || len(e.node.followers) == 0 {
		return
	}
	oldest := e.node.oldest(t.bolts.results)
	p := &e.node.promises
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.byIndex) != len(e.node.tasks) {
		p.byIndex = slices.Repeat([]int64{component.BeforeAll}, len(e.node.tasks))
	}
	p.byIndex[t.TaskIndex()] = earliest
	p.least.Add(progress.Step{Seq: t.bolts.results.Next() - 1, At: slices.Min(p.byIndex)})
	p.least.Trim(oldest)
	e.progressed = true
}

func (p *promises) before(seq uint64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.least.Before(seq).At
}
