package zk_test

import (
	"strings"
	"testing"
	"time"

	zkclient "github.com/go-zookeeper/zk"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
)

func TestMetricsArePublishedOnlyForWhatSomeoneWatches(t *testing.T) {
	t.Setenv("HOST_PASSWORD", "1")
	t.Setenv("GUEST_PASSWORD", "2")
	u := newCluster(t)
	acl := append(zkclient.DigestACL(zkclient.PermAll, "host", "1"), zkclient.DigestACL(zkclient.PermRead, "guest", "2")...)
	_, err := plain(t, u).Create(u.Target.Root, nil, 0, acl)
	must(t, err)
	u.Target.User, u.Target.PasswordEnv = "host", "HOST_PASSWORD"
	host := u.host(t)
	for _, name := range []string{"seen", "unseen"} {
		submit(t, host, ticker(name, 1))
		awaitRunning(t, host, name, time.Time{})
	}

	// Even a user who may only read can ask.
	u.Target.User, u.Target.PasswordEnv, u.blind = "guest", "GUEST_PASSWORD", true
	guest := u.connect(t)
	if published := guest.Store().Tree().Find(string(records.Metrics)).Names(); len(published) > 0 {
		t.Errorf("with no watcher the host published %q", published)
	}
	guest.Watch(t.Context(), "seen")
	first := acked(awaitRunning(t, guest, "seen", time.Time{}))
	awaitTopology(t, guest, "seen", "to move on", func(top *cluster.Topology) bool { return acked(top) > first })
	if published := guest.Store().Tree().Find(string(records.Metrics)).Names(); len(published) != 1 || !strings.HasPrefix(published[0], "seen-") {
		t.Errorf("the host published %q", published)
	}
}
