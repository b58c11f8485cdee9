package zkview

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/thriftdata"
	"stormtui/engine/internal/store"
	"stormtui/internal/peertest"
)

// Capture writes a tree's data by path, for testdata.
func Capture(root cluster.Node, file string) error {
	all := map[string][]byte{}
	each(root.(*node), func(n *node) { all[n.path] = n.data })
	text, err := json.MarshalIndent(all, "", "")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(text, '\n'), 0o644)
}

func each(n *node, visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		each(child, visit)
	}
}

// captured is a source that notes what is fetched or listed.
type captured struct {
	data   map[string][]byte
	denied string
	read   sync.Map
}

func load(t peertest.T, engine string) *captured {
	text, err := os.ReadFile("testdata/" + engine + ".json")
	peertest.Check(t, err)
	c := &captured{}
	peertest.Check(t, json.Unmarshal(text, &c.data))
	return c
}

func (c *captured) children(parent string) (names []string) {
	for p := range c.data {
		if p != "" && strings.TrimSuffix(path.Dir(p), "/") == parent {
			names = append(names, path.Base(p))
		}
	}
	return names
}

func (c *captured) Stat(p string) (store.Stat, error) {
	return store.Stat{Size: len(c.data[p]), Children: len(c.children(p)), Listed: int64(len(c.children(p)))}, nil
}

func (c *captured) note(p string) error {
	c.read.Store(p, true)
	if p != "" && p == c.denied {
		return store.ErrNoAuth
	}
	return nil
}

func (c *captured) Data(p string) ([]byte, error)       { return c.data[p], c.note(p) }
func (c *captured) Children(p string) ([]string, error) { return c.children(p), c.note(p) }
func (c *captured) Close()                              {}

// view returns a snapshot, and all that the Store screen can show of it.
func (c *captured) view(t *testing.T) (*cluster.Snapshot, string) {
	watched, err := connect(t.Context(), "zk://z/root", func(context.Context) (source, error) { return c, nil })
	peertest.Check(t, err)
	peertest.Check(t, watched.Close(t.Context()))
	var text strings.Builder
	each(watched.Snapshot().Store.(*node), func(n *node) { text.WriteString(n.path + "\n" + n.Content() + "\n") })
	return watched.Snapshot(), text.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
			return
		}
	}
	if strings.Contains(text, "hunter2") || strings.Contains(text, "cannot be decoded") {
		t.Errorf("a secret or an undecoded record in\n%s", text)
	}
}

func TestACapturedJStormTree(t *testing.T) {
	s, text := load(t, "jstorm").view(t)
	wantAll(t, text, "stormName: generated0", "componentId: __topology_master", "topologyMasterId:", "hostname: node", "IllegalStateException")
	running := s.Topology("generated0")
	free, total := s.Slots()
	if running.Status != cluster.Active || len(running.Workers) == 0 || total != 180 || free != total-len(running.Workers) ||
		len(running.Errors) != 1 || strings.Contains(running.Errors[0].Message, "hunter2") {
		t.Errorf("%+v, with %d of %d slots free", running, free, total)
	}
}

func TestSecretsAreNeverFetchedAndARefusalIsShown(t *testing.T) {
	tree := load(t, "storm")
	secrets := []string{"/credentials", "/credentials/t-1-1", "/secretkeys", "/secretkeys/NIMBUS", "/plugin"}
	for _, p := range secrets {
		tree.data[p] = []byte("hunter2")
	}
	_, text := tree.view(t)
	wantAll(t, text, "status: active", "executor_node_port:", "executor_stats:", "Not fetched")
	for _, p := range secrets {
		if _, read := tree.read.Load(p); read {
			t.Errorf("%s was read", p)
		}
	}
	tree.denied = "/storms"
	if s, _ := tree.view(t); !strings.Contains(s.Stale, "does not let this user read /storms") {
		t.Errorf("a protected folder gave %q", s.Stale)
	}
}

func TestATopologyShowsAsItsNodesAppear(t *testing.T) {
	whole, bare := load(t, "jstorm"), load(t, "jstorm")
	maps.DeleteFunc(bare.data, func(p string, _ []byte) bool { return strings.Contains(p, "generated0") })
	c := &Cluster{source: bare}
	before, err := c.look(t.Context(), &cluster.Snapshot{})
	peertest.Check(t, err)
	c.source = whole
	after, err := c.look(t.Context(), before)
	peertest.Check(t, err)
	if len(before.Topologies) != 0 || len(after.Topologies) != 1 {
		t.Errorf("%d topologies, and then %d", len(before.Topologies), len(after.Topologies))
	}
	wantAll(t, fmt.Sprint(after.Events), "created /tasks/generated0", "created /assignments/generated0", "created /topology/generated0")
	if again, _ := c.look(t.Context(), after); again.Store != after.Store || len(again.Events) != len(after.Events) {
		t.Error("a tree that has not changed is shown anew")
	}
}

// FuzzDecoders is FuzzRecord's quick inner part.
func FuzzDecoders(f *testing.F) {
	for _, engine := range []string{"storm", "jstorm"} {
		for _, data := range load(f, engine).data {
			f.Add(unpacked(data))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, _ := thriftdata.ParseBinary(data)
		for _, r := range []record{decode(data), {thrift: value}} {
			n := node{path: "/assignments/t", data: data, record: func() record { return r }}
			if text := n.Content(); len(text) > 2*maxShown+100*len(data) {
				t.Errorf("%d bytes are shown as %d", len(data), len(text))
			}
		}
	})
}

func unpacked(data []byte) []byte {
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(r)
	}
	return data
}

func packed(plain []byte) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write(plain) // into memory
	w.Close()
	return b.Bytes()
}

func TestRecordsPastTheBoundsAreRefused(t *testing.T) {
	for want, data := range map[string][]byte{
		"unpacks to over":  packed(make([]byte, maxUnpacked+1)),
		"nested more than": packed(bytes.Repeat([]byte{12, 0, 1}, 100)),
		"ends too soon":    []byte("\xac\xed\x00\x05\x7c\x7f\xff\xff\xff\xff\xff\xff\xff"),
		"zstd":             []byte("\x28\xb5\x2f\xfd"),
	} {
		if err := decode(data).err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzRecord puts the data in each record's place. Storm's goes in unpacked, so
// that mutations reach the Thrift.
func FuzzRecord(f *testing.F) {
	trees := []*captured{load(f, "storm"), load(f, "jstorm")}
	paths := [][]string{slices.Sorted(maps.Keys(trees[0].data)), slices.Sorted(maps.Keys(trees[1].data))}
	for i, tree := range trees {
		for at, p := range paths[i] {
			if data := unpacked(tree.data[p]); len(data) > 4 {
				f.Add(i == 0, uint8(at), data)
			}
		}
	}
	f.Fuzz(func(t *testing.T, storm bool, at uint8, data []byte) {
		i := 1
		if storm {
			i, data = 0, packed(data)
		}
		tree := &captured{data: maps.Clone(trees[i].data)}
		tree.data[paths[i][int(at)%len(paths[i])]] = data
		s, _ := tree.view(t)
		for _, running := range s.Topologies {
			ascending := slices.IsSortedFunc(running.Plan.Tasks, func(a, b cluster.Task) int { return a.ID - b.ID })
			if !ascending || len(running.Workers) != len(running.Plan.Workers) || running.Name == "" {
				t.Errorf("screens cannot trust %+v", running)
			}
		}
	})
}
