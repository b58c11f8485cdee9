package nimbus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/internal/store"
)

// assignWait is how long JStorm lets a submission wait for its assignment.
const assignWait = 300 * time.Second

func (s *submission) assign(ctx context.Context, r *record) error {
	ctx, cancel := context.WithTimeout(ctx, assignWait)
	defer cancel()
	done, err := s.enqueue(ctx)
	if err != nil {
		return err
	}
	defer done()
	// A dead submitter's slots must not count against this one.
	if err := s.sweepOrphans(ctx); err != nil {
		return err
	}
	s.backup, _, err = records.Get[records.Backup](s.Store, records.Backups.Path(s.built.Name))
	if err != nil && !errors.Is(err, store.ErrNoNode) && !errors.Is(err, records.ErrDamaged) {
		return err
	}

	// An attempt whose reply was lost may turn out to be the one that was written.
	var attempts []scheduled
	var won scheduled
	err = persist(ctx, func() error {
		l, machines, err := s.offer(s.id)
		if err != nil {
			return err
		}
		if taken := l.Taken[s.id]; taken != nil {
			won, err = written(attempts, taken)
			return err
		}
		won, err = s.schedule(machines)
		if err != nil {
			return err
		}
		if err := s.sealToNewHost(); err != nil {
			return err
		}
		attempts = append(attempts, won)
		return s.write(l.take(s.id, won.assignment.Workers, won.Reserved), records.Create(records.Assignments.Path(s.id), won.assignment))
	})
	r.Decided = won.Facts
	if err != nil {
		return err
	}
	s.assigned(won, r)
	return nil
}

// scheduled is the scheduler's answer and the record made of it.
type scheduled struct {
	scheduler.Result
	assignment records.Assignment
}

func (s *submission) schedule(machines []scheduler.Machine) (scheduled, error) {
	in := scheduler.Input{
		Rules: s.rules, Type: scheduler.New, System: s.system, Conf: s.code.Conf,
		Executors: scheduler.ExecutorsOf(s.plan.Executors), Machines: machines,
	}
	if s.backup != nil {
		in.Old = scheduler.WorkersOf(records.Placed(s.backup.Workers))
	}
	result, err := s.scheduler.Assign(in)
	first := records.Assignment{
		Type: records.Assign, CodeRevision: s.code.Revision, CodeDir: s.Disk.Folder(s.id),
		TaskTimeoutSecs: s.rules.Seconds(s.code.Conf, rules.TaskTimeout).Seconds(),
	}
	return scheduled{result, s.place(first, s.plan, result.Placed(), nil)}, err
}

// written returns the attempt that took these slots.
func written(attempts []scheduled, taken []records.Slot) (scheduled, error) {
	for _, a := range attempts {
		if fmt.Sprint(slotsOf(a.assignment.Workers)) == fmt.Sprint(taken) {
			return a, nil
		}
	}
	return scheduled{}, fmt.Errorf("%s lists slots that this submission never asked for", records.SlotsPath)
}

func (s *submission) assigned(won scheduled, r *record) {
	a := won.assignment
	s.workers, s.plan.Workers, s.explainer = a.Workers, won.Placed(), won.Explainer
	s.warnings = append(s.warnings, won.Warnings...)
	r.decide("node hosts", "%s", records.Some(a.Hosts))
	r.decide("start times", "%s for all %s", a.Time.Format(time.TimeOnly), rules.Plural(len(s.plan.Tasks), "task"))
	r.decide("task timeout", "a task is dead after %gs without a heartbeat (%s)", a.TaskTimeoutSecs, rules.TaskTimeout)
	r.wrote(cluster.Updated, records.SlotsPath, "takes "+records.Some(slotsOf(a.Workers)))
	r.wrote(cluster.Created, records.Assignments.Path(s.id), fmt.Sprintf("%s on %s", rules.Plural(len(s.plan.Tasks), "task"), rules.Plural(len(a.Workers), "worker")))
}

func (s *submission) unassign(ctx context.Context, r *record) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return persist(ctx, func() error {
		l, err := s.readLedger()
		if err != nil {
			return err
		}
		taken, path := l.Taken[s.id], records.Assignments.Path(s.id)
		if taken == nil {
			return nil
		}
		if err := s.Store.Multi(l.free(s.id), records.Delete(path)); err != nil {
			return err
		}
		r.undid(cluster.Removed, path, "")
		r.undid(cluster.Updated, records.SlotsPath, "frees "+records.Some(taken))
		return nil
	})
}
