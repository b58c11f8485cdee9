// Package jsonvalue reads JSON into values quickly enough for the tuple path:
// strings without escapes share the memory of the text.
package jsonvalue

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// Parser keeps its scratch space between texts. The zero Parser is ready.
type Parser struct {
	text    string
	at      int
	items   []topology.Value
	entries topology.Map
}

// Parse reads the one value in text. Of a repeated key, the last wins.
func (p *Parser) Parse(text string) (topology.Value, error) {
	p.text, p.at, p.items, p.entries = text, 0, p.items[:0], p.entries[:0]
	v, err := p.value(0)
	if err == nil {
		if p.peek(); p.at < len(text) {
			return topology.Value{}, p.expected("the end")
		}
	}
	return v, err
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *Parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if b := p.text[p.at]; b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

func (p *Parser) take(b byte) bool {
	if p.peek() != b {
		return false
	}
	p.at++
	return true
}

func (p *Parser) word(w string) bool {
	if !strings.HasPrefix(p.text[p.at:], w) {
		return false
	}
	p.at += len(w)
	return true
}

func (p *Parser) expected(what string) error {
	if p.at >= len(p.text) {
		return fmt.Errorf("the JSON ends where %s should be", what)
	}
	return fmt.Errorf("the JSON has %.12q at column %d, where %s should be", p.text[p.at:], p.at+1, what)
}

func (p *Parser) value(depth int) (topology.Value, error) {
	switch b := p.peek(); {
	case depth > limits.Nesting:
		return topology.Value{}, fmt.Errorf("the JSON is nested more than %d deep", limits.Nesting)
	case b == '"':
		s, err := p.quoted()
		return topology.String(s), err
	case b == '-' || b >= '0' && b <= '9':
		return p.number()
	case p.take('{'):
		return p.object(depth + 1)
	case p.take('['):
		return p.list(depth + 1)
	case p.word("true"):
		return topology.Bool(true), nil
	case p.word("false"):
		return topology.Bool(false), nil
	case p.word("null"):
		return topology.Value{}, nil
	}
	return topology.Value{}, p.expected("a value")
}

func (p *Parser) quoted() (string, error) {
	start, escaped := p.at, false
	for p.at++; p.at < len(p.text); p.at++ {
		switch b := p.text[p.at]; {
		case b == '\\':
			escaped = true
			p.at++
		case b < ' ':
			return "", p.expected("a closing quote")
		case b == '"':
			p.at++
			if !escaped {
				return p.text[start+1 : p.at-1], nil
			}
			return p.unescape(start)
		}
	}
	return "", p.expected("a closing quote")
}

func (p *Parser) unescape(start int) (string, error) {
	var s string
	if err := json.Unmarshal([]byte(p.text[start:p.at]), &s); err != nil {
		return "", fmt.Errorf("the JSON string at column %d: %w", start+1, err)
	}
	return s, nil
}

func (p *Parser) digits() bool {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at > start
}

func (p *Parser) number() (topology.Value, error) {
	start := p.at
	p.word("-")
	ok := p.word("0") || p.digits()
	whole := p.at
	if ok && p.word(".") {
		ok = p.digits()
	}
	if ok && (p.word("e") || p.word("E")) {
		_ = p.word("+") || p.word("-")
		ok = p.digits()
	}
	if !ok {
		return topology.Value{}, p.expected("a digit")
	}
	if whole == p.at {
		if whole-start > limits.Digits {
			return topology.Value{}, fmt.Errorf("the JSON integer at column %d has more than %d digits", start+1, limits.Digits)
		}
		n, _ := topology.ParseInt(p.text[start:whole])
		return n, nil
	}
	f, err := strconv.ParseFloat(p.text[start:p.at], 64)
	if err != nil {
		return topology.Value{}, fmt.Errorf("the JSON number at column %d is out of range", start+1)
	}
	return topology.Float(f), nil
}

func (p *Parser) list(depth int) (topology.Value, error) {
	base := len(p.items)
	for !p.take(']') {
		if len(p.items) > base && !p.take(',') {
			return topology.Value{}, p.expected("a comma or ]")
		}
		v, err := p.value(depth)
		if err != nil {
			return v, err
		}
		p.items = append(p.items, v)
	}
	items := slices.Clone(p.items[base:])
	p.items = p.items[:base]
	return topology.List(items...), nil
}

func (p *Parser) object(depth int) (topology.Value, error) {
	base := len(p.entries)
	for !p.take('}') {
		if len(p.entries) > base && !p.take(',') {
			return topology.Value{}, p.expected("a comma or }")
		}
		e, err := p.entry(depth)
		if err != nil {
			return topology.Value{}, err
		}
		p.entries = append(p.entries, e)
	}
	entries := topology.Map(nil).Merge(p.entries[base:])
	p.entries = p.entries[:base]
	return topology.Object(entries), nil
}

func (p *Parser) entry(depth int) (e topology.Entry, err error) {
	if p.peek() != '"' {
		return e, p.expected("a quoted key")
	}
	if e.Key, err = p.quoted(); err != nil {
		return e, err
	}
	if !p.take(':') {
		return e, p.expected("a colon")
	}
	e.Value, err = p.value(depth)
	return e, err
}
