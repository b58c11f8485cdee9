package meter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestMergedHistogramsGiveMeanAndP99(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, scale := range []float64{10, 1e4, 1e7, 1e11} {
		var parts [3]Histogram
		var all []time.Duration
		var sum time.Duration
		for i := range 3000 {
			d := time.Duration(random.ExpFloat64() * scale * float64(1+i%3))
			parts[i%3].Add(d, 2)
			all, sum = append(all, d), sum+d
		}
		var h Histogram
		for i := range parts {
			h.Merge(&parts[i])
		}
		slices.Sort(all)
		if got, want := h.P99(), all[2969]; got < want || got > want+want/16 {
			t.Errorf("p99 at scale %g: got %v, want %v", scale, got, want)
		}
		if got, want := h.Mean(), sum/3000; (got - want).Abs() > 1 {
			t.Errorf("mean at scale %g: got %v, want %v", scale, got, want)
		}
	}
}

func TestLoadFollowsTheShareOfBusyTime(t *testing.T) {
	var load Load
	now := time.Hour
	for _, c := range []struct {
		busy, lasts time.Duration
	}{{3 * time.Millisecond, 500 * time.Millisecond}, {9 * time.Millisecond, 10 * time.Second}} {
		for end := now + c.lasts; now < end; now += 10 * time.Millisecond {
			load.Add(now+c.busy, c.busy)
		}
		if got, want := load.Share(now), c.busy.Seconds()*100; math.Abs(got-want) > 0.01 {
			t.Errorf("got %.3f, want %.3f", got, want)
		}
	}
	if got := load.Share(now + 20*time.Second); got != 0 {
		t.Errorf("got %g after a rest, want 0", got)
	}
}
