//go:build !race

package main

import (
	"io"
	"testing"

	"stormtui/internal/peertest"
)

func TestPlacementHasTheShapeOfJStorms(t *testing.T) {
	java, err := jstormScheduler()
	peertest.Check(t, err)
	binary, err := peertest.Binary()
	peertest.Check(t, err)
	s, p := &session{binary: binary, dir: t.TempDir(), notes: io.Discard}, placement{tasks: 600, workers: 40}
	_, theirs, err := s.placeJStorm(t.Context(), java, p)
	if err != nil {
		t.Fatal(err)
	}
	_, ours, err := s.placeOurs(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	if len(ours) != p.workers+1 || shapeOf(ours) != shapeOf(theirs) {
		t.Errorf("ours   %s\nJStorm %s", shapeOf(ours), shapeOf(theirs))
	}
	ours[0].components, ours[1].components = append(ours[0].components, ours[1].components[0]), ours[1].components[1:]
	if shapeOf(ours) == shapeOf(theirs) {
		t.Error("a task on the wrong worker went unnoticed")
	}
}
