package kinds

import (
	"errors"
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// plan chooses how a task of a file spout reads its path.
func (f *fileSettings) plan(ctx component.Context) supply {
	share := rows.Share{Index: ctx.TaskIndex(), Of: len(ctx.Tasks(ctx.Component().ID))}
	part := supply{fields: f.Columns, readers: share.Of}
	path := ctx.Path(f.path)
	paths, err := rows.Match(path)
	switch piped := f.path == standardStream || len(paths) == 1 && !rows.IsRegular(path) && paths[0] == path; {
	case piped:
		// A pipe can be read only once, so its first task reads it all.
		part.readers, part.open = 1, func() (source, error) { return f.openPipe(ctx, path), nil }
	case f.follow:
		part.open = func() (source, error) { return liveSource{rows.Follow(path, f.Options, share)}, nil }
	default:
		part.open = func() (source, error) {
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", f.path, err)
			}
			return fileSource{&rows.Files{Paths: paths, Options: f.Options, Share: share, Passes: f.passes}}, nil
		}
	}
	return part
}

func (f *fileSettings) openPipe(ctx component.Context, path string) source {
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

func (f fileSource) next(_ *spout, dst []topology.Value) error { return f.Next(dst) }

type liveSource struct{ *rows.Live }

func (l liveSource) next(s *spout, dst []topology.Value) error { return l.Next(dst, &s.wake) }

// awaitedSource holds virtual time still until its pipe has a row, so that the
// result does not depend on how fast the pipe is filled.
type awaitedSource struct{ *rows.Live }

func (a awaitedSource) next(s *spout, dst []topology.Value) error {
	err := a.Await(dst)
	if errors.Is(err, rows.ErrWait) {
		s.wake()
	}
	return err
}
