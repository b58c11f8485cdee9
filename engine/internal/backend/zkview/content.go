package zkview

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/thrift/lib/go/thrift"

	"stormtui/engine/internal/backend/storm/java"
	"stormtui/engine/internal/backend/storm/thriftdata"
	"stormtui/engine/topology"
)

// The bounds on one record.
const (
	maxUnpacked = 16 << 20
	maxShown    = 1 << 20
)

// record is a node's data, decoded. Storm writes Thrift in gzip, and JStorm Java objects.
type record struct {
	thrift *thriftdata.Value
	java   *java.Object
	err    error
}

func decode(data []byte) (r record) {
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		r.thrift, r.err = unpack(data)
	case bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")):
		r.err = errors.New("it is packed with zstd, as by Storm 3")
	case java.IsSerialized(data):
		r.java, r.err = java.Read(data)
		if r.err == nil && r.java != nil && isThrift(r.java) {
			r.thrift, r.err = thriftdata.ParseCompact(r.java.Block)
		}
	}
	if r.err != nil {
		return record{err: r.err}
	}
	return r
}

func isThrift(o *java.Object) bool {
	return strings.Contains(o.Class, ".generated.") && len(o.Block) > 0
}

func unpack(data []byte) (*thriftdata.Value, error) {
	packed, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(packed, maxUnpacked+1))
	if err != nil {
		return nil, err
	}
	if len(plain) > maxUnpacked {
		return nil, fmt.Errorf("it unpacks to over %d MiB", maxUnpacked>>20)
	}
	return thriftdata.ParseBinary(plain)
}

// Content implements cluster.Node.
func (n *node) Content() string {
	r := n.decoded()
	p := printer{open: map[*java.Object]bool{}}
	switch {
	case n.withheld:
		return "Not fetched: it may hold secrets."
	case n.denied:
		return "ZooKeeper does not let this user read it."
	case r.err != nil:
		return fmt.Sprintf("%d bytes that cannot be decoded: %v", len(n.data), r.err)
	case r.thrift != nil:
		dir, _, _ := strings.Cut(strings.TrimPrefix(n.path, "/"), "/")
		p.thrift(0, "", r.thrift, recordOf[dir])
	case r.java != nil:
		p.java(0, "", r.java)
	case len(n.data) == 0 || string(n.data) == "\x07": // what both write into a folder
		return ""
	case len(n.data) == 4 && strings.HasPrefix(n.path, "/blobstoremaxkeysequencenumber/"):
		return strconv.Itoa(int(binary.BigEndian.Uint32(n.data)))
	case utf8.Valid(n.data) && !bytes.ContainsFunc(n.data, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return topology.MaskText(string(n.data))
	default:
		return fmt.Sprintf("%d bytes in no known format", len(n.data))
	}
	if p.full() {
		p.WriteString("(the rest is not shown)\n")
	}
	return strings.TrimSuffix(p.String(), "\n")
}

// printer writes a record as indented lines, up to maxShown.
type printer struct {
	strings.Builder
	// open holds the Java objects being printed, which may refer to themselves.
	open map[*java.Object]bool
	// skipped counts the nulls passed over, which take time and no room.
	skipped int
}

func (p *printer) full() bool { return p.Len()+p.skipped > maxShown }

// line writes "label: text", with any further lines of text below it.
func (p *printer) line(depth int, label, text string) {
	if p.full() {
		return
	}
	indent := strings.Repeat("  ", depth)
	text = topology.Mask(label, topology.String(text)).String()
	if label != "" && label != "-" {
		label += ":"
	}
	whole := strings.TrimSpace(label + " " + strings.ReplaceAll(text, "\n", "\n  "+indent))
	if whole != "" {
		p.WriteString(indent + whole + "\n")
	}
}

func below(depth int, label string) int {
	if label == "" {
		return depth
	}
	return depth + 1
}

// thrift prints v, whose structs are of the named schema.
func (p *printer) thrift(depth int, label string, v *thriftdata.Value, schema string) {
	if text, short := inline(v, schema); short {
		p.line(depth, label, text)
		return
	}
	if label == "" {
		p.line(depth, "", schema)
	}
	p.line(depth, label, "")
	depth = below(depth, label)
	for key, value := range v.Entries {
		p.thrift(depth, keyText(key), value, schema)
	}
	for _, item := range v.List() {
		p.thrift(depth, "-", item, schema)
	}
	if v.Type == thrift.STRUCT {
		for _, field := range v.Items {
			name, of := fieldOf(schema, field.ID)
			p.thrift(depth, name, field, of)
		}
	}
}

// inline returns a scalar, or a list of scalars, as text.
func inline(v *thriftdata.Value, schema string) (text string, short bool) {
	switch v.Type {
	case thrift.STRING:
		return v.Text, true
	case thrift.DOUBLE:
		return strconv.FormatFloat(v.Float, 'g', -1, 64), true
	case thrift.BOOL:
		return strconv.FormatBool(v.Number != 0), true
	case thrift.STRUCT, thrift.MAP:
		return "{}", len(v.Items) == 0
	case thrift.LIST, thrift.SET:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			items[i], short = inline(item, schema)
			if !short {
				return "", false
			}
		}
		return "[" + strings.Join(items, ", ") + "]", true
	}
	if status := stormStatuses[v.Number]; schema == "TopologyStatus" && status != "" {
		return string(status), true
	}
	return strconv.FormatInt(v.Number, 10), true
}

// keyText puts a map's key on one line, even a struct.
func keyText(key *thriftdata.Value) string {
	if text, short := inline(key, ""); short {
		return text
	}
	parts := make([]string, len(key.Items))
	for i, item := range key.Items {
		parts[i] = keyText(item)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (p *printer) java(depth int, label string, o *java.Object) {
	const deepest = 32
	switch {
	case p.full():
		return
	case o == nil:
		p.line(depth, label, "null")
		return
	case o.Class == "" || o.Text != "" || o.Boxed():
		p.line(depth, label, o.String())
		return
	case p.open[o] || depth > deepest:
		p.line(depth, label, "(as above)")
		return
	}
	p.open[o] = true
	defer delete(p.open, o)
	p.line(depth, label, o.Class[strings.LastIndexByte(o.Class, '.')+1:])
	depth = below(depth, label)
	// A collection's fields, and its block, are only its sizes.
	collection := strings.HasPrefix(o.Class, "java.util.")
	if collection && strings.HasSuffix(o.Class, "Map") {
		for key, value := range o.Entries {
			if key == nil {
				p.skipped++
			} else {
				p.java(depth, cmp.Or(key.String(), "-"), value)
			}
		}
		return
	}
	if !collection {
		for _, field := range o.Fields {
			p.java(depth, field.Name, field.Value)
		}
	}
	for _, item := range o.Items {
		if item == nil && collection { // a TreeSet writes its comparator first
			p.skipped++
		} else {
			p.java(depth, "-", item)
		}
	}
}
