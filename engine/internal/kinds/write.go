package kinds

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// flushBytes is how much a write task gathers at most before it flushes.
const flushBytes = 64 << 10

func writeKind() *kind {
	return &kind{read: readWrite, Kind: catalog.Kind{
		Name: "write", Role: topology.Bolt, Help: "writes tuples to a file or standard output", Outputs: "none",
		Settings: boltSettings(
			catalog.Setting{Name: "path", Type: catalog.Path, Required: true, Help: "a file, or - for standard output; .gz is packed", Example: "counts.jsonl"},
			catalog.Setting{Name: "format", Type: catalog.Choice, Choices: []string{"jsonl", "csv", "tsv", "lines"}, Help: "by the extension if absent, or else jsonl", Example: "csv"},
			catalog.Setting{Name: "append", Type: catalog.Boolean, Default: topology.Bool(false), Help: "keeps what the file holds; otherwise it is emptied once per submission"},
		),
	}}
}

func readWrite(r *reader) blueprint {
	w := writeBolt{bolt: readBolt(r), path: r.text("path"), keep: r.boolean("append")}
	format := r.choice("format", map[string]string{"json": "jsonl", "ndjson": "jsonl", "text": "lines", "txt": "lines"})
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
	b := blueprint{effect: Effect{Path: w.path, Stdout: w.path == standardStream}, bolt: func() component.Bolt { return &w }}
	if !b.effect.Stdout && w.path != "" {
		b.effect.Path = absolute(r.dir, w.path)
		b.effect.Writes = b.effect.Path
	}
	if b.effect.Writes != "" && r.reporting && !r.running {
		if info, err := os.Stat(b.effect.Writes); err == nil && info.IsDir() {
			r.refuse("path", nil, "%s is a folder", w.path)
		}
	}
	return b
}

type writeBolt struct {
	bolt
	path    string
	keep    bool
	encoder rows.Encoder

	columns picker
	output  *rows.Output
	buffer  []byte
	// unacked are the tuples in buffer.
	unacked []*component.Tuple
	posted  bool
}

func (w *writeBolt) Prepare(ctx component.Context, out *component.Collector) error {
	w.ctx, w.out = ctx, out
	var header []byte
	if w.encoder.Format == rows.CSV {
		for _, in := range inputsOf(ctx) {
			w.columns.names = union(w.columns.names, in.fields)
		}
		header = w.encoder.Header(w.columns.names)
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
		return rows.NewOutput(w.ctx.Stdout()), nil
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
	if !w.begin(t) {
		return nil
	}
	values := t.Values
	if w.encoder.Format == rows.CSV {
		values = w.columns.pick(t)
	}
	w.buffer = w.encoder.Append(w.buffer, t.Source.Fields, values)
	w.unacked = append(w.unacked, w.out.Keep(t))
	if len(w.buffer) >= flushBytes {
		return w.Flush()
	}
	if !w.posted {
		w.posted = true
		w.ctx.Post(w.flushPosted)
	}
	return nil
}

// flushPosted runs after the tuples that arrived together, so they share one write.
func (w *writeBolt) flushPosted() {
	w.posted = false
	if err := w.Flush(); err != nil {
		w.ctx.Abort(err)
	}
}

func (w *writeBolt) Flush() error {
	if err := w.write(); err != nil {
		return err
	}
	for _, t := range w.unacked {
		w.out.Ack(t)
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
