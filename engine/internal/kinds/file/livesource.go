package file

import (
	"errors"
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// piped is for standard input or a named pipe, which can be read only once.
func (f *fileSettings) piped(ctx component.Context, path string) kit.Supply {
	if !ctx.SharesProcess() && ctx.TaskIndex() > 0 || f.isStdin() && ctx.Stdin() == nil {
		return kit.InSequence(f.Columns)
	}
	parts := []component.PartSpec{{Name: "pipe", Once: true}}
	return kit.Supply{Fields: f.Columns, Parts: parts, Open: func() (kit.Source, error) {
		if f.isStdin() {
			return &pipeSource{rows.Stream("stdin", ctx.Stdin(), f.Options), &parts[0]}, nil
		}
		return &pipeSource{rows.Pipe(path, f.Options), &parts[0]}, nil
	}}
}

type pipeSource struct {
	*rows.Live
	part *component.PartSpec
}

func (p *pipeSource) Next(s *kit.Spout, dst []topology.Value) error {
	s.Enter(p.part)
	if !s.Ctx.Virtual() {
		return p.Live.Next(dst, &s.Wake)
	}
	// Virtual time stands still until the pipe has a row, so that the result does not depend on how fast it is filled.
	err := p.Await(dst)
	if errors.Is(err, rows.ErrWait) {
		s.Wake()
	}
	return err
}

// startPart has no rows. It holds event time back until each file that is there at the start has a part of its own.
var startPart = component.PartSpec{Name: "start"}

func (f *fileSettings) followed(patterns []string) kit.Supply {
	return kit.Supply{Fields: f.Columns, Parts: []component.PartSpec{startPart}, Open: func() (kit.Source, error) {
		return &followSource{Live: rows.Follow(patterns, f.Options), files: map[*rows.Followed]*followedPart{}, inUse: map[string]bool{}}, nil
	}}
}

// followSource makes a part of each followed file. Files are always read from
// their start, and the rows that an earlier host has emitted are passed over.
type followSource struct {
	*rows.Live
	files map[*rows.Followed]*followedPart
	inUse map[string]bool
}

type followedPart struct {
	spec component.PartSpec
	read int64
}

func (f *followSource) Next(s *kit.Spout, dst []topology.Value) error {
	for {
		err := f.Live.Next(dst, &s.Wake)
		switch {
		case err == nil, errors.As(err, new(*rows.BadRow)):
			file := f.partOf(s, f.From())
			file.read++
			if file.read > s.Enter(&file.spec).Position() {
				return err
			}
		case errors.Is(err, rows.ErrStarted):
			s.Part(&startPart).Idle()
		case errors.Is(err, rows.ErrCaughtUp):
			s.Part(&f.partOf(s, f.From()).spec).Idle()
		case errors.Is(err, rows.ErrGone):
			s.Part(&f.partOf(s, f.From()).spec).End()
			delete(f.files, f.From())
		default:
			return err
		}
	}
}

// partOf numbers files that have one name, as a file does that was emptied and starts with the same row again.
func (f *followSource) partOf(s *kit.Spout, from *rows.Followed) *followedPart {
	for life := 1; f.files[from] == nil; life++ {
		file := &followedPart{spec: component.PartSpec{Name: fmt.Sprint(from.Name, " ", life)}}
		if !f.inUse[file.spec.Name] && (from.Packed || !s.Part(&file.spec).Ended()) {
			f.files[from] = file
			f.inUse[file.spec.Name] = true
		}
	}
	return f.files[from]
}
