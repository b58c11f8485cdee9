// Package child runs one task of a built-in or registered kind as the multilang
// child of a Storm worker.
package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"stormtui/engine/component"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/multilang"
	"stormtui/engine/topology"
)

// ManifestFile is where a jar's resources hold the topology that children run.
const ManifestFile = ".stormtui/topology.json"

const manifestFormat = 1

type manifest struct {
	Format   int                `json:"format"`
	Topology *topology.Topology `json:"topology"`
}

// Manifest returns the content of ManifestFile for a resolved topology.
func Manifest(t *topology.Topology) ([]byte, error) { return json.Marshal(manifest{manifestFormat, t}) }

func readManifest(dir string) (*topology.Topology, error) {
	text, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	if err != nil {
		return nil, fmt.Errorf("this command is for Storm's workers, which start it in a submitted topology's resources: %w", err)
	}
	var m manifest
	err = json.Unmarshal(text, &m)
	switch {
	case m.Format > manifestFormat:
		return nil, fmt.Errorf("the topology has format %d and this worker binary reads up to %d; ship a newer one", m.Format, manifestFormat)
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", ManifestFile, err)
	case m.Topology == nil:
		return nil, fmt.Errorf("%s holds no topology", ManifestFile)
	}
	return m.Topology, nil
}

// Kinds makes the code of a component.
type Kinds interface {
	Plan(*topology.Component, topology.Role) component.Plan
	NewSpout(*topology.Component) (component.Spout, error)
	NewBolt(*topology.Component) (component.Bolt, error)
}

// role is the half of the protocol that differs between spouts and bolts.
type role interface {
	// handle deals with one frame from the worker.
	handle(*multilang.Message) error
	close() error
}

// Serve speaks multilang on in and out until in or ctx ends. dir holds the
// topology's resources. An error is also sent to the worker, which then dies.
func Serve(ctx context.Context, kinds Kinds, dir string, in io.Reader, out io.Writer) error {
	graph, err := readManifest(dir)
	if err != nil {
		return err
	}
	frames := multilang.NewReader(in)
	var hello multilang.Message
	if err := frames.Read(&hello); err != nil {
		return fmt.Errorf("read the handshake: %w", err)
	}
	t, err := newTask(graph, dir, &hello, out)
	if err != nil {
		return err
	}
	var r role = &spout{task: t, kinds: kinds}
	if t.isBolt {
		r = newBolt(t, kinds)
	}
	if err := t.introduce(hello.PIDDir); err != nil {
		return err
	}
	guard.Go(func() { t.end(t.read(frames, r)) })
	return t.finish(r, t.await(ctx))
}

// introduce answers the handshake.
func (t *task) introduce(pidDir string) error {
	pid := os.Getpid()
	if err := os.WriteFile(filepath.Join(pidDir, strconv.Itoa(pid)), nil, 0o644); err != nil {
		return fmt.Errorf("leave a pid file: %w", err)
	}
	t.buffer = multilang.AppendValue(t.buffer, topology.Object(topology.Map{{Key: "pid", Value: topology.Int(int64(pid))}}))
	t.flush()
	return t.failure
}

func (t *task) read(frames *multilang.Reader, r role) error {
	if b, ok := r.(*bolt); ok {
		if err := t.turn(b.prepare, true); err != nil {
			return err
		}
	}
	var m multilang.Message
	handle := func() error { return r.handle(&m) }
	for {
		if err := frames.Read(&m); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := t.turn(handle, !frames.Ready()); err != nil {
			return err
		}
	}
}

// await runs a bolt's timers and posted functions until the task ends. A spout
// may speak only when asked, so its own run then.
func (t *task) await(ctx context.Context) error {
	wake := t.wake
	if !t.isBolt {
		wake = nil
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-t.ended:
			return err
		case <-wake:
			if err := t.turn(func() error { t.runPosted(); return nil }, true); err != nil {
				return err
			}
		}
	}
}

// finish closes the component, and tells the worker of an error.
func (t *task) finish(r role, cause error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finished = true
	t.resume.Broadcast()
	err := errors.Join(cause, protect(r.close))
	for _, c := range t.shared {
		err = errors.Join(err, c.Close())
	}
	if err != nil {
		err = fmt.Errorf("%s, task %d: %w", t.component.ID, t.id, err)
		t.buffer = multilang.AppendError(t.buffer, err.Error())
	}
	t.flush()
	return err
}
