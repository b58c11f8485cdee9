// Package java reads and writes the little of Java's formats that a submission
// needs: the constructors of a class file, and serialized objects.
package java

import (
	"encoding/binary"
	"errors"
	"strings"
)

// Class is what a class file says of itself.
type Class struct {
	// Super is the class that it extends.
	Super string
	// Interfaces are those that it names itself.
	Interfaces []string
	// Configures is set when it has a getComponentConfiguration that may return
	// something, and ConfiguresNothing when it has one that only returns null.
	Configures, ConfiguresNothing bool
	// Concrete is set when it is public and not abstract.
	Concrete bool
	// Constructors holds the parameter types of each public constructor, as Java
	// spells them: "int", "java.lang.Integer", "java.lang.String[]".
	Constructors [][]string
}

const (
	accessPublic   = 0x0001
	accessAbstract = 0x0400
)

var errNotAClass = errors.New("not a Java class file")

// ParseClass reads a class file.
func ParseClass(data []byte) (Class, error) {
	in := &cursor{rest: data}
	if string(in.take(4)) != "\xca\xfe\xba\xbe" {
		return Class{}, errNotAClass
	}
	in.take(4) // the version
	texts, classNames := readPool(in)
	access := in.u16()
	in.u16() // its own name
	class := Class{
		Super:    dotted(texts[classNames[in.u16()]]),
		Concrete: access&accessPublic != 0 && access&accessAbstract == 0,
	}
	for n := in.u16(); n > 0 && !in.broken; n-- {
		class.Interfaces = append(class.Interfaces, dotted(texts[classNames[in.u16()]]))
	}
	for range 2 { // fields, then methods
		for n := in.u16(); n > 0 && !in.broken; n-- {
			access, name, descriptor := in.u16(), texts[in.u16()], texts[in.u16()]
			if name == "<init>" && access&accessPublic != 0 {
				class.Constructors = append(class.Constructors, parameters(descriptor))
			}
			code := readCode(in, texts)
			if name == "getComponentConfiguration" && code != "" {
				class.ConfiguresNothing = code == returnNull
				class.Configures = code != returnNull
			}
		}
	}
	if in.broken {
		return Class{}, errNotAClass
	}
	return class, nil
}

// poolSizes gives the bytes of each constant that has a fixed size, by its tag.
var poolSizes = map[int]int{3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// readPool returns the constant pool's texts, and for each class that of its name.
func readPool(in *cursor) (texts map[int]string, classNames map[int]int) {
	const textTag, classTag = 1, 7
	texts, classNames = map[int]string{}, map[int]int{}
	for i, n := 1, in.u16(); i < n && !in.broken; i++ {
		switch tag := in.number(1); {
		case tag == textTag:
			texts[i] = string(in.take(in.u16()))
		case tag == classTag:
			classNames[i] = in.u16()
		case poolSizes[tag] == 0:
			in.broken = true
		default:
			if len(in.take(poolSizes[tag])) == 8 {
				i++ // a long or a double fills two places
			}
		}
	}
	return texts, classNames
}

// returnNull is the instructions aconst_null and areturn.
const returnNull = "\x01\xb0"

// readCode passes a member's attributes, and returns its instructions if it has any.
func readCode(in *cursor, texts map[int]string) (code string) {
	for n := in.u16(); n > 0 && !in.broken; n-- {
		name := texts[in.u16()]
		attribute := cursor{rest: in.take(in.number(4))}
		if name == "Code" {
			attribute.take(4) // the sizes of its stack and its locals
			code = string(attribute.take(attribute.number(4)))
		}
	}
	return code
}

var primitives = map[byte]string{'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'Z': "boolean"}

// parameters reads a descriptor such as "(I[Ljava/lang/String;)V".
func parameters(descriptor string) []string {
	rest, _, _ := strings.Cut(strings.TrimPrefix(descriptor, "("), ")")
	var types []string
	for rest != "" {
		element := strings.TrimLeft(rest, "[")
		if element == "" {
			break
		}
		name, after := primitives[element[0]], element[1:]
		if element[0] == 'L' {
			name, after, _ = strings.Cut(after, ";")
		}
		types = append(types, dotted(name)+strings.Repeat("[]", len(rest)-len(element)))
		rest = after
	}
	return types
}

func dotted(name string) string { return strings.ReplaceAll(name, "/", ".") }

// cursor reads big-endian data. Past the end it gives nothing and is broken.
type cursor struct {
	rest   []byte
	broken bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.broken = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) int {
	var padded [4]byte
	copy(padded[4-size:], c.take(size))
	return int(binary.BigEndian.Uint32(padded[:]))
}

func (c *cursor) u16() int { return c.number(2) }
