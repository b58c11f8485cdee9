package nimbus

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/store"
)

func (s *submission) checkName(_ context.Context, r *record) error {
	name := s.built.Name
	if err := s.rules.CheckName(name); err != nil {
		return err
	}
	if !store.ValidName(name) {
		return fmt.Errorf("the name %q cannot name a node and a folder; use printable characters", name)
	}
	r.decide("name", "%q is allowed under %s rules", name, s.rules.Name)
	return nil
}

func (s *submission) checkActive(_ context.Context, r *record) error {
	ids, err := s.Store.Children(string(records.Topologies))
	if err != nil {
		return err
	}
	r.decide("alive", "%s under %s", rules.Plural(len(ids), "id"), records.Topologies)
	if err := s.refuseAlive(ids); err != nil {
		return err
	}
	r.decide("name", "none of them is named %q", s.built.Name)
	return nil
}

func (s *submission) refuseAlive(ids []string) error {
	id := named(ids, s.built.Name)
	if id == "" {
		return nil
	}
	whose, way := "", "kill it first, or submit under another name"
	if base, _, err := records.Get[records.Base](s.Store, records.Topologies.Path(id)); err == nil {
		if base.Owner != s.User {
			whose = ", owned by " + base.Owner
		}
		if base.Status.Type == records.Killed {
			way = "it has been killed and is waiting to be removed; kill it again with no wait"
		}
	}
	return cluster.Errorf(cluster.AlreadyAlive, "%s is already alive as %s%s: %s", s.built.Name, id, whose, way)
}

// named returns the id of that name among ids, or "".
func named(ids []string, name string) string {
	for _, id := range ids {
		if of, _ := records.SplitID(id); of == name {
			return id
		}
	}
	return ""
}

func (s *submission) reserve(ctx context.Context, r *record) error {
	if err := persist(ctx, func() error { return s.claim(r) }); err != nil {
		return err
	}
	_, counter := records.SplitID(s.id)
	r.decide("pending", "no other submission holds exactly the name %q", s.built.Name)
	r.decide("id", "%s = name, counter %d, time in seconds", s.id, counter)
	r.wrote(cluster.Created, records.Pending.Path(s.built.Name), "ephemeral: held by "+s.id)
	r.wrote(cluster.Created, records.Claims.Path(s.id), "ephemeral: every later write checks it")
	r.wrote(cluster.Updated, records.CounterPath, strconv.FormatInt(counter, 10))

	// A rival may have started since check-active. None can now, so this look is final.
	ids, err := s.Store.Children(string(records.Topologies))
	if err != nil {
		return err
	}
	return s.refuseAlive(ids)
}

func (s *submission) claim(r *record) error {
	name, now := s.built.Name, records.Stamp(s.Loop.Now())
	held, _, err := records.Get[records.Claim](s.Store, records.Pending.Path(name))
	var ops []store.Op
	switch {
	case errors.Is(err, store.ErrNoNode):
	case err != nil:
		return err
	case held.Submission == s.token:
		s.id = held.ID
		return nil
	case now.Before(held.Expires()):
		return cluster.Errorf(cluster.AlreadyAlive, "%s is pending: %s is submitting it as %s; let that finish, or submit under another name",
			name, held.Owner, held.ID)
	default:
		ops = unclaim(held.ID)
		r.decide("expired", "%s had been pending for over 30 minutes and lost the name", held.ID)
	}
	counter, version, err := records.Get[records.Counter](s.Store, records.CounterPath)
	if err != nil {
		return err
	}
	counter.Last++
	claim := records.Claim{ID: records.ID(name, counter.Last, now.Unix()), Owner: s.User, Submission: s.token, Since: now}
	err = s.Store.Multi(append(ops,
		records.Set(records.CounterPath, *counter, version),
		records.Ephemeral(records.Pending.Path(name), claim),
		records.Ephemeral(records.Claims.Path(claim.ID), claim))...)
	if err == nil {
		s.id = claim.ID
	}
	return err
}

// unclaim returns the ops that end a claim. They fail if it has ended already,
// so they never remove a later claim on the name.
func unclaim(id string) []store.Op {
	name, _ := records.SplitID(id)
	return []store.Op{records.Delete(records.Claims.Path(id)), records.Delete(records.Pending.Path(name))}
}

// release frees the name. The counter stays, so that no id is given out twice.
func (s *submission) release(ctx context.Context, r *record) error {
	return persist(ctx, func() error { return s.tryRelease(r) })
}

func (s *submission) tryRelease(r *record) error {
	pending := records.Pending.Path(s.built.Name)
	held, _, err := records.Get[records.Claim](s.Store, pending)
	if errors.Is(err, store.ErrNoNode) || err == nil && held.Submission != s.token {
		return nil
	}
	if err == nil {
		err = s.Store.Multi(unclaim(held.ID)...)
	}
	if err == nil {
		r.undid(cluster.Removed, pending, "")
		r.undid(cluster.Removed, records.Claims.Path(held.ID), "")
	}
	return err
}

// releaseLater frees the name once the store is back. A session can outlive an
// outage, and its claim would then hold the name for half an hour.
func (s *submission) releaseLater() {
	s.Loop.After(time.Second, func() {
		_, err := s.Store.Session()
		if err == nil {
			err = s.tryRelease(&record{})
		}
		if errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrOutcomeUnknown) {
			s.releaseLater()
		}
	})
}

var (
	errClaimLost = cluster.Errorf(cluster.Unavailable,
		"this submission no longer holds its name: it was pending for over 30 minutes, or its session ended; submit again")
	// errStarted stops an undo: the start that seemed to fail was made.
	errStarted = errors.New("the topology has started")
)

// write applies ops, provided that the submission still holds its claim.
func (s *submission) write(ops ...store.Op) error {
	claim := records.Claims.Path(s.id)
	err := s.Store.Multi(append([]store.Op{records.Exists(claim)}, ops...)...)
	if blames(err, claim) && errors.Is(err, store.ErrNoNode) {
		return errClaimLost
	}
	return err
}

// create makes nodes that bear the submission's id. Nobody else makes those, so
// if they exist, an attempt whose reply was lost made them.
func (s *submission) create(ctx context.Context, ops ...store.Op) error {
	return persist(ctx, func() error {
		if err := s.write(ops...); !errors.Is(err, store.ErrNodeExists) {
			return err
		}
		return s.Store.Sync()
	})
}

// erase removes the submission's nodes from dirs.
func (s *submission) erase(ctx context.Context, r *record, dirs ...records.Dir) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return persist(ctx, func() error {
		if err := s.Store.Sync(); err != nil {
			return err
		}
		ops := deletions(s.Store.Tree(), s.id, dirs)
		if len(ops) == 0 {
			return nil
		}
		err := s.Store.Multi(ops...)
		for i := 0; i < len(ops) && err == nil; i++ {
			r.undid(cluster.Removed, ops[i].Path, "")
		}
		return err
	})
}
