//go:build !race

package storm_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/google/go-cmp/cmp"

	"stormtui/engine/cluster"
)

// checkTree opens the cluster's own tree in ZooKeeper, which must tell what Nimbus does.
func checkTree(t *testing.T, p *peers, conn *zk.Conn, live *cluster.Topology) {
	url := "zk://" + p.ZooKeeper + "/storm"
	_, before, err := conn.Children("/storm")
	must(t, err)
	c, err := connect(t, url)
	must(t, err)
	seen := refresh(t, c)
	there := seen.Topology(live.Name)
	if diff := cmp.Diff(live.Plan, there.Plan); diff != "" {
		t.Errorf("(-Nimbus +ZooKeeper):\n%s", diff)
	}
	free, total := seen.Slots()
	if there.Status != cluster.Active || there.Workers[0].Phase != cluster.WorkerRunning || len(there.Errors) != len(live.Errors) ||
		free != 1 || total != 3 || seen.Host.Name != "127.0.0.1" {
		t.Errorf("%d of %d slots are free under %q, with %+v", free, total, seen.Host.Name, there)
	}
	if said, _ := succeed(t, "describe", live.Name, "--cluster", url); !strings.Contains(said, live.Plan.Workers[0].String()) {
		t.Errorf("describe: %s", said)
	}
	for _, args := range [][]string{{"kill", live.Name}, {"host"}, {"submit", "example:wordcount"}} {
		if _, said, exit := stormtui(t, append(args, "--cluster", url)...); exit == 0 || !strings.Contains(said, "only looked at") {
			t.Errorf("%s: exit status %d, %s", args[0], exit, said)
		}
	}
	if _, after, _ := conn.Children("/storm"); after.Cversion != before.Cversion {
		t.Error("the root's children changed")
	}
	if *capture != "" {
		captureTree(t, conn)
	}
}

var capture = flag.String("capture", "", "write the live tree to this `file`, for zkview's testdata")

func captureTree(t *testing.T, conn *zk.Conn) {
	all := map[string][]byte{}
	for left := []string{""}; len(left) > 0; left = left[1:] {
		data, _, err := conn.Get("/storm" + left[0])
		must(t, err)
		all[left[0]] = data
		names, _, err := conn.Children("/storm" + left[0])
		must(t, err)
		for _, name := range names {
			left = append(left, left[0]+"/"+name)
		}
	}
	text, err := json.MarshalIndent(all, "", "")
	must(t, err)
	must(t, os.WriteFile(*capture, append(text, '\n'), 0o644))
}
