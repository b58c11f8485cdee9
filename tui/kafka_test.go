package tui_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

func TestAFormOffersTopicsOnceAKeyAsks(t *testing.T) {
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "clicks", "payments"))
	if err != nil {
		t.Fatal(err)
	}
	defer broker.Close()
	d := open(t, pipeline).Press("a").Pick("spout kafka").Fill("brokers", broker.ListenAddrs()[0]).Fill("topics", "pay")
	d.See("Ctrl-L").Gone("payments").Press("ctrl+l").See("payments").Press("right", "enter")
	holds(t, d.Draft(), "topics: [payments]")
}
