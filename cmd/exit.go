package cmd

import (
	"errors"
	"strconv"

	"stormtui/engine/cluster"
)

// The exit statuses.
const (
	exitDone = 0
	// exitRefused means that the topology or the request was refused, or failed.
	exitRefused = 1
	// exitUnusable means bad usage, or a file or cluster that cannot be read.
	exitUnusable = 2
)

// reported ends a command that has already said what went wrong.
type reported int

func (r reported) Error() string { return "exit status " + strconv.Itoa(int(r)) }

// exitWith returns the error that ends the program silently with that status.
func exitWith(status int) error {
	if status == exitDone {
		return nil
	}
	return reported(status)
}

// failed marks an error as the request's failure rather than as bad usage.
type failed struct{ error }

func (f failed) Unwrap() error { return f.error }

func exitStatus(err error) int {
	if err == nil {
		return exitDone
	}
	if r, ok := errors.AsType[reported](err); ok {
		return int(r)
	}
	if _, ok := errors.AsType[failed](err); ok {
		return exitRefused
	}
	if e, ok := errors.AsType[*cluster.Error](err); ok && e.Kind != cluster.Unavailable {
		return exitRefused
	}
	return exitUnusable
}

// refusal gives any error a kind, for JSON.
func refusal(err error) *cluster.Error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[failed](err); ok {
		return cluster.AsError(err, "Failed")
	}
	return cluster.AsError(err, cluster.IllegalArgument)
}
