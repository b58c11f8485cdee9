package file

import (
	"errors"
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// plan chooses how a task of a file spout reads its path.
func (f *fileSettings) plan(ctx component.Context) kit.Supply {
	share := rows.Share{Index: ctx.TaskIndex(), Of: len(ctx.Tasks(ctx.Component().ID))}
	part := kit.Supply{Fields: f.Columns, Readers: share.Of}
	path := ctx.Path(f.path)
	paths, err := rows.Match(path)
	switch piped := f.path == standardStream || len(paths) == 1 && !rows.IsRegular(path) && paths[0] == path; {
	case piped:
		// A pipe can be read only once, so its first task reads it all.
		part.Readers, part.Open = 1, func() (kit.Source, error) { return f.openPipe(ctx, path), nil }
	case f.follow:
		part.Open = func() (kit.Source, error) { return liveSource{rows.Follow(path, f.Options, share)}, nil }
	default:
		part.Open = func() (kit.Source, error) {
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", f.path, err)
			}
			return fileSource{&rows.Files{Paths: paths, Options: f.Options, Share: share, Passes: f.passes}}, nil
		}
	}
	return part
}

func (f *fileSettings) openPipe(ctx component.Context, path string) kit.Source {
	var pipe *rows.Live
	switch stdin := ctx.Stdin(); {
	case ctx.TaskIndex() > 0 || f.path == standardStream && stdin == nil:
		return fileSource{&rows.Files{}}
	case f.path == standardStream:
		pipe = rows.Stream("stdin", stdin, f.Options)
	default:
		pipe = rows.Pipe(path, f.Options)
	}
	if ctx.Virtual() {
		return awaitedSource{pipe}
	}
	return liveSource{pipe}
}

type fileSource struct{ *rows.Files }

func (f fileSource) Next(_ *kit.Spout, dst []topology.Value) error { return f.Files.Next(dst) }

type liveSource struct{ *rows.Live }

func (l liveSource) Next(s *kit.Spout, dst []topology.Value) error { return l.Live.Next(dst, &s.Wake) }

// awaitedSource holds virtual time still until its pipe has a row, so that the
// result does not depend on how fast the pipe is filled.
type awaitedSource struct{ *rows.Live }

func (a awaitedSource) Next(s *kit.Spout, dst []topology.Value) error {
	err := a.Await(dst)
	if errors.Is(err, rows.ErrWait) {
		s.Wake()
	}
	return err
}
