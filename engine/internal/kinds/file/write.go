package file

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// flushBytes is how much a write task gathers at most before it flushes.
const flushBytes = 64 << 10

// Write describes the write bolt.
func Write() component.Kind {
	return component.Kind{
		Name: "write", Role: topology.Bolt, Help: "writes tuples to a file or standard output", Emits: "none",
		Takes: kit.BoltSettings(
			component.Setting{Name: "path", Type: component.Path, Required: true, Help: "a file, or - for standard output; .gz is packed", Example: "counts.jsonl"},
			component.Setting{Name: "format", Type: component.Choice, Choices: []string{"jsonl", "csv", "tsv", "lines"}, Help: "by the extension if absent, or else jsonl", Example: "csv"},
			component.Setting{Name: "append", Type: component.Boolean, Default: topology.Bool(false), Help: "keeps what the file holds; otherwise it is emptied once per submission"},
		),
		Touches: component.Files, Plan: readWrite,
	}
}

func readWrite(r *component.Reader) component.Plan {
	w := writeBolt{Bolt: kit.ReadBolt(r), path: r.Text("path"), keep: r.Bool("append")}
	format := r.Choice("format", map[string]string{"json": "jsonl", "ndjson": "jsonl", "text": "lines", "txt": "lines"})
	if format == "" {
		format = filepath.Ext(strings.TrimSuffix(strings.ToLower(w.path), ".gz"))
	}
	switch strings.TrimPrefix(format, ".") {
	case "csv":
		w.encoder = rows.Encoder{Format: rows.CSV, Delimiter: ','}
	case "tsv":
		w.encoder = rows.Encoder{Format: rows.CSV, Delimiter: '\t'}
	case "lines":
		w.encoder = rows.Encoder{Format: rows.Lines}
	default:
		w.encoder = rows.Encoder{Format: rows.JSONL}
	}
	b := component.Plan{Effect: component.Effect{Setting: "path", Path: w.path, Stdout: w.path == standardStream}, NewBolt: func() component.Bolt { return &w }}
	b.Keeps = component.KeepsOutput
	b.Storm.Warning = fmt.Sprintf("%s writes %s on each supervisor that runs one of its tasks", r.Subject(), w.path)
	if !path.IsAbs(w.path) {
		b.Storm.Refusal = fmt.Sprintf("%s writes to %q, but a worker has no stdout, and its folder is deleted with the topology; "+
			"give an absolute path on the workers' machines", r.Subject(), w.path)
	}
	if !b.Effect.Stdout && w.path != "" {
		b.Effect.Path = absolute(r.Dir, w.path)
		b.Effect.Writes = b.Effect.Path
	}
	if b.Effect.Writes != "" && r.Reporting && !r.Running {
		if info, err := os.Stat(b.Effect.Writes); err == nil && info.IsDir() {
			r.Refuse("path", nil, "%s is a folder", w.path)
		}
	}
	return b
}

type writeBolt struct {
	kit.Bolt
	path    string
	keep    bool
	encoder rows.Encoder

	columns kit.Picker
	output  *rows.Output
	buffer  []byte
	// unacked are the tuples in buffer.
	unacked []*component.Tuple
	posted  bool
}

func (w *writeBolt) Prepare(ctx component.Context, out *component.Collector) error {
	w.Ctx, w.Out = ctx, out
	var header []byte
	if w.encoder.Format == rows.CSV {
		for _, in := range kit.InputsOf(ctx) {
			w.columns.Names = kit.Union(w.columns.Names, in.StreamFields)
		}
		header = w.encoder.Header(w.columns.Names)
	}
	path := w.path
	if path != standardStream {
		path = ctx.Path(path)
	}
	shared, err := ctx.Shared("write "+path, func(fresh bool) (io.Closer, error) { return w.open(path, fresh) })
	if err == nil {
		w.output = shared.(*rows.Output)
		w.encoder.Shown = w.output.Shown()
		err = w.output.Begin(header)
	}
	return w.lost(err)
}

func (w *writeBolt) open(path string, fresh bool) (*rows.Output, error) {
	if w.path == standardStream {
		return rows.NewOutput(w.Ctx.Stdout()), nil
	}
	if !filepath.IsAbs(w.path) {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
	}
	return rows.Create(path, fresh && !w.keep)
}

func (w *writeBolt) lost(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", component.ErrOutput, err)
}

func (w *writeBolt) Execute(t *component.Tuple) error {
	if !w.Begin(t) {
		return nil
	}
	values := t.Values
	if w.encoder.Format == rows.CSV {
		values = w.columns.Pick(t)
	}
	w.buffer = w.encoder.Append(w.buffer, t.Source.Fields, values)
	w.unacked = append(w.unacked, w.Out.Keep(t))
	if len(w.buffer) >= flushBytes {
		return w.Flush()
	}
	if !w.posted {
		w.posted = true
		w.Ctx.Post(w.flushPosted)
	}
	return nil
}

// flushPosted runs after the tuples that arrived together, so they share one write.
func (w *writeBolt) flushPosted() {
	w.posted = false
	if err := w.Flush(); err != nil {
		w.Ctx.Abort(err)
	}
}

func (w *writeBolt) Flush() error {
	if err := w.write(); err != nil {
		return err
	}
	for _, t := range w.unacked {
		w.Out.Ack(t)
	}
	clear(w.unacked)
	w.unacked = w.unacked[:0]
	return nil
}

func (w *writeBolt) write() error {
	if len(w.buffer) == 0 {
		return nil
	}
	err := w.output.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return w.lost(err)
}

func (w *writeBolt) Cleanup() error { return w.write() }
