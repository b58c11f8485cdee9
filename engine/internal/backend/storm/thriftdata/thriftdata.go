// Package thriftdata reads Thrift data without a schema. Storm's records have
// maps keyed by lists and structs, for which no Go can be generated.
package thriftdata

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

// Value is a Thrift value of any type. Its methods take a nil Value for an empty one.
type Value struct {
	Type thrift.TType
	// Number holds an integer, or 1 for true.
	Number int64
	Float  float64
	Text   string
	// Items holds a list's or set's items, a struct's fields, or a map's keys and values in turn.
	Items []*Value
	// ID is its number among the fields of a struct.
	ID int16
}

// Field returns a struct's field of that number, or nil.
func (v *Value) Field(id int16) *Value {
	if v == nil || v.Type != thrift.STRUCT {
		return nil
	}
	for _, field := range v.Items {
		if field.ID == id {
			return field
		}
	}
	return nil
}

// Int returns an integer of any width, or 0.
func (v *Value) Int() int64 {
	if v == nil {
		return 0
	}
	return v.Number
}

// Double returns a double, or 0.
func (v *Value) Double() float64 {
	if v == nil {
		return 0
	}
	return v.Float
}

// String returns a string, or "".
func (v *Value) String() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// List returns the items of a list or a set.
func (v *Value) List() []*Value {
	if v == nil || v.Type != thrift.LIST && v.Type != thrift.SET {
		return nil
	}
	return v.Items
}

// Entries yields a map's keys and values.
func (v *Value) Entries(yield func(key, value *Value) bool) {
	if v == nil || v.Type != thrift.MAP {
		return
	}
	for i := 0; i+1 < len(v.Items); i += 2 {
		if !yield(v.Items[i], v.Items[i+1]) {
			return
		}
	}
}

// Lookup returns a map's value for a string key, or nil.
func (v *Value) Lookup(wanted string) *Value {
	for key, value := range v.Entries {
		if key.Text == wanted {
			return value
		}
	}
	return nil
}

// The bounds on one struct.
const (
	maxDepth  = 32
	maxValues = 1 << 20
)

// ErrTooLarge refuses data past those bounds.
var ErrTooLarge = fmt.Errorf("over %d values, or nested more than %d deep", maxValues, maxDepth)

// Read implements half of thrift.TStruct, so that v can take a call's reply.
func (v *Value) Read(ctx context.Context, in thrift.TProtocol) error {
	r := reader{ctx: ctx, in: in, left: maxValues}
	v.Type = thrift.STRUCT
	return r.read(v, 0)
}

// Write implements the other half, for a struct whose fields are strings.
func (v *Value) Write(ctx context.Context, out thrift.TProtocol) error {
	errs := []error{out.WriteStructBegin(ctx, "")}
	for _, field := range v.Items {
		errs = append(errs, out.WriteFieldBegin(ctx, "", thrift.STRING, field.ID), out.WriteString(ctx, field.Text), out.WriteFieldEnd(ctx))
	}
	return errors.Join(append(errs, out.WriteFieldStop(ctx), out.WriteStructEnd(ctx))...)
}

// ParseBinary reads one struct in the binary protocol.
func ParseBinary(data []byte) (*Value, error) { return parse(data, thrift.NewTBinaryProtocolConf) }

// ParseCompact reads one struct in the compact protocol.
func ParseCompact(data []byte) (*Value, error) { return parse(data, thrift.NewTCompactProtocolConf) }

func parse[P thrift.TProtocol](data []byte, protocol func(thrift.TTransport, *thrift.TConfiguration) P) (*Value, error) {
	buffer := thrift.NewTMemoryBuffer()
	buffer.Write(data)
	v := &Value{}
	if err := v.Read(context.Background(), protocol(buffer, &thrift.TConfiguration{MaxMessageSize: int32(len(data) + 1)})); err != nil {
		return nil, err
	}
	return v, nil
}

type reader struct {
	ctx  context.Context
	in   thrift.TProtocol
	left int
}

func (r *reader) read(v *Value, depth int) (err error) {
	r.left--
	if r.left < 0 || depth > maxDepth {
		return ErrTooLarge
	}
	switch v.Type {
	case thrift.BOOL:
		var yes bool
		yes, err = r.in.ReadBool(r.ctx)
		if yes {
			v.Number = 1
		}
	case thrift.BYTE:
		v.Number, err = widen(r.in.ReadByte(r.ctx))
	case thrift.I16:
		v.Number, err = widen(r.in.ReadI16(r.ctx))
	case thrift.I32:
		v.Number, err = widen(r.in.ReadI32(r.ctx))
	case thrift.I64:
		v.Number, err = r.in.ReadI64(r.ctx)
	case thrift.DOUBLE:
		v.Float, err = r.in.ReadDouble(r.ctx)
	case thrift.STRING:
		v.Text, err = r.in.ReadString(r.ctx)
	case thrift.STRUCT:
		err = r.fields(v, depth)
	case thrift.LIST, thrift.SET, thrift.MAP:
		err = r.items(v, depth)
	default:
		err = fmt.Errorf("%d is no Thrift type", v.Type)
	}
	return err
}

func widen[T int8 | int16 | int32](n T, err error) (int64, error) { return int64(n), err }

func (r *reader) fields(v *Value, depth int) error {
	if _, err := r.in.ReadStructBegin(r.ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := r.in.ReadFieldBegin(r.ctx)
		if err != nil {
			return err
		}
		if kind == thrift.STOP {
			return r.in.ReadStructEnd(r.ctx)
		}
		field := &Value{Type: kind, ID: id}
		if err := r.read(field, depth+1); err != nil {
			return err
		}
		v.Items = append(v.Items, field)
	}
}

// items trusts no count: it grows only as items are really read. Neither
// protocol marks the end of a container or a field.
func (r *reader) items(v *Value, depth int) (err error) {
	kinds := make([]thrift.TType, 1, 2)
	var count int
	if v.Type == thrift.MAP {
		kinds = kinds[:2]
		kinds[0], kinds[1], count, err = r.in.ReadMapBegin(r.ctx)
	} else {
		kinds[0], count, err = r.in.ReadListBegin(r.ctx)
	}
	for i := 0; err == nil && i < count*len(kinds); i++ {
		item := &Value{Type: kinds[i%len(kinds)]}
		err = r.read(item, depth+1)
		v.Items = append(v.Items, item)
	}
	return err
}
