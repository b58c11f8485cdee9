package kinds_test

import (
	"fmt"
	"os"
	"time"

	"stormtui/engine/internal/kinds/process"
	"stormtui/engine/internal/multilang"
	"stormtui/engine/topology"
)

// childRole makes the test binary play a multilang bolt, or a host of children.
const childRole = "STORMTUI_TEST_CHILD"

func playChild(role string) {
	if role == "host" {
		_, _ = process.Start(process.Command{Argv: []string{"sh", "-c", "sleep 600 & echo $$ $! > pids; wait"}, Stderr: func(string) {}})
	}
	if role == "host" || role == "mute" {
		time.Sleep(patience)
		return
	}
	in := multilang.NewReader(os.Stdin)
	for m := new(multilang.Message); in.Read(m) == nil; {
		ack := multilang.AppendCommand(nil, "ack", m.ID)
		var out []byte
		switch {
		case m.PIDDir != "":
			out = fmt.Appendf(nil, "{\"pid\": %d}\nend\n", os.Getpid())
		case m.Stream == multilang.HeartbeatStream:
			out = multilang.AppendCommand(nil, "sync", topology.Value{})
		case role == "hang":
			time.Sleep(patience)
		case role == "die":
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(3)
		case role == "garbage":
			out = []byte("{oops\nend\n")
		case role == "twice":
			out = append(ack, ack...)
		case role == "chatty":
			out = multilang.AppendEmit(append(ack, "a stray print\n"...), &multilang.Message{Tuple: m.Tuple})
		default:
			out = append(multilang.AppendEmit(nil, &multilang.Message{Tuple: m.Tuple, Anchors: []topology.Value{m.ID}}), ack...)
		}
		_, _ = os.Stdout.Write(out)
	}
}
