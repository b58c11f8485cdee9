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

// startsDaemon starts one process in its own group, and one in a new session whose parent exits.
const startsDaemon = `sleep 600 & python3 -c '
import os, subprocess, sys
print(*sys.argv[1:], subprocess.Popen(["sleep", "600"], start_new_session=True).pid, file=open("pids", "w"))' $$ $!; wait`

func playChild(role string) {
	if role == "host" {
		_, _ = process.Start(process.Command{Argv: []string{"sh", "-c", startsDaemon}, Stderr: func(string) {}})
	}
	if role == "host" || role == "mute" {
		time.Sleep(patience)
		return
	}
	in := multilang.NewReader(os.Stdin)
	var gathered []topology.Value
	for m := new(multilang.Message); in.Read(m) == nil; {
		ack := multilang.AppendCommand(nil, "ack", m.ID)
		var out []byte
		switch {
		case m.PIDDir != "":
			out = fmt.Appendf(nil, "{\"pid\": %d}\nend\n", os.Getpid())
		case m.Stream == multilang.HeartbeatStream:
			out = multilang.AppendCommand(nil, "sync", topology.Value{})
		case role == "gather" && m.Stream == multilang.TickStream:
			out = multilang.AppendEmit(nil, &multilang.Message{Tuple: []topology.Value{topology.List(gathered...)}})
		case role == "gather":
			gathered, out = append(gathered, m.Tuple...), ack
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
