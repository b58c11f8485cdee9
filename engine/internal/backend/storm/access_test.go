//go:build !race

package storm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

// javaOnly needs no binary, so its jar is empty.
const javaOnly = `{name: words, spouts: [{id: words, kind: java, with: {class: org.apache.storm.testing.TestWordSpout}, outputs: {default: [word]}}]}`

func submission(t *testing.T, c cluster.Cluster, text string) cluster.Submission {
	t.Helper()
	e := newEngine(t, app.Settings{})
	request, err := e.Request(e.Parse("test.yaml", []byte(text)), c.Snapshot())
	must(t, err)
	return c.Submit(request)
}

func connect(t *testing.T, url string) (cluster.Cluster, error) {
	c, err := newEngine(t, app.Settings{}).Connect(t.Context(), url)
	if err == nil {
		t.Cleanup(func() { c.Close(t.Context()) })
	}
	return c, err
}

func wantRefusal(t *testing.T, url, words string) {
	t.Helper()
	if _, err := connect(t, url); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want %q", url, err, words)
	}
}

func TestMutualTLS(t *testing.T) {
	p, _ := realStorm(t)
	secured := "storm://" + p.tlsAddress
	wantRefusal(t, secured, "TLS")
	t.Setenv("STORMTUI_TLS", "true")
	wantRefusal(t, secured, "is not trusted")
	t.Setenv("STORMTUI_TLS_CA", p.certificates.CA)
	wantRefusal(t, secured, "client certificate")
	stranger, err := peertest.WriteCertificates(t.TempDir())
	must(t, err)
	t.Setenv("STORMTUI_TLS_CERT", stranger.Client)
	t.Setenv("STORMTUI_TLS_KEY", stranger.Client)
	wantRefusal(t, secured, "client certificate")

	t.Setenv("STORMTUI_TLS_CERT", p.certificates.Client)
	t.Setenv("STORMTUI_TLS_KEY", p.certificates.Client)
	wantRefusal(t, p.url(), "nimbus.thrift.tls.port")
	c, err := connect(t, secured)
	must(t, err)
	progress := cluster.Finish(t.Context(), submission(t, c, javaOnly))
	live := refresh(t, c).Topology("words")
	if progress.Err != nil || live == nil || !strings.Contains(live.Owner, "client") {
		t.Fatalf("submitted with %v, and got %+v; want it owned by the certificate's subject", progress.Err, live)
	}
	if shown := fmt.Sprint(live.Conf, progress.Steps); strings.Contains(shown, "keystore-secret") {
		t.Error("the cluster's keystore password is shown")
	}
	must(t, c.Kill(t.Context(), cluster.Target{Name: "words"}, new(time.Duration)))
}

func TestAFollowerLeadsToTheLeader(t *testing.T) {
	p, leader := realStorm(t)
	follower := p.follower(t)
	dead, err := peertest.FreePorts(1)
	must(t, err)

	c, err := connect(t, "storm://"+peertest.Loopback(dead[0])+","+follower)
	must(t, err)
	if progress := cluster.Finish(t.Context(), submission(t, c, javaOnly)); progress.Err != nil {
		t.Fatal(progress.Err)
	}
	must(t, c.Deactivate(t.Context(), cluster.Target{Name: "words"}))
	if live := refresh(t, leader).Topology("words"); live.Status != cluster.Inactive {
		t.Errorf("the leader says that it is %s", live.Status)
	}

	t.Setenv("STORMTUI_NO_DISCOVERY", "true")
	wantRefusal(t, "storm://"+follower, "is a follower")
	_, err = connect(t, "storm://"+follower+","+p.Nimbus)
	must(t, err)
}

func TestZooKeeperIsNotANimbus(t *testing.T) {
	p, _ := realStorm(t)
	wantRefusal(t, "storm://"+p.ZooKeeper, "is not a Nimbus")
}

// follower starts a second Nimbus, under another host name since Storm files
// them by that. Its node is removed with it, as it would outlast the tests.
func (p *peers) follower(t *testing.T) (address string) {
	address, stop, err := p.AddNimbus(map[string]any{"storm.local.hostname": "localhost"})
	must(t, err)
	conn := p.zooKeeper(t)
	t.Cleanup(func() {
		stop()
		must(t, conn.Delete("/storm/nimbuses/localhost", -1))
	})
	// Nimbus opens its port once to try it, and again well before it answers.
	await(t, "an answer from the follower", func() bool {
		_, err := connect(t, "storm://"+address)
		return err == nil || !strings.Contains(err.Error(), "is frozen") && !strings.Contains(err.Error(), "is down")
	})
	return address
}
