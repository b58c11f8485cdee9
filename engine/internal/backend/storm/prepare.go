package storm

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/jar"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/check"
	"stormtui/engine/internal/conf"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func (s *submission) build(_ context.Context, record *cluster.Step) (err error) {
	if s.built, err = s.options.Kinds.Resolve(s.request.Topology, s.request.Dir).Build(); err != nil {
		return cluster.AsError(err, cluster.IllegalArgument)
	}
	note(record, "built", "%s and %s", rules.Plural(len(s.built.Spouts), "spout"), rules.Plural(len(s.built.Bolts), "bolt"))
	if s.request.Rules != rules.Storm {
		s.warn(fmt.Sprintf("the topology asks for the %s rules, but Apache Storm checks, numbers and places it by its own", s.request.Rules))
	}
	return nil
}

// collectConf sends what Storm's own client does: neither the defaults nor the
// user's storm.yaml, which describe this machine and not the cluster.
func (s *submission) collectConf(ctx context.Context, record *cluster.Step) error {
	err := s.withLeader(ctx, func(l *link) error {
		s.nimbusConf = parseConf(l.GetNimbusConf(ctx))
		return nil
	})
	if err != nil {
		return err
	}
	var sent topology.Layers
	for _, l := range s.request.Layers {
		if l.Name != topology.LayerDefaults && l.Name != topology.LayerStormYAML {
			sent = append(sent, l)
		}
	}
	sent = append(sent, conf.Generated(sent))
	s.sent = sent.Merged()
	s.layers = slices.Concat(topology.Layers{
		{Name: topology.LayerDefaults, Conf: stormRules.Defaults()},
		{Name: topology.LayerStormYAML, File: "on Nimbus", Conf: clusterConf(s.nimbusConf)},
	}, sent)
	for _, l := range s.layers {
		l.Conf = l.Conf.Masked()
		record.Layers = append(record.Layers, l)
	}
	note(record, "sent", "%s; the rest is the cluster's", rules.Plural(len(s.sent), "key"))
	s.warnOfUnsent()
	return nil
}

var unsetByDefault = slices.Concat(sizingKeys, []string{rules.MaxPending, rules.TickFreq, rules.SlotsPerTopology, rules.ExecutorsPerTopology})

// sameValue takes 768 and 768.0 for one, as Storm does.
func sameValue(a, b topology.Value) bool {
	x, isNumber := a.AsFloat()
	y, bothAre := b.AsFloat()
	return a.Equal(b) || isNumber && bothAre && x == y
}

// clusterConf is the part of Nimbus's conf that changes our verdict on a topology.
func clusterConf(nimbusConf topology.Map) topology.Map {
	defaults := stormRules.Defaults()
	return sortedByKey(slices.DeleteFunc(slices.Clone(nimbusConf), func(e topology.Entry) bool {
		usual := defaults.Get(e.Key)
		relevant := strings.HasPrefix(e.Key, "topology.") && !usual.IsNull() || slices.Contains(unsetByDefault, e.Key)
		return !relevant || sameValue(e.Value, usual)
	}))
}

func (s *submission) warnOfUnsent() {
	for _, e := range s.request.Layers.Effective() {
		if e.Layer != topology.LayerStormYAML || !strings.HasPrefix(e.Key, "topology.") {
			continue
		}
		if there, _ := s.layers.Lookup(e.Key); !there.Value.Equal(e.Value) {
			s.warn(fmt.Sprintf("%s comes from your storm.yaml, which is not sent to Nimbus; set it in the topology's conf", e.Key))
		}
	}
}

func (s *submission) checkName(_ context.Context, record *cluster.Step) error {
	if err := stormRules.CheckName(s.built.Name); err != nil {
		return err
	}
	note(record, "name", "Storm allows %q", s.built.Name)
	return nil
}

func (s *submission) checkActive(ctx context.Context, record *cluster.Step) error {
	return s.withLeader(ctx, func(l *link) error {
		note(record, "leader", "%s, Storm %s", l.address, leaderOf(l.summary).Version)
		switch live := listed(l.summary, s.built.Name); {
		case live == nil:
			note(record, "alive", "%d, none of that name", len(l.summary.Topologies))
			return nil
		case statusOf(live) == cluster.Killed:
			return cluster.Errorf(cluster.AlreadyAlive, "%s was killed, and holds its name until its wait is over; try again then, or use --name", live.Name)
		default:
			return cluster.Errorf(cluster.AlreadyAlive, "%s is already running as %s; kill it, or use --name", live.Name, live.ID)
		}
	})
}

func listed(summary *wire.Summary, name string) *wire.Listing {
	if i := slices.IndexFunc(summary.Topologies, func(l *wire.Listing) bool { return l.Name == name }); i >= 0 {
		return summary.Topologies[i]
	}
	return nil
}

func (s *submission) validate(ctx context.Context, record *cluster.Step) error {
	in := check.Input{Topology: s.request.Topology, Kinds: s.options.Kinds, Rules: stormRules, Layers: s.layers, Dir: s.request.Dir}
	if refused := check.Refusal(in); refused != nil {
		return refused
	}
	classes, err := jar.OpenClasspath(s.options.Jars)
	if err != nil {
		return cluster.AsError(err, cluster.InvalidParameter)
	}
	defer classes.Close()
	found := check.Run(in)
	v := &vetting{kinds: s.options.Kinds, topology: found.Topology, conf: s.sent, dir: s.request.Dir, classes: classes}
	for _, p := range found.Problems {
		if p.Severity == topology.Error {
			v.refuse("%s", strings.TrimSuffix(p.Message+"; "+p.Hint, "; "))
		}
	}
	v.run()
	s.binary = v.binary(ctx, s.options, !slices.ContainsFunc(s.seeds, isRemote) && !s.noDiscovery)
	s.warn(v.warnings...)
	if len(v.refusals) == 0 {
		described := *s.built
		described.Conf = s.sent.Without(rules.AuthScheme).Without(rules.AuthPayload)
		s.code, s.sent = encode(s.options.Kinds, s.built, classes), s.sent.With(recordKey, encodeRecord(&described, s.request.Digest))
		s.checkSize(ctx, v)
	}
	if len(v.refusals) > 0 {
		return cluster.Errorf(cluster.InvalidTopology, "%s cannot run on Storm:\n  %s", s.built.Name, strings.Join(distinct(v.refusals), "\n  "))
	}
	note(record, "expected", "%s in %s", rules.Plural(found.Tasks, "task"), rules.Plural(found.Executors, "executor"))
	s.noteOutputs(record)
	return nil
}

func distinct(lines []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(lines, func(line string) bool {
		defer func() { seen[line] = true }()
		return seen[line]
	})
}

func isRemote(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host != "localhost" && !net.ParseIP(host).IsLoopback()
}

// checkSize refuses a request that Nimbus would answer by hanging up.
func (s *submission) checkSize(ctx context.Context, v *vetting) {
	const key, envelope = "nimbus.thrift.max_buffer_size", 4 << 10
	limit, ok := s.nimbusConf.Get(key).AsInt()
	if !ok {
		limit = 1 << 20
	}
	code, err := thrift.NewTSerializer().Write(ctx, s.code)
	if size := len(code) + len(topology.Object(s.sent).String()) + envelope; err != nil {
		v.refuse("it cannot be encoded: %v", err)
	} else if size > int(limit) {
		v.refuse("its graph and conf take %d KiB, and Nimbus takes %d KiB in one call; split it, or raise %s there", size>>10, limit>>10, key)
	}
}

// noteOutputs also warns, since warnings are what a quiet submit shows.
func (s *submission) noteOutputs(record *cluster.Step) {
	for role, c := range s.built.Components() {
		if warning := s.options.Kinds.Plan(c, role).Storm.Warning; warning != "" {
			note(record, "output", "%s", warning)
			s.warn(warning)
		}
	}
}
