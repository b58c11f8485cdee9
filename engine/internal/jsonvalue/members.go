package jsonvalue

import (
	"strings"

	"stormtui/engine/topology"
)

// Open starts to read the object in text one member at a time, with no map made
// for it. Follow each call of Key with one of Value or Skip.
func (p *Parser) Open(text string) error {
	p.reset(text)
	p.members = 0
	if !p.take('{') {
		return p.expected("an object")
	}
	return nil
}

// Key returns the next key, or reports the end of the object and of the text.
// likely is a key that needs no escapes, or "". It is found faster than others are.
func (p *Parser) Key(likely string) (key string, more bool, err error) {
	if p.take('}') {
		return "", false, p.end()
	}
	if p.members > 0 && !p.take(',') {
		return "", false, p.expected("a comma or }")
	}
	p.members++
	p.peek()
	rest, n := p.text[p.at:], len(likely)
	if len(rest) > n+2 && rest[0] == '"' && rest[n+1] == '"' && rest[n+2] == ':' && rest[1:n+1] == likely {
		p.at += n + 3
		return likely, true, nil
	}
	key, err = p.key()
	return key, err == nil, err
}

// IsPlain reports whether JSON writes key as it is, so that it may be given to Key.
func IsPlain(key string) bool { return plainLength(key) == len(key) }

// Value returns the value of the last key.
func (p *Parser) Value() (topology.Value, error) { return p.value(1) }

// Skip passes the value of the last key, without checking it.
func (p *Parser) Skip() {
	text, at := p.text, p.at
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = closingQuote(text, at+1)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				p.at = at
				return
			}
		case ',':
			if depth == 0 {
				p.at = at
				return
			}
		}
	}
	p.at = len(text)
}

// closingQuote returns the place of the first quote, from at, that is not escaped.
func closingQuote(text string, at int) int {
	for {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return len(text)
		}
		at += i
		slashes := 0
		for text[at-slashes-1] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at
		}
		at++
	}
}
