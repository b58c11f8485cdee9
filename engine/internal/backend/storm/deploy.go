package storm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/jar"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

// chunkBytes is what Storm's own client sends at a time.
const chunkBytes = 300 << 10

func (s *submission) upload(ctx context.Context, record *cluster.Step) error {
	file, err := os.CreateTemp("", "stormtui-*.jar")
	if err != nil {
		return unavailable("make the jar: %v", err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	tally, err := jar.Write(file, jar.Contents{Topology: s.built, Dir: s.request.Dir, Kinds: s.options.Kinds, Binary: s.binary, Jars: s.jars})
	if err != nil {
		return cluster.Errorf(cluster.InvalidTopology, "make the jar: %v", err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if s.binary != nil {
		note(record, "binary", "%s, %s", s.binary.Path, s.binary)
	}
	note(record, "jar", "%.1f MiB, with %s, %s and %s from --jar", float64(size)/(1<<20),
		rules.Plural(tally.Resources, "resource"), rules.Plural(tally.Inputs, "input file"), rules.Plural(tally.Merged, "file"))
	s.change(func(p *cluster.Progress) { p.Size = size })
	err = s.withLeader(ctx, func(l *link) (err error) {
		s.location, err = send(ctx, l, io.NewSectionReader(file, 0, size), func(n int) {
			s.change(func(p *cluster.Progress) { p.Sent += int64(n) })
		})
		return err
	})
	if err == nil {
		record.Wrote = []cluster.Write{{Op: cluster.Created, Disk: true, Path: s.location, Summary: "on Nimbus, which clears its inbox by itself"}}
	}
	return err
}

// send uploads a jar and returns where Nimbus put it.
func send(ctx context.Context, l *link, content io.Reader, sent func(n int)) (string, error) {
	location, err := l.BeginFileUpload(ctx)
	if err != nil {
		return "", err
	}
	for chunk := make([]byte, chunkBytes); ; {
		n, err := io.ReadFull(content, chunk)
		if errors.Is(err, io.EOF) {
			return location, l.FinishFileUpload(ctx, location)
		}
		if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
			err = l.UploadChunk(ctx, location, chunk[:n])
		}
		if err != nil {
			return "", err
		}
		sent(n)
	}
}

// The initial statuses, as Nimbus numbers them.
const (
	startActive   = 1
	startInactive = 2
)

func (s *submission) start(ctx context.Context, record *cluster.Step) error {
	options, name := &wire.SubmitOptions{Status: startActive}, s.built.Name
	if s.request.Inactive {
		options.Status = startInactive
	}
	return s.withLeader(ctx, func(l *link) error {
		defer s.lookSoon()
		err := l.SubmitTopologyWithOpts(ctx, name, s.location, topology.Object(s.sent).String(), s.code, options)
		if lost, ok := errors.AsType[*cluster.Error](err); ok && !errors.Is(err, errOpaque) {
			return cluster.Errorf(lost.Kind, "%s; %s may have been submitted all the same, so list the topologies before you try again", lost.Message, name)
		}
		if err != nil {
			return err
		}
		s.started = true
		if err := s.readBack(ctx, l, record); err != nil {
			s.warn(fmt.Sprintf("Nimbus took %s, but it could not be read back: %s", name, refusal(err).Message))
		}
		return nil
	})
}

// readBack records what Nimbus made of the submission, as its reply is empty.
func (s *submission) readBack(ctx context.Context, l *link, record *cluster.Step) error {
	summary, err := l.GetClusterInfo(ctx)
	if err != nil {
		return err
	}
	live := listed(summary, s.built.Name)
	if live == nil {
		return errors.New("it is no longer listed")
	}
	s.change(func(p *cluster.Progress) { p.ID = live.ID })
	note(record, "id", "%s", live.ID)
	note(record, "status", "%s, owned by %s", statusOf(live), live.Owner)
	record.Wrote = []cluster.Write{{Op: cluster.Created, Path: live.Name, Summary: live.ID + " on Nimbus"}}
	for _, e := range sortedByKey(parseConf(l.GetTopologyConf(ctx, live.ID))) {
		before, had := s.sent.Lookup(e.Key)
		if !had {
			before, had = s.nimbusConf.Lookup(e.Key)
		}
		if s.nimbusConf != nil && !before.Equal(e.Value) {
			record.Conf = append(record.Conf, cluster.ConfChange{
				Key: e.Key, Before: topology.Mask(e.Key, before), After: topology.Mask(e.Key, e.Value), Added: !had, Why: "set by Nimbus",
			})
		}
	}
	return nil
}

// assign only watches, so short of a cancel it cannot fail: the topology is live.
func (s *submission) assign(ctx context.Context, record *cluster.Step) error {
	period := cmp.Or(confSeconds(s.nimbusConf, rules.MonitorFreq), 10*time.Second)
	waiting, cancel := context.WithTimeout(ctx, period+s.patience.assign)
	defer cancel()
	defer s.lookSoon()
	plan, whyNot := s.awaitAssignment(waiting)
	if errors.Is(ctx.Err(), context.Canceled) {
		return cluster.Errorf(cluster.Cancelled, "the submission was cancelled")
	}
	if whyNot != "" {
		note(record, "placed", "nothing: %s", whyNot)
		s.warn(fmt.Sprintf("%s is submitted but has no workers: %s", s.built.Name, whyNot))
		return nil
	}
	s.change(func(p *cluster.Progress) { p.Plan = plan })
	note(record, "placed", "%s in %s", rules.Plural(len(plan.Tasks), "task"), placed(plan))
	for _, w := range plan.Workers {
		note(record, w.String(), "tasks %s", strings.Trim(fmt.Sprint(w.Tasks()), "[]"))
	}
	size := stormRules.Count(s.built, s.layers.Merged(), false)
	if schedulerOf(s.nimbusConf) != scheduler.ResourceAware && len(plan.Workers) < min(size.Asked, len(plan.Executors)) {
		s.warn(fmt.Sprintf("%s got %s, not the %d that it asks for", s.built.Name, rules.Plural(len(plan.Workers), "worker"), size.Asked))
	}
	return nil
}

func (s *submission) awaitAssignment(ctx context.Context) (plan cluster.Plan, whyNot string) {
	const pause = 200 * time.Millisecond
	id := s.Progress().ID
	if id == "" {
		return plan, "none are known of"
	}
	err := s.withLeader(ctx, func(l *link) error {
		for {
			running, err := l.GetTopologyInfo(ctx, id)
			if err != nil {
				return err
			}
			if len(running.Executors) > 0 {
				plan = planOf(sortedExecutors(running), s.built)
				return nil
			}
			if whyNot != "" {
				return nil
			}
			summary, err := l.GetClusterInfo(ctx)
			if err != nil {
				return err
			}
			// The last slot may just have gone to this very topology, so look once more.
			whyNot = s.whyUnplaced(ctx, summary)
			if whyNot == "" {
				time.Sleep(pause)
			}
		}
	})
	switch {
	case len(plan.Workers) > 0:
		return plan, ""
	case ctx.Err() != nil:
		return plan, "Nimbus has not assigned it yet"
	case err != nil:
		return plan, "none are known of, as " + refusal(err).Message
	}
	return plan, whyNot
}

// whyUnplaced gives the reason that a listing of the topology would.
func (s *submission) whyUnplaced(ctx context.Context, summary *wire.Summary) string {
	listing := listed(summary, s.built.Name)
	if listing == nil || listing.Scheduling == "" {
		return noRoom(summary)
	}
	now, err := s.Refresh(ctx)
	if err != nil || now.Topology(listing.Name) == nil {
		return listing.Scheduling
	}
	return whyUnplaced(now, now.Topology(listing.Name), summary, listing)
}
