// Package sasl logs in to a Nimbus by Thrift's SASL handshake.
//
// Each message is a status byte, a 4-byte length and a payload. The client sends
// start with the mechanism's name, then its first response, even an empty one. It
// answers each challenge until the server says complete or refused. Only
// authentication is negotiated, so the connection then carries plain frames.
package sasl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Mechanism is the client's side of one handshake.
type Mechanism interface {
	// Name is the mechanism's on the wire.
	Name() string
	// Respond is called first with nil, and then with each challenge.
	Respond(ctx context.Context, challenge []byte) ([]byte, error)
	// Verify is given the payload of the server's last message.
	Verify(outcome []byte) error
}

// The statuses of a message. 3 and 4 are refusals.
const (
	start   = 1
	proceed = 2

	complete = 5
)

// The bounds on a handshake.
const (
	maxPayload = 1 << 20
	maxRounds  = 8
)

// Refusal is the server's no, in its own words.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// ErrNotSpoken is wrapped when the peer does not answer in SASL.
var ErrNotSpoken = errors.New("no SASL answer")

// Negotiate runs the handshake.
func Negotiate(ctx context.Context, conn io.ReadWriter, m Mechanism) error {
	response, err := m.Respond(ctx, nil)
	if err != nil {
		return err
	}
	out := frame(frame(nil, start, []byte(m.Name())), proceed, response)
	for range maxRounds {
		if _, err := conn.Write(out); err != nil {
			return fmt.Errorf("%w: %w", ErrNotSpoken, err)
		}
		status, payload, err := receive(conn)
		switch {
		case err != nil:
			return fmt.Errorf("%w: %w", ErrNotSpoken, err)
		case status == complete:
			return m.Verify(payload)
		case status != proceed:
			return &Refusal{strings.TrimSpace(string(payload[:min(len(payload), 500)]))}
		}
		response, err = m.Respond(ctx, payload)
		if err != nil {
			return err
		}
		out = frame(nil, proceed, response)
	}
	return fmt.Errorf("%w: it goes on after %d challenges", ErrNotSpoken, maxRounds)
}

func frame(to []byte, status byte, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(to, status), uint32(len(payload))), payload...)
}

func receive(conn io.Reader) (status byte, payload []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if head[0] < proceed || head[0] > complete || size > maxPayload {
		return 0, nil, fmt.Errorf("it answered %q", head)
	}
	payload = make([]byte, size)
	_, err = io.ReadFull(conn, payload)
	return head[0], payload, err
}

// Plain sends a name and a password in the clear. Storm's own plugin takes any password.
type Plain struct{ User, Password string }

// Name implements Mechanism.
func (Plain) Name() string { return "PLAIN" }

// Respond implements Mechanism.
func (p Plain) Respond(_ context.Context, challenge []byte) ([]byte, error) {
	if challenge != nil {
		return nil, errors.New("the server sent a challenge, and PLAIN has none")
	}
	return []byte("\x00" + p.User + "\x00" + p.Password), nil
}

// Verify implements Mechanism.
func (Plain) Verify([]byte) error { return nil }
