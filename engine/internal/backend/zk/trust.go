package zk

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/embedded"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/seal"
	"stormtui/engine/internal/store"
)

// trust decides whose topologies may run programs, touch files and use the network on the host.
// Owners' names prove nothing: anyone who can reach the store can write any.
type trust struct {
	store    store.Store
	kinds    *kinds.Catalog
	root     string
	everyone bool
	keyPath  string
	// loaded is the key, and the reason if it is only this process's own.
	loaded   func() ([]byte, error)
	identity *seal.Identity
}

func newTrust(st store.Store, catalog *kinds.Catalog, root string, o Options) *trust {
	t := &trust{store: st, kinds: catalog, root: root, everyone: o.TrustSubmitters, keyPath: filepath.Join(o.KeyDir, "submit.key")}
	t.loaded = sync.OnceValues(func() (key []byte, err error) {
		err = errors.New("there is no config folder")
		if o.KeyDir != "" {
			key, err = loadKey(t.keyPath)
		}
		if err != nil {
			// With nowhere to keep a key, only what this very process submits is its own.
			key = []byte(rand.Text())
		}
		return key, err
	})
	t.identity = seal.NewIdentity(t.key)
	return t
}

func (t *trust) key() []byte {
	key, _ := t.loaded()
	return key
}

// hostKey returns what to seal code to, or nothing while there is no host.
func (t *trust) hostKey() (seal.Public, error) {
	host, ok := readHost(t.store.Tree().Find(masterPath))
	if ok && host.PublicKey == "" {
		return "", cluster.Errorf(cluster.Unavailable,
			"the host %s runs an older stormtui, which would need the topology's secrets in clear; upgrade the host", host.Name)
	}
	return host.PublicKey, nil
}

// loadKey reads the user's key, and makes it the first time.
func loadKey(path string) ([]byte, error) {
	const shortest = 16
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = makeKey(path)
		if err == nil {
			text, err = os.ReadFile(path)
		}
	}
	key := strings.TrimSpace(string(text))
	if err == nil && len(key) < shortest {
		err = fmt.Errorf("%s is too short to be a key", path)
	}
	return []byte(key), err
}

// makeKey links a finished file into place, so that racing processes agree on one key.
func makeKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(rand.Text()+rand.Text()+"\n"), 0o600); err != nil {
		return err
	}
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return os.Rename(draft, path) // Not every file system has links.
	}
	return nil
}

func (t *trust) mac(purpose string, data []byte) string {
	mac := hmac.New(sha256.New, t.key())
	fmt.Fprintf(mac, "%s\n%s\n%s", purpose, t.root, data)
	return hex.EncodeToString(mac.Sum(nil))
}

func (t *trust) sign(digest []byte) string { return t.mac("submission", digest) }

// keyID lets a submitter tell that the host has its key, and gives the key to nobody.
func (t *trust) keyID() string { return t.mac("identity", nil)[:16] }

func (t *trust) signed(s embedded.Submitted) bool {
	return hmac.Equal([]byte(s.Signature), []byte(t.sign(s.Digest)))
}

// vet is the host's own check, on what it is about to run.
func (t *trust) vet(s embedded.Submitted) error {
	if t.everyone || t.signed(s) {
		return nil
	}
	return t.refuseReach(s, "the host")
}

// admit tells a submitter early what the host, by its published setting, would say.
func (t *trust) admit(s embedded.Submitted) error {
	host, ok := readHost(t.store.Tree().Find(masterPath))
	if !ok || host.Trusts || host.KeyID == t.keyID() && t.signed(s) {
		return nil
	}
	return t.refuseReach(s, "the host "+host.Name)
}

func (t *trust) refuseReach(s embedded.Submitted, host string) error {
	var parts []string
	for _, e := range t.kinds.Effects(s.Topology) {
		switch {
		case e.Touches == 0:
			parts = append(parts, e.String()+", whose kind does not say what it touches")
		case e.Touches.NeedsTrust():
			parts = append(parts, e.String())
		}
	}
	if len(parts) == 0 {
		return nil
	}
	const shown = 5
	if len(parts) > shown {
		parts = append(parts[:shown], fmt.Sprintf("and %d more", len(parts)-shown))
	}
	return cluster.Errorf(cluster.Authorization,
		"%s runs programs, touches files and uses the network only for its own user, and %s has %s. "+
			"Use kinds such as generate and model, or have the host started with --trust-submitters",
		host, s.Name, strings.Join(parts, ", "))
}
