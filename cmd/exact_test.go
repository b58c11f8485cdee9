package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

// ackedSquares returns how many trees the spout has completed on its present host, by describe --json.
func ackedSquares(described string) int64 {
	var said struct{ Metrics *cluster.Metrics }
	if json.Unmarshal([]byte(described), &said) != nil || said.Metrics == nil || said.Metrics.Component("squares") == nil {
		return 0
	}
	return said.Metrics.Component("squares").Acked
}

func TestKindsOfAnotherModuleAreExactThroughAResizeAndAKill(t *testing.T) {
	t.Parallel()
	server, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(server.Close)
	module := t.TempDir()
	peertest.Check(t, os.CopyFS(module, os.DirFS("../examples/exact")))
	l := newLogin(t, nil)
	l.program = peertest.BuildAsAnotherModule(t, module)
	on := " --cluster zk://" + server.Address + "/exact"

	first, hear := l.host("host" + on)
	hear("hosting")
	l.expect(0, "submit "+filepath.Join(module, "digits.yaml")+on)
	l.await("describe digits --json"+on, func(said string) bool { return ackedSquares(said) > 0 })
	l.expect(0, "rebalance digits -w 0 -e totals=3 -e squares=2"+on)
	hear("rebalanced from")
	peertest.Check(t, first.Process.Kill())
	_, hear = l.host("host" + on)
	hear("resumed from its last checkpoint")
	l.await("describe digits --json"+on, func(said string) bool { return strings.Contains(said, `"finished":true`) })
	l.expect(0, "describe digits --json"+on, `"delivery":"exact"`, `"complete":true`)

	sums := map[string]int64{}
	for n := int64(1); n <= 6000; n++ {
		sums[strconv.FormatInt(n*n, 10)[:1]] += n * n
	}
	want := []string{"digit,sum"}
	for digit, sum := range sums {
		want = append(want, fmt.Sprint(digit, ",", sum))
	}
	text, err := os.ReadFile(filepath.Join(module, "digits.csv"))
	peertest.Check(t, err)
	got := strings.Fields(string(text))
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
