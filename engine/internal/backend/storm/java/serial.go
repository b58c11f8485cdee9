package java

import (
	"encoding/binary"
	"unicode/utf16"
)

// The marks of Java's serialization stream.
const (
	streamHeader = "\xac\xed\x00\x05"
	markNull     = 0x70
	markClass    = 0x72
	markObject   = 0x73
	markString   = 0x74
	markBlock    = 0x77
	markEnd      = 0x78

	plainFields  = 0x02
	customFields = 0x03
)

// PartialKeyClass is Storm's partial key grouping.
const PartialKeyClass = "org.apache.storm.grouping.PartialKeyGrouping"

// PartialKey returns a serialized PartialKeyClass on those fields. Thrift cannot
// ask for its constructor, which takes a Fields. The numbers are the classes'
// serialVersionUIDs. A field that is left out is null, and is never read.
func PartialKey(fields []string) []byte {
	s := stream(streamHeader)
	s.object(PartialKeyClass, -1672360572274911808, "assignmentCreator", "fields", "targetSelector")
	s.object(PartialKeyClass+"$RandomTwoTaskAssignmentCreator", -1597181344155445766)
	s.object("org.apache.storm.tuple.Fields", -3377931843059975424, "fields")
	s.list(fields)
	s.object(PartialKeyClass+"$BalancedTargetSelector", 6417541497755550517, "targetTaskStats")
	s.emptyMap()
	return s
}

type stream []byte

// object begins an object whose fields are objects; their values come next.
func (s *stream) object(class string, version int64, fields ...string) {
	s.begin(class, version, plainFields, len(fields))
	for _, name := range fields {
		s.put('L')
		s.text(name)
		s.put(markString)
		s.text("Ljava/lang/Object;")
	}
	s.put(markEnd, markNull)
}

func (s *stream) list(items []string) {
	s.begin("java.util.ArrayList", 8683452581122892189, customFields, 1)
	s.put('I')
	s.text("size")
	s.put(markEnd, markNull)
	s.integer(len(items))
	s.put(markBlock, 4)
	s.integer(len(items))
	for _, item := range items {
		s.put(markString)
		s.text(item)
	}
	s.put(markEnd)
}

func (s *stream) emptyMap() {
	const threeQuarters, buckets = 0x3f400000, 16
	s.begin("java.util.HashMap", 362498820763181265, customFields, 1)
	s.put('F')
	s.text("loadFactor")
	s.put(markEnd, markNull)
	s.integer(threeQuarters)
	s.put(markBlock, 8)
	s.integer(buckets)
	s.integer(0)
	s.put(markEnd)
}

func (s *stream) begin(class string, version int64, flags byte, fields int) {
	s.put(markObject, markClass)
	s.text(class)
	*s = binary.BigEndian.AppendUint64(*s, uint64(version))
	s.put(flags, 0, byte(fields))
}

func (s *stream) put(b ...byte) { *s = append(*s, b...) }
func (s *stream) integer(n int) { *s = binary.BigEndian.AppendUint32(*s, uint32(n)) }

// text writes Java's variant of UTF-8, which encodes each UTF-16 unit and has no zero byte.
func (s *stream) text(text string) {
	var b []byte
	for _, u := range utf16.Encode([]rune(text)) {
		switch {
		case u > 0 && u < 0x80:
			b = append(b, byte(u))
		case u < 0x800:
			b = append(b, 0xc0|byte(u>>6), 0x80|byte(u&0x3f))
		default:
			b = append(b, 0xe0|byte(u>>12), 0x80|byte(u>>6&0x3f), 0x80|byte(u&0x3f))
		}
	}
	*s = append(binary.BigEndian.AppendUint16(*s, uint16(len(b))), b...)
}
