//go:build unix && !race

package java_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

const pidFile = `name: pid
conf: {results: DIR/pids, supervisor.worker.timeout.secs: 3}
spouts: [{id: numbers, kind: generate, with: {rate: 10, fields: {n: seq}}}]
bolts: [{id: pid, kind: java, with: {class: shop.Parts$Pid}, inputs: [numbers]}]
`

// awaitJVMs returns the process ids of the JVMs that have run a tuple, once there are that many.
func awaitJVMs(t *testing.T, dir string, count int) []int {
	t.Helper()
	var pids []int
	eventually(t, "a JVM", func() bool {
		pids = nil
		for _, line := range slices.Compact(sortedLines(t, filepath.Join(dir, "pids"))) {
			pids = append(pids, must(strconv.Atoi(line))(t))
		}
		return len(pids) >= count
	})
	return pids
}

func TestAJVMThatHangsIsReplaced(t *testing.T) {
	b := openFile(t, pidFile)
	c := b.submit(t)
	check(t, syscall.Kill(awaitJVMs(t, b.dir, 1)[0], syscall.SIGSTOP))
	awaitJVMs(t, b.dir, 2)
	await(t, c, "the reason", func(running *cluster.Topology) bool {
		return slices.ContainsFunc(running.Errors, func(e cluster.TaskError) bool { return strings.Contains(e.Message, "the JVM hangs") })
	})
}

func TestTheJVMDoesNotOutliveUs(t *testing.T) {
	b := openFile(t, pidFile)
	run := exec.Command(binary, "run", b.doc.File(), "--jar", filepath.Join(b.dir, "shop.jar"), "--storm-home", stormHome)
	check(t, run.Start())
	defer func() { _ = run.Process.Kill() }() // in case the test fails first
	jvm := awaitJVMs(t, b.dir, 1)[0]
	check(t, run.Process.Kill())
	_ = run.Wait() // it was killed
	ps := peertest.Need(t, "ps")
	eventually(t, "the JVM's end", func() bool {
		// In a container nothing may reap it, which leaves a zombie.
		state, _ := exec.Command(ps, "-o", "stat=", "-p", strconv.Itoa(jvm)).Output()
		return len(state) == 0 || strings.Contains(string(state), "Z")
	})
}
