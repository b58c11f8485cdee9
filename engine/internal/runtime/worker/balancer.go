package worker

import (
	"slices"
	"time"
)

// The figures of Storm's load-aware shuffle. Load is queue fill, from 0 to 1.
const (
	balanceEvery = time.Second
	widenAbove   = 0.8
	narrowBelow  = 0.2
	nearlyLowest = 0.05
	fullWeight   = 100
	weightLoss   = 10
)

// balancer shuffles within the narrowest scope that is not overloaded, and
// there sends less to the fuller queues.
type balancer struct {
	// scopes are the targets in the worker, on the host and anywhere, less any
	// scope that is empty or adds nothing.
	scopes [][]target
	scope  int
	due    time.Duration
	// shares is nil while all weights are full.
	shares   []share
	heaviest int
}

type share struct{ weight, credit int }

func newBalancer(scopes [][]target, now time.Duration) *balancer {
	scopes = slices.DeleteFunc(scopes, func(s []target) bool { return len(s) == 0 })
	scopes = slices.CompactFunc(scopes, func(a, b []target) bool { return len(a) == len(b) })
	return &balancer{scopes: scopes, due: now + balanceEvery}
}

// choose goes round the scope from *next, skipping targets in proportion to
// the weight that they have lost.
func (b *balancer) choose(now time.Duration, next *int) *target {
	if now >= b.due {
		// Wide scopes are weighed less often, or the cost would be senders times targets.
		b.due = now + max(balanceEvery, time.Duration(len(b.scopes[b.scope]))*10*time.Millisecond)
		b.rebalance()
	}
	among := b.scopes[b.scope]
	for {
		if *next++; *next >= len(among) {
			*next = 0
		}
		if b.shares == nil {
			return &among[*next]
		}
		s := &b.shares[*next]
		if s.credit += s.weight; s.credit >= b.heaviest {
			s.credit -= b.heaviest
			return &among[*next]
		}
	}
}

func (b *balancer) rebalance() {
	loads := loadsOf(b.scopes[b.scope])
	switch {
	case b.scope+1 < len(b.scopes) && mean(loads) > widenAbove:
		b.scope, b.shares = b.scope+1, nil
	case b.scope > 0 && mean(loadsOf(b.scopes[b.scope-1])) < narrowBelow:
		b.scope, b.shares = b.scope-1, nil
	default:
		b.reweigh(loads)
	}
}

func (b *balancer) reweigh(loads []float64) {
	lowest := slices.Min(loads)
	if b.shares == nil {
		if slices.Max(loads) <= lowest+nearlyLowest {
			return
		}
		b.shares = slices.Repeat([]share{{weight: fullWeight}}, len(loads))
	}
	b.heaviest = 0
	for i, load := range loads {
		s := &b.shares[i]
		if load <= lowest+nearlyLowest {
			s.weight = min(s.weight+1, fullWeight)
		} else {
			s.weight = max(s.weight-weightLoss, 0)
		}
		s.credit, b.heaviest = 0, max(b.heaviest, s.weight)
	}
}

func loadsOf(targets []target) []float64 {
	loads := make([]float64, len(targets))
	for i, to := range targets {
		box := to.box.read()
		loads[i] = float64(box.queued) / float64(box.limit)
	}
	return loads
}

func mean(loads []float64) float64 {
	sum := 0.0
	for _, load := range loads {
		sum += load
	}
	return sum / float64(len(loads))
}
