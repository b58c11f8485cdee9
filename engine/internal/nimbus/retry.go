package nimbus

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

const (
	// settleTime is how long a lost reply is worth waiting to settle.
	settleTime = 3 * time.Second
	// raceRetries bounds the retries after a node came or went. Losing a
	// compare-and-set is not counted: it means that someone else got on.
	raceRetries = 10
)

// persist repeats attempt until it has a sure outcome. An attempt reads what it
// needs afresh, and must recognise its own earlier write, whose reply was lost.
// The waits are on the wall clock: only a real server makes any.
func persist(ctx context.Context, attempt func() error) error {
	var lost error
	var lostAt time.Time
	for tries, races := 0, 0; ; tries++ {
		err := attempt()
		pause := rand.N(time.Millisecond << min(tries, 6))
		_, wrote := errors.AsType[*store.OpError](err)
		switch {
		case errors.Is(err, store.ErrOutcomeUnknown) || lost != nil && errors.Is(err, store.ErrUnavailable):
			if lost == nil {
				lost, lostAt = err, time.Now()
			}
			err = lost
			if time.Since(lostAt) > settleTime {
				return err
			}
			pause += 20 * time.Millisecond
		case wrote && errors.Is(err, store.ErrBadVersion):
		case wrote && raced(err) && races < raceRetries:
			races++
		default:
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return errors.Join(ctx.Err(), lost)
		}
	}
}

func raced(err error) bool {
	return errors.Is(err, store.ErrNoNode) || errors.Is(err, store.ErrNodeExists) || errors.Is(err, store.ErrNotEmpty)
}

// blames reports whether a Multi failed at path.
func blames(err error, path string) bool {
	failed, ok := errors.AsType[*store.OpError](err)
	return ok && failed.Path == path
}

// refusal classifies err. What is not the store's or the caller's doing gets
// the kind otherwise.
func refusal(err error, otherwise cluster.ErrorKind) *cluster.Error {
	switch {
	case errors.Is(err, store.ErrOutcomeUnknown):
		return cluster.Errorf(cluster.Unavailable, "%v; once the cluster answers, list its topologies to see whether the change was made", err)
	case errors.Is(err, context.Canceled):
		return cluster.Errorf(cluster.Cancelled, "cancelled")
	case errors.Is(err, context.DeadlineExceeded):
		return cluster.Errorf(cluster.Unavailable, "the cluster did not answer in time")
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, records.ErrNewer), errors.Is(err, records.ErrDamaged):
		return cluster.AsError(err, cluster.Unavailable)
	case errors.Is(err, store.ErrNoAuth):
		return cluster.AsError(err, cluster.Authorization)
	default:
		return cluster.AsError(err, otherwise)
	}
}

// request runs a change that a user asked for.
func request(ctx context.Context, attempt func() error) error {
	err := ctx.Err()
	if err == nil {
		err = persist(ctx, attempt)
	}
	if err != nil {
		return refusal(err, cluster.Unavailable)
	}
	return nil
}
