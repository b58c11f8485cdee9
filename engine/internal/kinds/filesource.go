package kinds

import (
	"fmt"
	"strings"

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
	switch stdin := hostOf(ctx).Stdin(); {
	case ctx.TaskIndex() > 0:
		return fileSource{&rows.Files{}}
	case f.path != standardStream:
		return liveSource{rows.Pipe(path, f.Options)}
	case stdin == nil:
		ctx.Log().Warn("there is no standard input here; use stormtui run to read it")
		return liveSource{rows.Stream("stdin", strings.NewReader(""), f.Options)}
	default:
		return liveSource{rows.Stream("stdin", stdin, f.Options)}
	}
}

type fileSource struct{ *rows.Files }

func (f fileSource) next(_ *spout, dst []topology.Value) error { return f.Next(dst) }

type liveSource struct{ *rows.Live }

func (l liveSource) next(s *spout, dst []topology.Value) error { return l.Next(dst, &s.wake) }
