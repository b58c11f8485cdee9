package zk_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"stormtui/engine/cluster"
)

// partVariable makes the test binary play a part, as a process of its own.
const partVariable = "SHARED_TEST_PART"

// part is a host, or the submitter of Topology. A submitter runs as many steps
// as each line of its input says, and answers with a line.
type part struct {
	User     user
	Topology string
}

func play(encoded string) {
	var p part
	check := func(err error) {
		if err != nil {
			fmt.Println("failed:", err)
			os.Exit(1)
		}
	}
	check(json.Unmarshal([]byte(encoded), &p))
	c, err := p.User.open()
	check(err)
	defer c.Close(context.Background())
	if p.Topology == "" {
		check(c.Host(context.Background()))
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	req, err := request(p.Topology)
	check(err)
	s := c.Submit(req)
	fmt.Println("ready")
	for steps := 0; ; {
		if _, err := fmt.Scanln(&steps); err != nil {
			return
		}
		for ; steps > 0 && !s.Progress().Done; steps-- {
			s.Step(context.Background())
		}
		if err := s.Progress().Err; err != nil {
			fmt.Println(err.Kind, err.Message)
		} else {
			fmt.Println("ok")
		}
	}
}

type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// spawn starts the parts, and waits until all are connected.
func spawn(t *testing.T, parts ...part) []*process {
	t.Helper()
	var all []*process
	for _, p := range parts {
		encoded, err := json.Marshal(p)
		must(t, err)
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), partVariable+"="+string(encoded)), os.Stderr
		in, err := cmd.StdinPipe()
		must(t, err)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		all = append(all, &process{cmd, in, bufio.NewReader(out)})
		t.Cleanup(all[len(all)-1].kill)
	}
	for _, p := range all {
		if said := p.answer(); said != "ready" {
			t.Fatalf("a process said %q", said)
		}
	}
	return all
}

const allSteps = 12

func (p *process) step(n int) { fmt.Fprintln(p.in, n) }

func (p *process) answer() string {
	line, _ := p.out.ReadString('\n')
	return strings.TrimSpace(line)
}

// kill sends SIGKILL.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// race lets the submitters go at once, and counts their outcomes by kind.
func race(t *testing.T, parts []part) map[string]int {
	racers := spawn(t, parts...)
	for _, p := range racers {
		p.step(allSteps)
	}
	outcomes := map[string]int{}
	for _, p := range racers {
		said := p.answer()
		kind, _, _ := strings.Cut(said, " ")
		outcomes[kind]++
		if kind != "ok" && outcomes[kind] == 1 {
			t.Log(said)
		}
	}
	return outcomes
}

func wantOwnSlotsAndIDs(t *testing.T, c cluster.Cluster, topologies int) {
	t.Helper()
	view, err := c.Refresh(t.Context())
	must(t, err)
	if len(view.Topologies) != topologies {
		t.Fatalf("%d topologies, want %d", len(view.Topologies), topologies)
	}
	slots, counters := map[cluster.Slot]bool{}, map[string]bool{}
	for _, top := range view.Topologies {
		counters[strings.Split(strings.TrimPrefix(top.ID, top.Name), "-")[1]] = true
		for _, w := range top.Plan.Workers {
			if slots[w.Slot] {
				t.Errorf("%s is taken twice", w.Slot)
			}
			slots[w.Slot] = true
		}
	}
	if free, total := view.Slots(); total-free != len(slots) || len(counters) != topologies {
		t.Errorf("%d slots are taken for %d workers, and %d topologies have %d counters", total-free, len(slots), topologies, len(counters))
	}
}

func TestRacingSubmitsOfOneNameHaveOneWinner(t *testing.T) {
	u := newCluster(t)
	host := u.host(t)
	var parts []part
	for i := range 6 {
		parts = append(parts, part{u.named(fmt.Sprint("user", i)), ticker("prize", 2)})
	}
	if got := race(t, parts); got["ok"] != 1 || got["AlreadyAlive"] != 5 {
		t.Errorf("outcomes: %v", got)
	}
	wantOwnSlotsAndIDs(t, host, 1)
}

func TestRacingSubmitsOfDifferentNamesSucceedWhileSlotsLast(t *testing.T) {
	u := newCluster(t)
	host := u.host(t)
	var parts []part
	for i := range 8 {
		parts = append(parts, part{u, ticker(fmt.Sprint("racer", i), 2)})
	}
	if got := race(t, parts); got["ok"] != 6 || got["TopologyAssign"] != 2 {
		t.Errorf("outcomes on 12 slots: %v", got)
	}
	wantOwnSlotsAndIDs(t, host, 6)
}
