package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
)

// A topology can end its host in ways that no budget sees: a Go kind that exits,
// or a program that takes all memory. The next host would resume it and die too.
// All that a new host knows is which topologies were running, so it has to find
// the one to blame. Those that two hosts have died under are suspects. They are
// started one at a time, and a death is blamed on the one started last.
//
// Say that bad kills its host as soon as it starts, and good is newer:
//
//	host   starts                      deaths, and those blamed, after it dies
//	1      both                        bad 1     good 1
//	2      both                        bad 2     good 2
//	3      good, and 5 s later bad     bad 3, 1  good 3
//	4      bad, the most blamed        bad 4, 2  good 3
//	5      good; bad is set aside, and good's deaths are forgotten
//
// One that saves new checkpoints in between may only be unlucky, and one that
// kills slowly is never blamed. Those are set aside after mostDeaths, one for
// each death, the most blamed and then the newest first.
const (
	suspectAfter = 2
	mostBlamed   = 2
	mostDeaths   = 8
	// A trial lasts longestTrial, or less if all of them would take over allTrials.
	longestTrial = 5 * time.Second
	allTrials    = time.Minute
	// forgiveAfter is how long a topology runs before its deaths are forgotten.
	forgiveAfter = 30 * time.Minute
)

// suspicion is what a run knows of the hosts that died under it.
type suspicion struct {
	deaths records.HostDeaths
	// hosted is set while this host's death would count against it.
	hosted   bool
	launched time.Time
	// progressed is set if the last host saved a checkpoint of it.
	suspected, progressed, awaitsTrial bool
}

// suspect counts the death of the last host, if it died while it ran t.
func (r *run) suspect(t *records.Topology) {
	r.deaths = t.Beats.Deaths
	r.deaths.OnTrial = false
	if t.Beats.Host == "" || t.Beats.Host == r.Process || t.Base.SetAside != "" {
		return
	}
	r.deaths.Count++
	if t.Beats.Deaths.OnTrial {
		r.deaths.Blamed++
	}
	r.deaths.Checkpoint = r.lastCheckpoint()
	r.progressed = r.deaths.Checkpoint != t.Beats.Deaths.Checkpoint
	r.suspected = r.deaths.Count >= suspectAfter
}

func (r *run) lastCheckpoint() (modified int64) {
	if dir := r.Store.Tree().Find(records.Checkpoints.Path(r.id)); dir != nil {
		for _, part := range dir.Children {
			modified = max(modified, part.Modified)
		}
	}
	return modified
}

// try sets the worst of the suspects aside if there is evidence enough, and
// starts the others one at a time. They are given oldest first.
func (p *Pool) try(suspects []*run) {
	if len(suspects) == 0 {
		return
	}
	slices.Reverse(suspects)
	slices.SortStableFunc(suspects, func(a, b *run) int {
		return cmp.Or(cmp.Compare(b.deaths.Blamed, a.deaths.Blamed), cmp.Compare(b.deaths.Count/mostDeaths, a.deaths.Count/mostDeaths))
	})
	worst := suspects[0]
	if deaths := worst.deaths; deaths.Count >= mostDeaths || deaths.Blamed >= mostBlamed && !worst.progressed {
		worst.setAside(fmt.Sprintf("%d hosts in a row died while they ran it", deaths.Count))
		suspects = suspects[1:]
		if deaths.Blamed >= mostBlamed {
			for _, cleared := range suspects {
				cleared.suspicion = suspicion{}
			}
			return
		}
	}
	for _, r := range suspects {
		r.awaitsTrial = true
		r.eventf(cluster.EventHost, "%d hosts in a row have died while they ran it, so such topologies are resumed one at a time", r.deaths.Count)
	}
	p.suspects = append(p.suspects, suspects...)
	if p.trial == nil && len(p.suspects) > 0 {
		p.nextTrial(min(longestTrial, allTrials/time.Duration(len(p.suspects))))
	}
}

// nextTrial lets the next suspect start, at the next Follow.
func (p *Pool) nextTrial(length time.Duration) {
	p.trial = nil
	if len(p.suspects) == 0 {
		return
	}
	r := p.suspects[0]
	p.suspects = p.suspects[1:]
	r.awaitsTrial, r.deaths.OnTrial = false, true
	p.trial = p.Loop.After(length, func() {
		r.deaths.OnTrial = false
		if r.runtime != nil && !r.ended {
			r.beat()
		}
		p.nextTrial(length)
		p.refollow()
	})
}

func (r *run) forgiveIfSteady() {
	if r.hosted && r.Loop.Now().Sub(r.launched) >= forgiveAfter {
		r.deaths = records.HostDeaths{}
	}
}
