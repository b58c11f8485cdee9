package topofile

import (
	"errors"
	"fmt"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/internal/format/yamltree"
	"stormtui/engine/topology"
)

// ReadError is the first problem of a conf file.
type ReadError struct{ document.Problem }

func (e *ReadError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d:%d: %s. %s", e.File, e.Line, e.Column, e.Message, e.Hint), ". ")
}

// ParseConf reads a conf file as Storm reads storm.yaml: of two equal keys the
// last counts. Its error is a *ReadError.
func ParseConf(file string, text []byte) (topology.Map, error) {
	tree := yamltree.Parse(file, text, yamltree.Options{JSON: formatOf(file, text) == document.JSON})
	r := yamltree.NewReader(tree, topology.Warning)
	conf := r.Map(tree.Root(), yamltree.Java)
	for _, p := range r.Problems() {
		if p.Code != yamltree.CodeDuplicateKey {
			return nil, &ReadError{p}
		}
	}
	return conf, nil
}

// ParseValue reads a value as typed on one line. It is YAML where it starts with
// a bracket or a quote, or is a number, a boolean or null; anything else is the
// text itself, so "a: b" and "*.log" need no quotes.
func ParseValue(text string) (topology.Value, error) {
	text = strings.TrimSpace(text)
	if text == "" || !strings.ContainsAny(text[:1], `[{"'`) {
		return yamltree.Word(text), nil
	}
	tree := yamltree.Parse("", []byte(text), yamltree.Options{})
	r := yamltree.NewReader(tree, topology.Error)
	if tree.Root().Kind() == yamltree.Map {
		r.Map(tree.Root(), yamltree.Core)
	}
	if problems := r.Problems(); len(problems) > 0 {
		return topology.Value{}, errors.New(problems[0].Message)
	}
	return tree.Root().Value(yamltree.Core), nil
}

// FormatValue returns v as ParseValue reads it.
func FormatValue(v topology.Value) string { return yamltree.Format(v) }
