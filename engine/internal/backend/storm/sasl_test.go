//go:build !race

package storm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

// secured starts a Nimbus that leads a cluster of its own, under that root of the shared ZooKeeper.
func (p *peers) secured(t *testing.T, root, plugin, jaas string, conf map[string]any, jvm ...string) (url string) {
	conf["storm.zookeeper.root"] = root
	conf["storm.thrift.transport"] = "org.apache.storm.security.auth." + plugin
	if jaas != "" {
		file := filepath.Join(t.TempDir(), "jaas.conf")
		must(t, os.WriteFile(file, []byte("StormServer { "+jaas+"; };"), 0o644))
		conf["java.security.auth.login.config"] = file
	}
	address, stop, err := p.AddNimbus(conf, jvm...)
	must(t, err)
	t.Cleanup(stop)
	url = "storm://" + address
	await(t, "an answer", func() bool {
		_, err := connect(t, url)
		return strings.Contains(fmt.Sprint(err), "wants SASL; set STORMTUI_SASL")
	})
	return url
}

// enter waits for the Nimbus to lead.
func enter(t *testing.T, url string) (c cluster.Cluster) {
	t.Helper()
	await(t, "a leader", func() bool {
		var err error
		c, err = connect(t, url)
		if err != nil && cluster.AsError(err, cluster.Authorization).Kind == cluster.Authorization {
			t.Fatal(err)
		}
		return err == nil
	})
	return c
}

func wantOwner(t *testing.T, c cluster.Cluster, name, owner string) {
	t.Helper()
	progress := cluster.Finish(t.Context(), submission(t, c, strings.Replace(javaOnly, "name: words", "name: "+name, 1)))
	if live := refresh(t, c).Topology(name); progress.Err != nil || live.Owner != owner {
		t.Errorf("submitted with %v, and got %+v; want it owned by %s", progress.Err, live, owner)
	}
}

func TestDigestLogin(t *testing.T) {
	p, _ := realStorm(t)
	url := p.secured(t, "/digest", "digest.DigestSaslTransportPlugin",
		`org.apache.storm.shade.org.apache.zookeeper.server.auth.DigestLoginModule required user_ann="sécret, x"`, map[string]any{})
	t.Setenv("STORMTUI_SASL", "plain")
	t.Setenv("STORMTUI_SASL_USER", "ann")
	wantRefusal(t, url, "storm.thrift.transport names")
	t.Setenv("STORMTUI_SASL", "digest")
	t.Setenv("STORMTUI_ZK_PASSWORD", "sécret, x")
	wantRefusal(t, url, "has no password")
	t.Setenv("STORMTUI_SASL_PASSWORD", "wrong")
	wantRefusal(t, url, "refused the DIGEST-MD5 login")
	wantRefusal(t, p.url(), "takes no SASL")

	config := t.TempDir()
	t.Setenv("STORMTUI_CONFIG_DIR", config)
	must(t, os.WriteFile(filepath.Join(config, "password"), []byte("sécret, x\r\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(config, "config.yaml"),
		[]byte("clusters:\n  prod:\n    url: "+url+"\n    sasl: {mechanism: digest, user: ann, password_file: password}\n"), 0o600))
	wantOwner(t, enter(t, "prod"), "words", "ann")
}

func TestKerberosLogin(t *testing.T) {
	p, _ := realStorm(t)
	kdc, err := peertest.StartKDC()
	peertest.Check(t, err)
	t.Cleanup(kdc.Stop)
	dir := t.TempDir()
	file := func(name string) string { return filepath.Join(dir, name) }
	for _, pair := range [][2]string{{"storm/localhost", "nimbus"}, {"other/localhost", "other"}, {"ann", "stale"}, {"ann", "ann"}} {
		peertest.Check(t, kdc.Keytab(pair[0], file(pair[1])))
	}
	peertest.Check(t, kdc.Kinit("ann", file("ann"), file("cache")))
	byAddress := p.secured(t, "/kerberos", "kerberos.KerberosSaslTransportPlugin",
		fmt.Sprintf(`com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true keyTab=%q storeKey=true principal=%q`,
			file("nimbus"), "storm/localhost@"+peertest.Realm),
		map[string]any{"storm.principal.tolocal": "org.apache.storm.security.auth.KerberosPrincipalToLocal"}, "-Djava.security.krb5.conf="+kdc.Config)
	url := strings.Replace(byAddress, "127.0.0.1", "localhost", 1)

	t.Setenv("STORMTUI_SASL", "kerberos")
	t.Setenv("KRB5_CONFIG", kdc.Config)
	t.Setenv("KRB5CCNAME", file("absent"))
	wantRefusal(t, url, "there is no ticket cache")
	t.Setenv("KRB5CCNAME", "KEYRING:persistent:0")
	wantRefusal(t, url, "only files can be read")
	t.Setenv("KRB5CCNAME", "FILE:"+file("cache"))
	wantOwner(t, enter(t, url), "by-cache", "ann")
	wantRefusal(t, byAddress, "the KDC refused a ticket for storm/127.0.0.1")
	t.Setenv("STORMTUI_SASL_SERVICE", "other")
	wantRefusal(t, url, "the KDC gave a ticket for other/localhost")

	t.Setenv("STORMTUI_SASL_SERVICE", "storm/localhost@"+peertest.Realm)
	t.Setenv("STORMTUI_SASL_KEYTAB", file("cache"))
	wantRefusal(t, url, "is not a keytab")
	t.Setenv("STORMTUI_SASL_KEYTAB", file("stale"))
	wantRefusal(t, url, "the key is wrong or out of date")
	t.Setenv("STORMTUI_SASL_KEYTAB", file("ann"))
	wantOwner(t, enter(t, byAddress), "by-keytab", "ann")

	text, err := os.ReadFile(kdc.Config)
	must(t, err)
	must(t, os.WriteFile(file("krb5.conf"), text, 0o644))
	t.Setenv("KRB5_CONFIG", file("krb5.conf"))
	kdc.Stop()
	wantRefusal(t, url, "the KDC that "+file("krb5.conf")+" names cannot be reached")
}

const heavy = `{name: NAME,
  spouts: [{id: src, kind: java, with: {class: org.apache.storm.testing.TestWordSpout}, outputs: [word]}],
  bolts: [{id: heavy, kind: java, with: {class: org.apache.storm.testing.TestGlobalCount}, outputs: [n], inputs: [src], parallelism: 2,
    conf: {topology.tasks: 3, topology.component.resources.onheap.memory.mb: 300, topology.component.cpu.pcore.percent: 150}}]}`

// The two share a Nimbus because each takes seconds to start.
func TestPlainLoginAndTheResourceAwareScheduler(t *testing.T) {
	p, _ := realStorm(t)
	url := p.secured(t, "/plain", "plain.PlainSaslTransportPlugin", "", map[string]any{
		"storm.scheduler": "org.apache.storm.scheduler.resource.ResourceAwareScheduler", "topology.worker.max.heap.size.mb": 700,
	})
	t.Setenv("STORMTUI_SASL", "plain")
	t.Setenv("STORMTUI_SASL_USER", "bob")
	c := enter(t, url)
	offerSlotsUnder(t, p.zooKeeper(t), "/plain/supervisors", "node1", 7)
	await(t, "the supervisor", func() bool { return len(refresh(t, c).Supervisors) == 1 })
	named := func(name string) string { return strings.Replace(heavy, "NAME", name, 1) }
	e := newEngine(t, app.Settings{})
	predict := func(name string) cluster.Progress {
		scratch, err := e.Scratch(refresh(t, c))
		must(t, err)
		defer scratch.Close(t.Context())
		return cluster.Finish(t.Context(), submission(t, scratch, named(name)))
	}

	planned := predict("first")
	placed := cluster.Finish(t.Context(), submission(t, c, named("first")))
	if diff := cmp.Diff(layoutOf(placed.Plan), layoutOf(planned.Plan)); diff != "" || len(placed.Plan.Workers) != 2 {
		t.Fatalf("%v and %v (-Nimbus +plan):\n%s", placed, planned.Err, diff)
	}
	if slot := planned.Plan.Workers[0].String(); !strings.HasPrefix(slot, "node1:?") {
		t.Errorf("the plan names %s, though Nimbus tells no free port", slot)
	}
	await(t, "the resources in use", func() bool { return refresh(t, c).Supervisors[0].Used.CPU == 330 })
	live := refresh(t, c).Topology("first")
	if why, ok := live.Explainer.Why(3); live.Owner != "bob" || !ok || why.Slot.Port < 6700 || len(why.Rounds) == 0 {
		t.Errorf("owned by %s, and task 3 is explained by %+v", live.Owner, why)
	}

	const lack = "not enough CPU: the topology needs 330%, and only 70% of the cluster's 400% is free"
	second := cluster.Finish(t.Context(), submission(t, c, named("second")))
	if said := fmt.Sprint(second.Warnings); !strings.Contains(said, lack) || !strings.Contains(refresh(t, c).Topology("second").Trouble, lack) {
		t.Errorf("submit warns %s", said)
	}
	if refused := predict("third").Err; refused == nil || !strings.Contains(refused.Message, lack) {
		t.Errorf("plan says %v", refused)
	}
	err := c.Rebalance(t.Context(), cluster.Target{Name: "first"}, cluster.Rebalance{Parallelism: map[string]int{"heavy": 3}})
	if !strings.Contains(fmt.Sprint(err), "would leave first without workers") {
		t.Errorf("a rebalance past the CPU: %v", err)
	}
}
