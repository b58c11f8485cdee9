package store

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"stormtui/internal/peertest"
)

func TestSmallRecordsStayPlainAndChunksLeaveNoDebris(t *testing.T) {
	o := newRoot(t)
	s, conn := dial(t, o), plain(t, o)
	must(t, s.Multi(CreateOp("/small", []byte(`{"a":1}`)), CreateOp("/large", noise(1_200_000))))
	if data, _, err := conn.Get(o.Root + "/small"); string(data) != `{"a":1}` {
		t.Errorf("a plain client reads %q, %v", data, err)
	}
	must(t, s.Multi(SetOp("/large", noise(1_200_000), 0)))
	wantErr(t, s.Multi(CreateOp("/large", noise(1_200_000))), ErrNodeExists)
	if n := chunkSets(t, conn, o); n != 1 {
		t.Errorf("%d sets of chunks for one record", n)
	}
	must(t, s.Multi(DeleteOp("/large", 1)))
	if n := chunkSets(t, conn, o); n != 0 {
		t.Errorf("%d sets of chunks for no record", n)
	}
}

func TestTooManyOpsAreRefusedBeforeTheServerHangsUp(t *testing.T) {
	s := dial(t, newRoot(t))
	var ops []Op
	for i := range 20_000 {
		ops = append(ops, CreateOp("/"+strconv.Itoa(i), nil))
	}
	wantErr(t, s.Multi(ops...), ErrTooLarge)
	must(t, s.Multi(ops[0]))
}

func TestBulkyNodesAreDownloadedOnlyOnRequest(t *testing.T) {
	o := newRoot(t)
	whole, chunked := noise(500_000), noise(2_000_000)
	must(t, dial(t, o).Multi(CreateOp("/jars", nil), CreateOp("/jars/a", whole), CreateOp("/jars/b", chunked)))
	o, proxy := proxied(t, o)
	o.Bulky = []string{"/jars"}
	s := dial(t, o)
	if n := proxy.Downloaded(); n > 10_000 {
		t.Errorf("connecting downloaded %d bytes", n)
	}
	for path, data := range map[string][]byte{"/jars/a": whole, "/jars/b": chunked} {
		if n, err := s.Get(path); !bytes.Equal(n.Data, data) || s.Tree().Find(path).Size != len(data) {
			t.Errorf("%s has %d bytes (%v), and size %d in Tree", path, len(n.Data), err, s.Tree().Find(path).Size)
		}
	}
}

func TestInspectRefusesBeforeAnyWrite(t *testing.T) {
	o := newRoot(t)
	o.Root = strings.Replace(o.Root, "/tests/", "/", 1)
	conn, foreign := plain(t, o), errors.New("foreign")
	_, err := conn.Create(o.Root, nil, 0, zk.WorldACL(zk.PermAll))
	must(t, err)
	o.User, o.Password, o.Inspect = "ann", "secret", func(Reader) error { return foreign }
	_, err = Dial(t.Context(), newLoop(t), o)
	wantErr(t, err, foreign)
	if _, stat, err := conn.Get(o.Root); err != nil || stat.Cversion != 0 || stat.Aversion != 0 {
		t.Errorf("the root was changed: %+v, %v", stat, err)
	}
}

func wantRefusal(t *testing.T, o Options, kind error, words string) {
	t.Helper()
	s, err := Dial(t.Context(), newLoop(t), o)
	if err == nil {
		s.Close()
	}
	wantErr(t, err, kind)
	if !strings.Contains(err.Error(), words) || o.Password != "" && strings.Contains(err.Error(), o.Password) {
		t.Errorf("got %q, want %q and no password", err, words)
	}
}

func TestDigestProtectsEveryNode(t *testing.T) {
	o := newRoot(t)
	o.Root = strings.Replace(o.Root, "/tests/", "/", 1)
	anonymous := o
	o.User, o.Password = "class", "hunter2"
	must(t, dial(t, o).Multi(CreateOp("/a", nil), EphemeralOp("/a/b", noise(1_000_000))))

	conn := plain(t, o)
	must(t, conn.AddAuth("digest", []byte("class:hunter2")))
	nodes := []string{o.Root}
	for i := 0; i < len(nodes); i++ {
		if acl, _, err := conn.GetACL(nodes[i]); !slices.Equal(acl, zk.DigestACL(zk.PermAll, "class", "hunter2")) {
			t.Errorf("%s has the ACL %v, %v", nodes[i], acl, err)
		}
		names, _, _ := conn.Children(nodes[i])
		for _, name := range names {
			nodes = append(nodes, nodes[i]+"/"+name)
		}
	}
	if len(nodes) < 10 {
		t.Errorf("saw only %q", nodes)
	}
	wantRefusal(t, anonymous, ErrNoAuth, "no user and password")
	o.Password = "hunter3"
	wantRefusal(t, o, ErrNoAuth, "password is wrong")
}

func TestTheRootsACLServesSeveralUsers(t *testing.T) {
	o := newRoot(t)
	o.Root = strings.Replace(o.Root, "/tests/", "/", 1)
	_, err := plain(t, o).Create(o.Root, nil, 0, slices.Concat(
		zk.DigestACL(zk.PermAll, "a", "1"), zk.DigestACL(zk.PermAll, "b", "2"), zk.DigestACL(zk.PermRead, "guest", "3")))
	must(t, err)
	as := func(user, password string) Store {
		o.User, o.Password = user, password
		return dial(t, o)
	}
	must(t, as("a", "1").Multi(CreateOp("/n", nil)))
	must(t, as("b", "2").Multi(SetOp("/n", []byte("b"), 0)))
	guest := as("guest", "3")
	wantNode(t, guest, "/n", []byte("b"), 1)
	wantErr(t, guest.Multi(DeleteOp("/n", 1)), ErrNoAuth)
}

func TestAPasswordNeverSeemsToProtectAnOpenRoot(t *testing.T) {
	o := newRoot(t)
	must(t, dial(t, o).Multi(CreateOp("/n", nil)))
	o.User, o.Password = "class", "hunter2"
	wantRefusal(t, o, ErrNoAuth, "made without a password")
}

func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func TestDialSaysWhatIsWrong(t *testing.T) {
	ports, err := peertest.FreePorts(1)
	must(t, err)
	web := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(web.Close)
	for words, host := range map[string]string{
		"is down":         peertest.Loopback(ports[0]),
		"is frozen":       listen(t, func(c net.Conn) { _, _ = io.Copy(io.Discard, c) }),
		"is a web server": web.Listener.Addr().String(),
		"hung up":         listen(t, func(net.Conn) {}),
		`is not a ZooKeeper: it answered "SSH-2.0`: listen(t, func(c net.Conn) {
			_, _ = io.WriteString(c, "SSH-2.0-test\r\n")
			_, _ = io.Copy(io.Discard, c)
		}),
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			wantRefusal(t, Options{Hosts: []string{host}, Root: "/r", Patience: 2 * time.Second}, ErrUnavailable, words)
		})
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	z, err := peertest.StartSecureZooKeeper("DigestAuthenticationProvider.digestAlg=SHA-256")
	peertest.Check(t, err)
	t.Cleanup(z.Close)
	ca, err := os.ReadFile(z.Certificates.CA)
	must(t, err)
	pair, err := tls.LoadX509KeyPair(z.Certificates.Client, z.Certificates.Client)
	must(t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
	config.RootCAs.AppendCertsFromPEM(ca)

	o := Options{Hosts: []string{z.TLSAddress}, Root: "/r", TLS: config, Patience: 30 * time.Second}
	s := dial(t, o)
	must(t, s.Multi(CreateOp("/n", []byte("over TLS"))))
	wantNode(t, s, "/n", []byte("over TLS"), 0)

	// A SHA-1 digest would lock us out of this server, and its "auth" scheme alone
	// would let in anyone who has our certificate.
	withoutPassword := o
	withoutPassword.Root = "/above/guarded"
	guarded := withoutPassword
	guarded.User, guarded.Password = "class", "hunter2"
	must(t, dial(t, guarded).Multi(CreateOp("/n", []byte("a"))))
	wantNode(t, dial(t, guarded), "/n", []byte("a"), 0)
	wantRefusal(t, withoutPassword, ErrNoAuth, "no user and password")

	o.Patience = 2 * time.Second
	o.TLS = &tls.Config{Certificates: config.Certificates}
	wantRefusal(t, o, ErrUnavailable, "unknown authority")
	o.TLS = &tls.Config{RootCAs: config.RootCAs}
	wantRefusal(t, o, ErrUnavailable, "TLS")
	o.TLS = nil
	wantRefusal(t, o, ErrUnavailable, "TLS")
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"chunks":"A","parts":2,"bytes":600000}`))
	f.Add([]byte(`{"chunks":"../x","parts":1,"bytes":1}`))
	f.Add([]byte(`{"chunks":"A","parts":1000000000,"bytes":-1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, ok := parseManifest(data)
		if ok && (!ValidPath("/sets/"+m.Token) || strings.Contains(m.Token, "/") || m.Parts*chunkBytes > recordBytes) {
			t.Errorf("accepted %+v", m)
		}
	})
}
