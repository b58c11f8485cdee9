package kafka_test

import (
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

func TestWrongSettingsAreFoundWithoutABroker(t *testing.T) {
	t.Parallel()
	e := rig{T: t}.engine()
	for settings, want := range map[string]string{
		"topics: a":                             "needs the setting brokers",
		"brokers: 'h:x', topics: a":             `"h:x" is not HOST:PORT`,
		"brokers: 'PLAINTEXT://h:1', topics: a": "is not HOST:PORT",
		"brokers: h, topics: []":                "it names no topic",
		"brokers: h, topics: a/b":               "cannot be a topic's name",
		"brokers: h, topics: a, fields: [n]":    "text has no keys",
		"brokers: h, topics: a, user: u":        "needs the setting sasl",
		"brokers: h, topics: a, sasl: plain":    "needs the setting user",
		"brokers: h, topics: a, password: hush": `no setting "password"`,
		"brokers: h, topics: a, tls_key: k":     "needs the setting tls_cert",
		"brokers: 'h:1, i', topic: a, group: g": "",
	} {
		doc := e.Parse("t.yaml", []byte("name: t\nspouts: [{id: in, kind: kafka, with: {"+settings+"}}]"))
		switch found := e.Check(doc, nil).Findings(); {
		case want == "" && len(found) == 0:
		case want == "" || len(found) != 1 || found[0].Severity != topology.Error || !strings.Contains(found[0].Message, want):
			t.Errorf("%s: got %v, want %q", settings, found, want)
		}
	}
}

func TestTLSAndEachWayToLogIn(t *testing.T) {
	const password = "correct horse"
	t.Setenv("TEST_KAFKA_PASSWORD", password)
	certificates, err := peertest.WriteCertificates(t.TempDir())
	must(t, err)
	pair, err := tls.LoadX509KeyPair(certificates.Server, certificates.Server)
	must(t, err)
	options := []kfake.Opt{kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert}), kfake.EnableSASL()}
	mechanisms := []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}
	for _, mechanism := range mechanisms {
		options = append(options, kfake.Superuser(mechanism, "ann", password))
	}
	r, _ := fake(t, options...)
	r.write("password", "\uFEFF"+password+"\r\n")
	secure := "tls_ca: '" + certificates.CA + "', tls_cert: '" + certificates.Client + "', user: ann, "
	r.run(writing(3, "", secure+"sasl: plain, password_file: password, topic: in, value: n"))
	for _, mechanism := range mechanisms {
		must(t, os.RemoveAll(filepath.Join(r.dir, "out.txt")))
		r.run(reading(secure + "sasl: " + mechanism + ", password_env: TEST_KAFKA_PASSWORD, topics: in, until: end"))
		same(t, r.printed(), numbers(0, 3))
	}

	r.write("wrong", "incorrect horse")
	for settings, want := range map[string]string{
		secure + "sasl: plain, password_file: wrong":       `the login of "ann"`,
		secure + "sasl: plain, password_env: TEST_NOT_SET": "TEST_NOT_SET is not set",
		"tls: true": "is not trusted; give its authority as tls_ca",
	} {
		c := r.submit(reading(settings + ", topics: in"))
		if text := said(c.awaitSaying(want)); strings.Contains(text, "horse") {
			t.Errorf("a password is in:\n%s", text)
		}
		c.abandon()
	}
}

func TestABrokerThatIsAwayIsNamedAndWaitedFor(t *testing.T) {
	t.Parallel()
	data := kfake.DataDir(t.TempDir())
	r, broker := fake(t, data)
	r.produce("in", 3, numbers(0, 30)...)
	broker.Close()
	c := r.submit(`spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, until: end}}]
bolts: [{id: out, kind: kafka, with: {BROKERS, topic: out, value: value}, inputs: [{from: in}]}]`)
	c.awaitSaying("the broker at " + r.address + " is away")
	_, portText, err := net.SplitHostPort(r.address)
	must(t, err)
	port, err := strconv.Atoi(portText)
	must(t, err)
	fake(t, data, kfake.Ports(port))
	mentions(t, said(c.awaitEnd()), "is serving again")
	same(t, r.values("out"), numbers(0, 30))
}
