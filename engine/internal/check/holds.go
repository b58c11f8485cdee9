package check

import (
	"fmt"
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// keepsState leaves out a model, which is checked as the code that it stands in for.
func keepsState(n *node) bool { return n.plan.Keeps.Any(component.KeepsState) && !n.plan.Model }

// endsTrees reports whether n acks each tuple at once, and emits new trees that the engine retries.
func (c *checker) endsTrees(n *node) bool {
	return keepsState(n) && c.Topology.Delivery != topology.AtLeastOnce
}

// holdsWindows reports whether n keeps a tuple's ack until it has left its window, as Storm's windows do.
func (c *checker) holdsWindows(n *node) bool {
	return windowed(n) && !n.plan.EventTime && !c.endsTrees(n)
}

// holdOf returns the longest that n's window or tick may keep a tuple's ack.
func (c *checker) holdOf(n *node) time.Duration {
	switch {
	case c.holdsWindows(n) && !keepsState(n):
		held, _ := c.extent(n, rules.WindowLengthMs, rules.WindowSlideMs)
		return millis(held)
	case c.holdsWindows(n) && !n.plan.AcksEarly:
		// It acks as it emits a tuple's last window, which is a slide sooner than Storm's do.
		held, _ := c.extent(n, rules.WindowLengthMs)
		return millis(held)
	case keepsState(n):
		return 0
	}
	seconds, _ := c.Rules.LookupInt(n.written.Conf, rules.TickFreq)
	return time.Duration(max(seconds, 0)) * time.Second
}

// heldPath is the path to a bolt on which a tree is held longest.
type heldPath struct {
	// holder is the last bolt on it that holds, and before the path up to that one.
	holder *node
	before *heldPath
	total  time.Duration
}

// checkHoldsAlongPaths adds up the holds, since a tree's timeout runs through them all.
// It reports a path where it first gets too long. One hold that is too long alone has a check of its own.
func (c *checker) checkHoldsAlongPaths() {
	timeout := time.Duration(c.Rules.Int(c.conf, rules.MessageTimeout)) * time.Second
	paths := map[*node]*heldPath{}
	for _, n := range slices.Concat(c.groups()...) {
		if c.endsTrees(n) {
			continue
		}
		longest := &heldPath{}
		for _, e := range n.inputs {
			if p := paths[e.from]; p != nil && p.total > longest.total {
				longest = p
			}
		}
		paths[n] = longest
		hold := c.holdOf(n)
		if hold == 0 {
			continue
		}
		paths[n] = &heldPath{holder: n, before: longest, total: longest.total + hold}
		if longest.total < timeout && hold < timeout && paths[n].total >= timeout {
			c.reportHolds(paths[n])
		}
	}
}

func (c *checker) reportHolds(path *heldPath) {
	var holders []*node
	for p := path; p.holder != nil; p = p.before {
		holders = append(holders, p.holder)
	}
	slices.Reverse(holders)
	s := c.setting(nil, rules.MessageTimeout)
	f := c.report(holdTimeout, path.holder, path.holder.path("id"), "a tuple can be held for %s on its way through %s, but %s is %s, so it times out and is replayed",
		path.total, listed(holders, func(n *node) string { return fmt.Sprintf("%s (%s)", n.name(), c.holdOf(n)) }), s, s.shown())
	f.hint("raise the timeout past the holds of the whole path, or shorten them")
	f.fixBySetting(s, integer(2*int(path.total.Seconds()+1))).about = holders
}
