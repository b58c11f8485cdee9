package jvm

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"

	"stormtui/engine/topology"
)

// Conn is one request to a JVM, and all that follows from it. One goroutine may read while another writes.
type Conn struct {
	socket net.Conn
	in     *bufio.Reader
	jvm    *JVM
}

// Dial sends a request. Host.java lists the values of op.
func (j *JVM) Dial(op string, request topology.Map) (*Conn, error) {
	socket, err := net.Dial("tcp", j.address)
	if err != nil {
		return nil, j.Explain(err)
	}
	c := &Conn{socket: socket, in: bufio.NewReaderSize(socket, 32<<10), jvm: j}
	w := c.Writer()
	w.Bytes = []byte(j.token)
	w.Begin(Reply).Values(topology.Object(request.With("op", topology.String(op)))).End()
	if err := c.Write(w.Bytes); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Call sends a request, and returns its answer.
func (j *JVM) Call(ctx context.Context, op string, request topology.Map) (topology.Value, error) {
	c, err := j.Dial(op, request)
	if err != nil {
		return topology.Value{}, err
	}
	defer c.Close()
	return c.Await(ctx)
}

// Writer returns an empty Writer of frames for c.
func (c *Conn) Writer() Writer { return Writer{jvm: c.jvm} }

// Write sends whole frames.
func (c *Conn) Write(frames []byte) error {
	if _, err := c.socket.Write(frames); err != nil {
		return c.jvm.Explain(err)
	}
	return nil
}

// Await returns the next frame's value, or what the JVM says has failed. If ctx ends first, c is closed.
func (c *Conn) Await(ctx context.Context) (topology.Value, error) {
	defer context.AfterFunc(ctx, c.Close)()
	frames, err := c.read(nil, 1)
	switch {
	case err != nil && ctx.Err() != nil:
		return topology.Value{}, context.Cause(ctx)
	case err != nil:
		return topology.Value{}, c.jvm.Explain(err)
	case frames[0].Type == Failed:
		return topology.Value{}, errors.New(frames[0].Value().String())
	}
	return frames[0].Value(), nil
}

// Read waits for a frame, and appends it and those that came with it to frames.
// Give its error to JVM.Explain, unless the end was expected.
func (c *Conn) Read(frames []Frame) ([]Frame, error) { return c.read(frames, c.in.Size()) }

func (c *Conn) read(frames []Frame, most int) ([]Frame, error) {
	header, err := c.in.Peek(4)
	if err != nil {
		return frames, err
	}
	size := 4 + int(binary.BigEndian.Uint32(header))
	arrived, _ := c.in.Peek(c.in.Buffered()) // what is buffered is there
	for ; most > 1 && size+4 <= len(arrived); most-- {
		next := size + 4 + int(binary.BigEndian.Uint32(arrived[size:]))
		if next > len(arrived) {
			break
		}
		size = next
	}
	batch := Frame{rest: make([]byte, size)}
	if _, err := io.ReadFull(c.in, batch.rest); err != nil {
		return frames, err
	}
	for batch.More() {
		content := batch.take(batch.Int())
		frames = append(frames, Frame{Type: Type(content[0]), rest: content[1:], jvm: c.jvm})
	}
	return frames, nil
}

// Close ends the request.
func (c *Conn) Close() { _ = c.socket.Close() } // it may be closed already
