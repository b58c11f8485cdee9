package cluster

import (
	"errors"
	"fmt"
)

// ErrorKind is the class of a refusal, by Storm's name for it.
type ErrorKind string

// The kinds of refusal.
const (
	IllegalArgument  ErrorKind = "IllegalArgument"
	InvalidTopology  ErrorKind = "InvalidTopology"
	InvalidParameter ErrorKind = "InvalidParameter"
	AlreadyAlive     ErrorKind = "AlreadyAlive"
	NotAlive         ErrorKind = "NotAlive"
	TopologyAssign   ErrorKind = "TopologyAssign"
	Unavailable      ErrorKind = "Unavailable"
	// Authorization refuses what this user may not do.
	Authorization ErrorKind = "Authorization"
	// Cancelled ends a submission that its user gave up.
	Cancelled ErrorKind = "Cancelled"
)

// Error is a refusal by a cluster, or the failure to reach one.
type Error struct {
	Kind    ErrorKind `json:"kind"`
	Message string    `json:"message"`
}

func (e *Error) Error() string { return string(e.Kind) + ": " + e.Message }

// Errorf returns an Error of that kind.
func Errorf(kind ErrorKind, format string, args ...any) *Error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

// AsError returns the Error in err, or makes one of the given kind.
func AsError(err error, otherwise ErrorKind) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{otherwise, err.Error()}
}
