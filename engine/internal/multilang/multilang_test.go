package multilang

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

var (
	seven = topology.String("7")
	tuple = []topology.Value{topology.String("x\nend\n"), topology.Float(1), {}}
	emit  = Message{Command: "emit", ID: topology.Int(3), Stream: "s", Task: 4, Tuple: tuple, Anchors: []topology.Value{seven}, Level: 2}
)

func conversation() []byte {
	text := AppendEmit(nil, &emit)
	text = AppendTuple(text, 7, "from", "default", -1, tuple)
	text = AppendCommand(text, "ack", seven)
	text = AppendTaskIDs(text, nil)
	text = AppendError(AppendLog(text, 3, "hm"), "oh")
	return append(text, "\r\n{\r\n \"pid\": 9\r\n}\r\nend"...)
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	r := NewReader(iotest.OneByteReader(bytes.NewReader(conversation())))
	for _, want := range []Message{
		emit,
		{ID: seven, Comp: "from", Stream: "default", Task: -1, Tuple: tuple, NeedTaskIDs: true, Level: 2},
		{Command: "ack", ID: seven, NeedTaskIDs: true, Level: 2},
		{TaskIDs: []int{}, NeedTaskIDs: true, Level: 2},
		{Command: "log", Msg: "hm", NeedTaskIDs: true, Level: 3},
		{Command: "error", Msg: "oh", NeedTaskIDs: true, Level: 2},
		{PID: 9, NeedTaskIDs: true, Level: 2},
	} {
		var got Message
		if err := r.Read(&got); err != nil || !cmp.Equal(want, got) {
			t.Fatal(err, cmp.Diff(want, got))
		}
	}
	if err := r.Read(new(Message)); !errors.Is(err, io.EOF) {
		t.Errorf("the end gave %v", err)
	}
}

func TestBadFrames(t *testing.T) {
	for text, want := range map[string]error{
		"{\"pid\": 1}\n":         io.ErrUnexpectedEOF,
		"hello\n":                ErrProtocol,
		"{\"tuple\": 1}\nend\n":  ErrProtocol,
		"[\"a\"]\nend\n":         ErrProtocol,
		"{\"pid\": 1} {}\nend\n": ErrProtocol,
		"[" + strings.Repeat(" ", limits.MultilangBytes) + "]\nend\n": ErrProtocol,
	} {
		if err := NewReader(strings.NewReader(text)).Read(new(Message)); !errors.Is(err, want) {
			t.Errorf("%.20q gave %v", text, err)
		}
	}
}

// FuzzRead checks that any tuple that is read can be sent on.
func FuzzRead(f *testing.F) {
	f.Add(conversation())
	f.Add([]byte("end\nend\n[1]\nend\n{"))
	f.Fuzz(func(t *testing.T, text []byte) {
		r := NewReader(bytes.NewReader(text))
		r.Stray = func(string) {}
		for m := new(Message); r.Read(m) == nil; {
			var again Message
			if err := NewReader(bytes.NewReader(AppendEmit(nil, m))).Read(&again); err != nil || len(again.Tuple) != len(m.Tuple) {
				t.Fatalf("%+v came back as %+v, %v", m, again, err)
			}
		}
	})
}
