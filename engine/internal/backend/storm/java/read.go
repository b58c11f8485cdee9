package java

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Object is a serialized Java value as plain data: no class is loaded. Objects
// may refer to each other in cycles. Its methods take nil for Java's null.
type Object struct {
	// Class is empty for a string or a primitive.
	Class string
	// Text holds a string, an enum's constant, or a primitive as Java prints it.
	Text string
	// Literal is set for a primitive.
	Literal bool
	Fields  []Field
	// Items holds an array's items, or the objects that a class wrote for itself:
	// a collection's items, or a map's keys and values in turn.
	Items []*Object
	// Block holds the raw bytes that a class wrote for itself, or a byte array.
	Block []byte
}

// Field is a field of an Object.
type Field struct {
	Name  string
	Value *Object
}

// Field returns the value of a field, or nil.
func (o *Object) Field(name string) *Object {
	if o == nil {
		return nil
	}
	if i := slices.IndexFunc(o.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return o.Fields[i].Value
	}
	return nil
}

// String returns the text of a string, an enum, or a primitive, boxed or not.
func (o *Object) String() string {
	switch {
	case o == nil:
		return ""
	case o.Boxed():
		return o.Fields[0].Value.Text
	}
	return o.Text
}

// Boxed reports whether o is an Integer, a Boolean or the like.
func (o *Object) Boxed() bool {
	return strings.HasPrefix(o.Class, "java.lang.") && len(o.Fields) == 1 && o.Fields[0].Value != nil && o.Fields[0].Value.Literal
}

// Int returns an integer, boxed or not, or 0.
func (o *Object) Int() int64 {
	n, _ := strconv.ParseInt(o.String(), 10, 64)
	return n
}

// List returns Items.
func (o *Object) List() []*Object {
	if o == nil {
		return nil
	}
	return o.Items
}

// Entries yields a map's keys and values.
func (o *Object) Entries(yield func(key, value *Object) bool) {
	for items := o.List(); len(items) >= 2; items = items[2:] {
		if !yield(items[0], items[1]) {
			return
		}
	}
}

// More marks of the stream, and the flags of a class.
const (
	markReference  = 0x71
	markArray      = 0x75
	markClassValue = 0x76
	markLongBlock  = 0x7a
	markLongString = 0x7c
	markProxy      = 0x7d
	markEnum       = 0x7e

	firstHandle = 0x7e0000

	flagWriteMethod    = 0x01
	flagExternalizable = 0x04
)

// The bounds on one stream.
const (
	maxDepth  = 64
	maxValues = 1 << 20
	maxFields = 1000
)

var errCutShort = errors.New("it ends too soon")

// IsSerialized reports whether data starts as Java's serialization does.
func IsSerialized(data []byte) bool { return bytes.HasPrefix(data, []byte(streamHeader)) }

// Read reads the first object of a stream. With an error it still returns what
// it had read by then, since a user's class may write anything.
func Read(data []byte) (*Object, error) {
	if !IsSerialized(data) {
		return nil, errors.New("not a serialized Java object")
	}
	r := &reader{cursor: cursor{rest: data[len(streamHeader):]}, left: maxValues}
	return r.object(), r.failure()
}

// description is a class as the stream describes it.
type description struct {
	name  string
	flags int
	// codes holds the type code of each of fields.
	fields []string
	codes  []byte
	super  *description
}

// handle is something that the stream may refer back to.
type handle struct {
	object *Object
	class  *description
}

type reader struct {
	cursor
	handles     []handle
	depth, left int
	err         error
}

func (r *reader) failure() error {
	if r.err == nil && r.broken {
		return errCutShort
	}
	return r.err
}

func (r *reader) fail(format string, args ...any) {
	if !r.broken {
		r.err = fmt.Errorf(format, args...)
	}
	r.rest, r.broken = nil, true
}

// enter counts one more value, a level down. Undo the level with leave.
func (r *reader) enter() bool {
	r.depth++
	r.left--
	if r.depth > maxDepth || r.left < 0 {
		r.fail("over %d values, or nested more than %d deep", maxValues, maxDepth)
	}
	return !r.broken
}

func (r *reader) leave() { r.depth-- }

func (r *reader) remember(o *Object) *Object {
	r.handles = append(r.handles, handle{object: o})
	return o
}

func (r *reader) reference() handle {
	i := r.number(4) - firstHandle
	if i < 0 || i >= len(r.handles) {
		r.fail("it refers to something that it has not given")
		return handle{}
	}
	return r.handles[i]
}

func (r *reader) object() *Object {
	defer r.leave()
	if !r.enter() {
		return nil
	}
	switch mark := r.number(1); mark {
	case markNull:
		return nil
	case markReference:
		return r.reference().object
	case markString:
		return r.remember(&Object{Text: r.text(r.u16())})
	case markLongString:
		return r.remember(&Object{Text: r.text(int(r.long()))})
	case markClassValue:
		return r.remember(&Object{Class: "java.lang.Class", Text: r.class().name})
	case markEnum:
		o := r.remember(&Object{Class: r.class().name})
		o.Text = r.object().String()
		return o
	case markArray:
		return r.array()
	case markObject:
		class := r.class()
		o := r.remember(&Object{Class: class.name})
		r.contents(o, class)
		return o
	default:
		r.fail("0x%02x starts no object", mark)
		return nil
	}
}

// class reads the description of a class that may not be null.
func (r *reader) class() *description {
	if class := r.optionalClass(); class != nil {
		return class
	}
	r.fail("an object has no class")
	return &description{}
}

func (r *reader) optionalClass() *description {
	defer r.leave()
	if !r.enter() {
		return nil
	}
	class := &description{name: "a proxy"}
	switch mark := r.number(1); mark {
	case markNull:
		return nil
	case markReference:
		return r.reference().class
	case markProxy:
		r.handles = append(r.handles, handle{class: class})
		for n := r.number(4); n > 0 && !r.broken; n-- {
			r.take(r.u16())
		}
	case markClass:
		r.handles = append(r.handles, handle{class: class})
		r.describe(class)
	default:
		r.fail("0x%02x starts no class", mark)
	}
	r.annotations(&Object{})
	class.super = r.optionalClass()
	return class
}

func (r *reader) describe(class *description) {
	class.name = r.text(r.u16())
	r.long() // its version
	class.flags = r.number(1)
	for n := r.u16(); n > 0 && !r.broken; n-- {
		code := byte(r.number(1))
		class.codes = append(class.codes, code)
		class.fields = append(class.fields, r.text(r.u16()))
		if code == 'L' || code == '[' {
			r.object() // the name of its type
		}
	}
}

// contents reads what each class of o wrote, from the highest superclass down.
func (r *reader) contents(o *Object, class *description) {
	defer r.leave()
	if !r.enter() {
		return
	}
	if class.flags&flagExternalizable != 0 {
		r.annotations(o)
		return
	}
	if class.super != nil {
		r.contents(o, class.super)
	}
	ownFormat := class.flags&flagWriteMethod != 0
	// Thrift's classes declare their fields, and write a block in their place.
	if !ownFormat || !strings.Contains(class.name, ".generated.") {
		for i := 0; i < len(class.codes) && !r.broken; i++ {
			o.Fields = append(o.Fields, Field{class.fields[i], r.value(class.codes[i])})
		}
	}
	if len(o.Fields) > maxFields {
		r.fail("an object has over %d fields", maxFields)
	}
	if ownFormat {
		r.annotations(o)
	}
}

// annotations reads blocks and objects up to their end mark.
func (r *reader) annotations(o *Object) {
	for len(r.rest) > 0 && r.rest[0] != markEnd {
		switch r.rest[0] {
		case markBlock:
			r.take(1)
			o.Block = append(o.Block, r.take(r.number(1))...)
		case markLongBlock:
			r.take(1)
			o.Block = append(o.Block, r.take(r.number(4))...)
		default:
			o.Items = append(o.Items, r.object())
		}
	}
	r.take(1)
}

func (r *reader) array() *Object {
	o := r.remember(&Object{Class: r.class().name})
	length := r.number(4)
	switch {
	case len(o.Class) < 2:
		r.fail("%q is no array", o.Class)
	case o.Class == "[B":
		o.Block = r.take(length)
	default:
		for ; length > 0 && !r.broken; length-- {
			o.Items = append(o.Items, r.value(o.Class[1]))
		}
	}
	return o
}

// value reads a field or an array's item, by its type code.
func (r *reader) value(code byte) *Object {
	if code == 'L' || code == '[' {
		return r.object()
	}
	defer r.leave()
	r.enter()
	o := &Object{Literal: true}
	switch code {
	case 'Z':
		o.Text = strconv.FormatBool(r.number(1) != 0)
	case 'B':
		o.Text = strconv.Itoa(int(int8(r.number(1))))
	case 'C':
		o.Text = strconv.Itoa(r.u16())
	case 'S':
		o.Text = strconv.Itoa(int(int16(r.u16())))
	case 'I':
		o.Text = strconv.Itoa(int(int32(r.number(4))))
	case 'J':
		o.Text = strconv.FormatInt(r.long(), 10)
	case 'F':
		o.Text = fmt.Sprint(math.Float32frombits(uint32(r.number(4))))
	case 'D':
		o.Text = fmt.Sprint(math.Float64frombits(uint64(r.long())))
	default:
		r.fail("%q is no type", code)
	}
	return o
}

func (r *reader) long() int64 { return int64(r.number(4))<<32 | int64(uint32(r.number(4))) }

// text reads Java's variant of UTF-8, which encodes each UTF-16 unit by itself.
func (r *reader) text(length int) string {
	var units []uint16
	for _, b := range r.take(length) {
		switch {
		case b < 0x80:
			units = append(units, uint16(b))
		case b >= 0xe0:
			units = append(units, uint16(b&0x0f))
		case b >= 0xc0:
			units = append(units, uint16(b&0x1f))
		case len(units) > 0:
			units[len(units)-1] = units[len(units)-1]<<6 | uint16(b&0x3f)
		}
	}
	return string(utf16.Decode(units))
}
