package memory

import (
	"slices"
	"testing"
)

func TestATopologyMayUseWhatOthersLeaveAndTheLargestGivesWay(t *testing.T) {
	for _, c := range []struct{ uses, want []int64 }{
		{[]int64{0}, []int64{512}},
		{[]int64{10, 200, 310}, []int64{170, 251, 302}},
		{[]int64{1, 1, 1, 400}, []int64{255, 255, 255, 509}},
		{[]int64{300, 300}, []int64{256, 256}},
	} {
		budget := &Budget{Of: Limit{Bytes: 1024}}
		var shares []*Share
		for _, used := range c.uses {
			shares = append(shares, budget.Join(func() int64 { return used }))
		}
		var got []int64
		for _, s := range shares {
			got = append(got, s.Bytes())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("using %v they may use %v, want %v", c.uses, got, c.want)
		}
		for _, s := range shares[1:] {
			s.Leave()
		}
		if got := shares[0].Bytes(); got != 512 {
			t.Errorf("alone it may use %d", got)
		}
	}
}

func TestTheProcessHasALimit(t *testing.T) {
	if got := Process(); got.Bytes < 1<<20 || got.Bytes > 1<<50 {
		t.Errorf("the limit is %+v", got)
	}
}
