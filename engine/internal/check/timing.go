package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stormtui/engine/document"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// slowRate is the tuples a second below which a window counts as throttled.
const slowRate = 100

// intFor returns key as n's tasks see it, and whether it has a value.
func (c *checker) intFor(n *node, key string) (int, bool) {
	return c.Rules.LookupInt(c.confFor(n, key), key)
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// checkTiming checks how long tuples are held against the timeout and the pending limit.
func (c *checker) checkTiming() {
	limited := slices.IndexFunc(c.spouts, func(n *node) bool { _, set := c.intFor(n, rules.MaxPending); return set })
	acking := c.Rules.AckerCount(c.conf) > 0
	if !acking && c.Rules.Vet(c.Rules.Key(rules.Workers), c.conf.Get(rules.Workers)) == nil {
		c.checkAckersOff(limited)
	}
	expiring := acking && c.Rules.TimeoutsOn(c.conf)
	if acking && !expiring && limited >= 0 && c.applies(timeoutsOff) {
		s := c.setting(nil, rules.EnableTimeouts)
		pending := c.setting(c.spouts[limited], rules.MaxPending)
		c.reportAt(timeoutsOff, s, "%s is false and %s is %s: a tuple that is lost stays pending for ever, until the spout stops at its limit", s, pending, pending.shown()).
			hint("turn timeouts on, and raise %s if tuples take long", rules.MessageTimeout).fixBySetting(s, topology.Bool(true))
	}
	c.checkTick(c.setting(nil, rules.TickFreq), expiring)
	if waiting := slices.DeleteFunc(slices.Clone(c.stateful), c.endsTrees); expiring && len(waiting) > 0 {
		c.checkCheckpoints(waiting)
	}
	inFlight := 0
	if acking {
		inFlight = c.mostInFlight()
	}
	for _, n := range c.bolts {
		if v, own := n.written.Conf.Lookup(rules.TickFreq); own {
			c.checkTick(setting{Entry: topology.Entry{Key: rules.TickFreq, Value: v}, node: n}, expiring && !keepsState(n))
		}
		if c.holdsWindows(n) {
			c.checkWindowTimeout(n)
			c.checkWindowPending(n)
			c.checkWindowRate(n, inFlight)
		}
	}
	if expiring {
		c.checkHoldsAlongPaths()
	}
}

func (c *checker) checkAckersOff(limited int) {
	var losses []string
	var about []*node
	if limited >= 0 {
		pending := c.setting(c.spouts[limited], rules.MaxPending)
		losses = append(losses, fmt.Sprintf("the limit of %s in %s has no effect", pending.shown(), pending))
		about = append(about, c.spouts[limited])
	}
	if len(c.stateful) > 0 {
		losses = append(losses, fmt.Sprintf("the stateful %s gets no replay after a rollback", listed(c.stateful, (*node).name)))
	}
	if len(losses) > 0 {
		s := c.setting(nil, rules.Ackers)
		f := c.reportAt(ackersOff, s, "%s is 0, so every tuple is acked at once: %s", s, strings.Join(losses, ", and ")).
			hint("add ackers, or drop what depends on them").fixBySetting(s, integer(1))
		f.about = append(about, c.stateful...)
	}
}

func (c *checker) checkTick(s setting, expiring bool) {
	seconds, set := c.Rules.LookupInt(topology.Map{s.Entry}, s.Key)
	switch {
	case !set:
		return
	case seconds <= 0:
		c.reportAt(tickSuspect, s, "%s is %d, which gives a flood of ticks or none at all", s, seconds).
			hint("set it to 1 or more, on the bolt that needs ticks").fixBySetting(s, integer(1))
		return
	case s.node == nil:
		f := c.reportAt(tickSuspect, s, "%s is set for the whole topology, so every bolt gets tick tuples, whether it expects them or not", s).
			hint("set it in the conf of the bolt that needs ticks; the bolts are: %s", listed(c.bolts, (*node).name))
		if len(c.bolts) == 1 && s.written() {
			f.fix("move it to "+c.bolts[0].name(), document.Delete(s.path()), document.Set(c.bolts[0].path("conf", s.Key), s.Value))
		}
	}
	if timeout := c.Rules.Int(c.conf, rules.MessageTimeout); expiring && seconds >= timeout {
		f := c.reportAt(holdTimeout, s, "%s is %d, and %s is %d: a tuple that is held until the next tick can time out and replay",
			s, seconds, c.setting(nil, rules.MessageTimeout), timeout).hint("keep the tick under half the timeout")
		f.fixBySetting(c.setting(nil, rules.MessageTimeout), integer(3*seconds))
	}
}

// checkCheckpoints takes the stateful bolts whose acks wait for a checkpoint.
func (c *checker) checkCheckpoints(waiting []*node) {
	interval := c.Rules.Int(c.conf, rules.CheckpointInterval)
	timeout := c.Rules.Int(c.conf, rules.MessageTimeout)
	if interval < 1000*timeout {
		return
	}
	s := c.setting(nil, rules.CheckpointInterval)
	limit := c.setting(nil, rules.MessageTimeout)
	at := s
	if s.layer == topology.LayerDefaults {
		at = limit
	}
	f := c.reportAt(holdTimeout, at, "%s is %d, and %s is %d: the stateful %s acks only at a checkpoint, so tuples time out and replay first",
		s, interval, limit, timeout, listed(waiting, (*node).name)).hint("keep the interval under half the timeout")
	f.fixBySetting(s, integer(1000*timeout/3)).about = waiting
}

func windowed(n *node) bool {
	return n.role == topology.Bolt && slices.ContainsFunc(n.Conf, func(e topology.Entry) bool {
		return strings.HasPrefix(e.Key, rules.WindowPrefix) && !e.Value.IsNull()
	})
}

// windowPath is where n's window is written: in its conf, or in its kind's settings.
func windowPath(n *node, keys ...string) document.Path {
	for _, key := range keys {
		if _, ok := n.written.Conf.Lookup(key); ok {
			return n.path("conf", key)
		}
	}
	return n.path("with", "length")
}

// extent adds the window's length and slide under two keys, and says how.
func (c *checker) extent(n *node, keys ...string) (sum int, terms string) {
	var parts []string
	for _, key := range keys {
		if v, set := c.intFor(n, key); set {
			sum += v
			parts = append(parts, fmt.Sprintf("%s %d", key, v))
		}
	}
	return sum, strings.Join(parts, " + ")
}

func (c *checker) checkWindowTimeout(n *node) {
	held, terms := c.extent(n, rules.WindowLengthMs, rules.WindowSlideMs)
	timeout, _ := c.intFor(n, rules.MessageTimeout)
	if held <= 1000*timeout || !c.Rules.Bool(c.confFor(n, rules.EnableTimeouts), rules.EnableTimeouts) {
		return
	}
	s := c.setting(n, rules.MessageTimeout)
	seconds := (held + 999) / 1000
	c.report(windowTimeout, n, windowPath(n, rules.WindowLengthMs, rules.WindowSlideMs),
		"the window of %s holds a tuple for up to %s, its length and slide, but %s is %d, so the bolt dies at start", n.name(), millis(held), s, timeout).
		hint("raise the timeout past %d, or shorten the window (%s)", seconds, terms).fixBySetting(s, integer(seconds+min(seconds, 30)))
}

func (c *checker) checkWindowPending(n *node) {
	held, terms := c.extent(n, rules.WindowLengthCount, rules.WindowSlideCount)
	if slide, _ := c.extent(n, rules.WindowSlideCount, rules.WindowSlideMs); slide == 0 && held > 0 {
		held++
		terms += " + a slide of 1"
	}
	pending, limited := c.intFor(n, rules.MaxPending)
	if !limited || held <= pending {
		return
	}
	s := c.setting(n, rules.MaxPending)
	c.report(windowPending, n, windowPath(n, rules.WindowLengthCount, rules.WindowSlideCount),
		"the window of %s holds up to %d tuples, its length and slide, but %s is %d, so the bolt dies at start", n.name(), held, s, pending).
		hint("raise the limit to %d or more, or shorten the window (%s)", held, terms).fixBySetting(s, integer(2*held))
}

// mostInFlight returns how many trees the spouts may have open, or 0 for no limit.
func (c *checker) mostInFlight() (total int) {
	for _, n := range c.spouts {
		if len(n.readers) == 0 {
			continue
		}
		pending, limited := c.intFor(n, rules.MaxPending)
		if !limited {
			return 0
		}
		total += pending * min(n.size.Tasks, limits.Tasks)
	}
	return total
}

func (c *checker) checkWindowRate(n *node, inFlight int) {
	length, timed := c.intFor(n, rules.WindowLengthMs)
	if !timed || inFlight == 0 || n.plan.AcksEarly {
		return
	}
	rate := float64(inFlight) / millis(length).Seconds()
	if rate >= slowRate {
		return
	}
	spout := c.spouts[slices.IndexFunc(c.spouts, func(n *node) bool { return len(n.readers) > 0 })]
	s := c.setting(spout, rules.MaxPending)
	f := c.report(windowThrottled, n, windowPath(n, rules.WindowLengthMs),
		"%s acks a tuple only when it leaves its %s window, and %s is %s: with %d pending in all, the spouts can emit only %.3g tuples a second",
		n.name(), millis(length), s, s.shown(), inFlight, rate).
		hint("raise the limit for %s, or shorten the window (%s %d)", spout.name(), rules.WindowLengthMs, length)
	f.fixBySetting(s, integer(slowRate*((length+999)/1000)))
}
