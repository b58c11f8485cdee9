package app

import (
	"path/filepath"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/internal/format/flux"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

// Open reads a topology file, a Flux file or example:NAME. It fails only when
// there is no text to be had; mistakes in the text are the document's Problems.
func (e *Engine) Open(path string) (document.Document, error) {
	var text []byte
	var err error
	if name, ok := strings.CutPrefix(path, ExamplePrefix); ok {
		text, err = exampleText(name)
	} else {
		text, err = textio.ReadFile(path, limits.FileBytes)
	}
	if err != nil {
		return nil, err
	}
	return e.Parse(path, text), nil
}

// Parse reads text as the content of file, in whichever format it is.
func (e *Engine) Parse(file string, text []byte) document.Document {
	if flux.Is(text) {
		return flux.Parse(file, text, flux.Options(e.settings.Flux))
	}
	return topofile.Parse(file, text)
}

// Dir returns the absolute folder that the document's relative paths start from.
func (e *Engine) Dir(doc document.Document) string {
	if name, ok := strings.CutPrefix(doc.File(), ExamplePrefix); ok {
		return e.examples.dir(name)
	}
	return absolute(filepath.Dir(doc.File()))
}

func absolute(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}
