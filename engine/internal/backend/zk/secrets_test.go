package zk_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	zkclient "github.com/go-zookeeper/zk"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/zk"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

// planted starts every secret of these tests.
const planted = "PLANTED"

// secretive has a secret wherever one fits. Its program repeats one in its logs
// and its errors, and its count keeps one as a key.
const secretive = `{name: secretive, resources: %q,
conf: {db.password: PLANTED-conf, url: "jdbc:mysql://db/app?password=PLANTED-url", topology.state.checkpoint.interval.ms: 100,
  topology.worker.childopts: -Djavax.net.ssl.keyStorePassword=PLANTED-option},
spouts: [{id: numbers, kind: generate, conf: {api.token: PLANTED-own}, with: {rate: 50, fields: {secret: {choice: [PLANTED-row]}}}}],
bolts: [{id: count, kind: count, stateful: true, with: {by: [secret]}, inputs: [{from: numbers, grouping: fields, fields: [secret]}]}]}`

const talkative = `{name: talkative, spouts: [{id: s, kind: shell, outputs: {default: [a]},
  with: {command: [sh, -c, 'echo "login failed with $DB_PASSWORD and $1" >&2; exit 1', sh, --password=PLANTED-argument], env: {DB_PASSWORD: PLANTED-env}}}]}`

// wantNothingInClear reads every node as anyone could.
func wantNothingInClear(t *testing.T, u user, secret string) {
	t.Helper()
	conn, nodes := plain(t, u), 0
	for paths := []string{u.Target.Root}; len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		data, _, err := conn.Get(path)
		names, _, listErr := conn.Children(path)
		if errors.Is(errors.Join(err, listErr), zkclient.ErrNoNode) {
			continue
		}
		must(t, errors.Join(err, listErr))
		for _, name := range names {
			paths = append(paths, path+"/"+name)
		}
		nodes++
		text := path + string(data)
		for word := range strings.SplitSeq(string(data), `"`) {
			decoded, _ := base64.StdEncoding.DecodeString(word)
			text += string(decoded)
		}
		if at := strings.Index(text, secret); at >= 0 {
			t.Errorf("%s holds %.40s", path, text[at:])
		}
		if _, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			t.Errorf("%s is an archive that anyone can unpack", path)
		}
	}
	if nodes < 20 {
		t.Errorf("only %d nodes were read", nodes)
	}
}

func awaitCheckpoint(t *testing.T, c *zk.Cluster, id string) {
	t.Helper()
	eventually(t, "a checkpoint", func() bool { return len(c.Store().Tree().Find(records.Checkpoints.Path(id)).Names()) > 0 })
}

func TestNoNodeHoldsASecret(t *testing.T) {
	t.Parallel()
	u, ctx, resources := newCluster(t), t.Context(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(resources, "keystore"), []byte(planted), 0o600))
	host, ann, bob := u.host(t), u.named("ann").connect(t), u.named("bob").connect(t)
	id := submit(t, ann, fmt.Sprintf(secretive, resources)).ID
	submit(t, host, talkative)
	awaitTopology(t, bob, "secretive", "to count", func(top *cluster.Topology) bool { return acked(top) > 20 })
	awaitCheckpoint(t, bob, id)
	awaitTopology(t, bob, "talkative", "to fail", func(top *cluster.Topology) bool {
		return top.Metrics != nil && strings.Contains(fmt.Sprint(top.Metrics.Logs), "login failed with") && len(top.Errors) > 0
	})

	// Ann can open the code, and Bob cannot.
	target := cluster.Target{Name: "secretive", Force: true}
	must(t, ann.UpdateConf(ctx, target, topology.Map{}.With("new.password", topology.String(planted+"-ann"))))
	must(t, bob.UpdateConf(ctx, target, topology.Map{}.With("db.password", topology.String(planted+"-bob")).With("topology.max.spout.pending", topology.Int(77))))
	awaitTopology(t, bob, "secretive", "to take Bob's conf", func(top *cluster.Topology) bool { return top.Metrics.Component("numbers").MaxPending == 77 })
	wantNothingInClear(t, u, planted)

	must(t, bob.Rebalance(ctx, target, cluster.Rebalance{Wait: noWait, Workers: new(2)}))
	top := awaitTopology(t, bob, "secretive", "to be rebalanced", func(top *cluster.Topology) bool {
		return top.Status == cluster.Active && len(top.Workers) == 2 && top.Trouble == ""
	})
	if got := top.Conf.Get("url").String(); got != "jdbc:mysql://db/app?password="+topology.Masked {
		t.Errorf("a watcher sees %q", got)
	}
	stored, _, err := records.Get[records.Code](host.Store(), records.Codes.Path(id))
	must(t, err)
	code, err := stored.Open(id, host.Identity())
	must(t, err)
	if got := fmt.Sprint(code.Conf.Get("db.password"), code.Conf.Get("new.password"), code.Conf.Get("url")); strings.Count(got, planted) != 3 || !strings.Contains(got, "-bob") {
		t.Errorf("the host runs with %s", got)
	}
	must(t, host.Close(ctx))
	wantNothingInClear(t, u, planted)
}

func TestAHostWithoutTheKeySaysSoAndGivesWayToOneWithIt(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	first, stranger := u.host(t), u.named("bob").host(t)
	submit(t, first, ticker("sealed", 1))
	eventually(t, "the standby's warning", func() bool { return strings.Contains(stranger.Snapshot().Host.Warning, "lacks the host's key") })
	if warning := first.Snapshot().Host.Warning; warning != "" {
		t.Errorf("the host warns that %s", warning)
	}

	must(t, first.Close(t.Context()))
	awaitTopology(t, stranger, "sealed", "to be refused", func(top *cluster.Topology) bool { return strings.Contains(top.Trouble, "submit.key") })
	back := time.Now()
	awaitRunning(t, u.host(t), "sealed", back)
	eventually(t, "the other to stand by", func() bool { return stranger.Snapshot().Host.Standby })
}

func TestNothingIsSubmittedInClearToAHostOfTheLastRelease(t *testing.T) {
	t.Parallel()
	c := newCluster(t).connect(t)
	offerSlots(t, c.Store())
	must(t, c.Store().Multi(store.EphemeralOp("/nimbus_master", []byte(`{"format":1,"name":"old@lab","trust_submitters":false,"key_id":"00"}`))))
	wantRefusal(t, cluster.Finish(t.Context(), prepare(t, c, ticker("new", 1))).Err, cluster.Unavailable, "old@lab", "upgrade")
}
