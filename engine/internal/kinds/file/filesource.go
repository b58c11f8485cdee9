package file

import (
	"errors"
	"fmt"
	"io"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// plan chooses how a task of a file spout reads its paths.
func (f *fileSettings) plan(ctx component.Context) kit.Supply {
	share := rows.Share{Index: ctx.TaskIndex(), Of: len(ctx.Tasks(ctx.Component().ID))}
	part := kit.Supply{Fields: f.Columns, Readers: share.Of}
	patterns := make([]string, len(f.paths))
	for i, path := range f.paths {
		patterns[i] = ctx.Path(path)
	}
	paths, err := rows.MatchAll(patterns)
	switch {
	case f.isStdin() || len(patterns) == 1 && len(paths) == 1 && !rows.IsRegular(paths[0]):
		// A pipe can be read only once, so its first task reads it all.
		part.Readers, part.Open = 1, func() (kit.Source, error) { return f.openPipe(ctx, patterns[0]), nil }
	case f.follow:
		part.Open = func() (kit.Source, error) { return liveSource{rows.Follow(patterns, f.Options, share)}, nil }
	default:
		part.Readers = max(1, min(share.Of, len(paths)))
		part.Open = func() (kit.Source, error) {
			var styles rows.Styles
			if err == nil {
				styles, err = f.findStyles(paths)
			}
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", f.name(), err)
			}
			source := &fileSource{settings: f, styles: styles}
			for i := share.Index; i < len(paths); i += share.Of {
				source.paths = append(source.paths, paths[i])
			}
			return source, nil
		}
	}
	return part
}

func (f *fileSettings) openPipe(ctx component.Context, path string) kit.Source {
	var pipe *rows.Live
	switch stdin := ctx.Stdin(); {
	case ctx.TaskIndex() > 0 || f.isStdin() && stdin == nil:
		return &fileSource{}
	case f.isStdin():
		pipe = rows.Stream("stdin", stdin, f.Options)
	default:
		pipe = rows.Pipe(path, f.Options)
	}
	if ctx.Virtual() {
		return awaitedSource{pipe}
	}
	return liveSource{pipe}
}

// fileSource reads a task's files one after another.
type fileSource struct {
	settings *fileSettings
	styles   rows.Styles
	paths    []string
	file     *rows.File
	// opened counts the files opened in all passes.
	opened  int64
	hasRows bool
}

func (s *fileSource) Next(_ *kit.Spout, dst []topology.Value) (err error) {
	for {
		if s.file == nil {
			if err := s.open(); err != nil {
				return err
			}
		}
		switch err := s.file.Next(dst); {
		case err == nil:
			s.hasRows = true
			return nil
		case errors.As(err, new(rows.Notice)):
			if s.opened <= int64(len(s.paths)) {
				return err
			}
		case errors.As(err, new(*rows.BadRow)):
			return err
		case errors.Is(err, io.EOF):
			_ = s.Close() // it was only read
		default:
			return errors.Join(err, s.Close())
		}
	}
}

func (s *fileSource) open() (err error) {
	files := int64(len(s.paths))
	if files == 0 || s.opened/files == s.settings.passes || s.opened >= files && !s.hasRows {
		return io.EOF
	}
	s.file, err = rows.Open(s.paths[s.opened%files], s.settings.Options, s.styles)
	s.opened++
	return err
}

func (s *fileSource) Close() error {
	if s.file == nil {
		return nil
	}
	defer func() { s.file = nil }()
	return s.file.Close()
}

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
