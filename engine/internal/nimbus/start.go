package nimbus

import (
	"cmp"
	"context"
	"errors"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/store"
)

func (s *submission) start(ctx context.Context, r *record) error {
	base := records.Base{
		Name: s.built.Name, Owner: s.User, Launched: records.Stamp(s.Loop.Now()), Digest: s.request.Digest,
		Status: records.Status{Type: records.Active},
	}
	if s.request.Inactive {
		base.Status.Type = records.Inactive
	}
	path := records.Topologies.Path(s.id)
	s.explain(s.id, 1, s.explainer)
	var backup store.Op
	err := persist(ctx, func() error {
		backup = s.backUp(s.id, s.workers)
		ops := []store.Op{records.Create(path, base), backup}
		// While the claim stands no supervisor acts, so a start that is made to fail runs nothing.
		if !r.mustFail {
			ops = append(ops, unclaim(s.id)...)
		}
		err := s.write(ops...)
		if errors.Is(err, errClaimLost) || blames(err, path) {
			return s.startedAlready(err)
		}
		return err
	})
	if err != nil {
		return err
	}
	r.decide("status", "%s, owned by %s", base.Status.Type, base.Owner)
	r.wrote(cluster.Created, path, string(base.Status.Type))
	op := cluster.Updated
	if backup.Kind == store.Create {
		op = cluster.Created
	}
	r.wrote(op, backup.Path, "the placement, for use.old.assignment")
	if !r.mustFail {
		r.wrote(cluster.Removed, records.Pending.Path(s.built.Name), "")
		r.wrote(cluster.Removed, records.Claims.Path(s.id), "")
		s.eventf(cluster.EventStatus, s.id, "submitted as %s, %s: %s on %s", s.id, base.Status.Type,
			rules.Plural(len(s.plan.Tasks), "task"), cmp.Or(records.Some(slotsOf(s.workers)), "no slot yet"))
	}
	return nil
}

// startedAlready returns nil if an attempt whose reply was lost has committed
// the topology, and otherwise why the last one failed.
func (s *submission) startedAlready(failed error) error {
	_, err := s.Store.Get(records.Topologies.Path(s.id))
	switch {
	case errors.Is(err, store.ErrNoNode):
		return failed
	case err != nil:
		return err
	}
	return s.Store.Sync()
}

// unstart takes back a start that is made to fail. After one whose outcome is unknown it
// ends the claim, so that the write cannot land halfway through the undo.
func (s *submission) unstart(ctx context.Context, r *record) error {
	path := records.Topologies.Path(s.id)
	return persist(ctx, func() error {
		if len(r.Wrote) == 0 {
			if err := s.tryRelease(r); err != nil {
				return err
			}
		}
		_, err := s.Store.Get(path)
		switch {
		case errors.Is(err, store.ErrNoNode):
			return nil
		case err != nil:
			return err
		case len(r.Wrote) == 0:
			return errStarted
		}
		backup := records.Backups.Path(s.built.Name)
		restore, op := records.Delete(backup), cluster.Removed
		if s.backup != nil {
			restore, op = records.Set(backup, *s.backup, store.AnyVersion), cluster.Updated
		}
		if err := s.Store.Multi(records.Delete(path), restore); err != nil {
			return err
		}
		r.undid(cluster.Removed, path, "")
		r.undid(op, backup, "")
		return nil
	})
}
