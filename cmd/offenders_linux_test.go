package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

const lightRate = 20

// offenders are topologies that once took a host of 1 GiB down.
var offenders = []struct {
	name, text string
	// busy is a bolt that shows it at work.
	busy string
	// stopped is set for one that cannot be held back, and so must be set aside.
	stopped bool
}{
	{name: "keys", stopped: true, text: `
spouts: [{id: in, kind: generate, with: {fields: {n: sequence}}}]
bolts: [{id: count, kind: count, with: {by: [n], emit: final}, inputs: [{from: in, grouping: fields, fields: [n]}]}]`},
	{name: "rows", busy: "slow", text: `
spouts: [{id: in, kind: generate, with: {fields: {n: sequence}}}]
bolts:
  - {id: grow, kind: map, with: {fields: {text: 'repeat(string(n % 10), 500000)'}}, inputs: [in]}
  - {id: slow, parallelism: 4, with: {cost: 200ms}, inputs: [grow]}`},
	{name: "flood", busy: "slow", text: `
spouts: [{id: in, kind: generate, with: {count: 1, fields: {n: sequence}}}]
bolts:
  - id: loud
    kind: shell
    outputs: {default: [text]}
    inputs: [in]
    with:
      command:
        - sh
        - -c
        - |
          until read -r line && [ "$line" = end ]; do :; done
          printf '{"pid": %d}\nend\n' $$
          until read -r line && [ "$line" = end ]; do :; done
          yes "$(printf '{"command":"emit","need_task_ids":false,"tuple":["%050000d"]}\nend' 0)"
  - {id: slow, with: {cost: 200ms}, inputs: [loud]}`},
	{name: "spin", busy: "think", text: `
spouts: [{id: in, kind: generate, with: {rate: 2, fields: {n: sequence}}}]
bolts:
  - id: think
    kind: map
    with: {fields: {x: 'let r = 1..n+900; count(r, count(r, count(r, count(r, # > 0) > 0) > 0) > 0)'}}
    inputs: [in]`},
}

func (l login) metrics(name string) *cluster.Metrics {
	var said struct{ Metrics *cluster.Metrics }
	out, err := l.command("describe --json " + name).Output()
	peertest.Check(l.t, err)
	peertest.Check(l.t, json.Unmarshal(out, &said))
	return said.Metrics
}

func peakMiB(t *testing.T, pid int) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	peertest.Check(t, err)
	found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if found == nil {
		t.Fatal("the host has died")
	}
	kilobytes, err := strconv.Atoi(string(found[1]))
	peertest.Check(t, err)
	return kilobytes >> 10
}

func TestALightTopologyKeepsItsRateBesideEachOffender(t *testing.T) {
	z, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(z.Close)
	url := "zk://" + z.Address
	files := map[string]string{"light.yaml": fmt.Sprintf(`name: light
spouts: [{id: in, kind: generate, with: {rate: %d, fields: {n: sequence}}}]
bolts: [{id: out, inputs: [in]}]`, lightRate)}
	for _, o := range offenders {
		files[o.name+".yaml"] = "name: " + o.name + o.text
	}
	me := newLogin(t, files, "STORMTUI_CLUSTER="+url, "GOMEMLIMIT=1GiB", "PATH="+os.Getenv("PATH"))
	host, hear := me.host("host")
	hear("hosting")
	me.expect(0, "submit light.yaml")
	me.await("describe light --json", func(said string) bool { return strings.Contains(said, `"metrics"`) })

	for _, o := range offenders {
		before := me.metrics("light")
		me.expect(0, "submit "+o.name+".yaml")
		// Each of them used to fill the memory in less time than this.
		time.Sleep(4 * time.Second)
		if o.stopped {
			hear("set aside")
			me.await("list", func(said string) bool { return strings.Contains(said, "memory budget") })
		} else {
			me.await("describe --json "+o.name, func(text string) bool {
				var said struct{ Metrics *cluster.Metrics }
				return json.Unmarshal([]byte(text), &said) == nil && said.Metrics != nil && said.Metrics.Component(o.busy).Executed > 0
			})
		}
		after, peak := me.metrics("light"), peakMiB(t, host.Process.Pid)
		rate := float64(after.Component("in").Acked-before.Component("in").Acked) / (after.Uptime - before.Uptime).Seconds()
		t.Logf("beside %s: %.1f tuples a second, and a peak of %d MiB", o.name, rate, peak)
		// The margin is for a machine that is busy with other tests.
		if rate < lightRate/2 || after.Restarts > 0 || peak >= 1024 {
			t.Errorf("%s harmed the light topology or the host", o.name)
		}
		me.expect(0, "kill --wait 0 "+o.name)
	}
	peertest.Check(t, host.Process.Signal(os.Interrupt))
	peertest.Check(t, host.Wait())
	t.Logf("the host took %s of CPU", host.ProcessState.UserTime()+host.ProcessState.SystemTime())
}
