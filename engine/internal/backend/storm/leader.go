package storm

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/guard"
	"stormtui/engine/topology"
)

// dialer finds the leading Nimbus. A follower's answers are wrong, so every
// command dials afresh.
type dialer struct {
	seeds       []string
	security    *tls.Config
	login       login
	noDiscovery bool
	patience    patience
}

type attempt struct {
	link *link
	err  error
}

// dial asks all seeds at once, so that a dead one costs no time.
func (d *dialer) dial(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts := make(chan attempt, len(d.seeds))
	for _, seed := range d.seeds {
		guard.Go(func() {
			l, err := d.through(ctx, seed)
			attempts <- attempt{l, err}
		})
	}
	var best *link
	var failures []*cluster.Error
	for range d.seeds {
		switch a := <-attempts; {
		case a.err != nil:
			failures = append(failures, refusal(a.err))
		case best != nil && (best.doubt == "" || a.link.doubt != ""):
			a.link.close()
		default:
			if best != nil {
				best.close()
			}
			best = a.link
			if best.doubt == "" {
				cancel()
			}
		}
	}
	if best == nil {
		return nil, merged(failures)
	}
	return best, nil
}

func merged(failures []*cluster.Error) error {
	messages := make([]string, len(failures))
	for i, f := range failures {
		messages[i] = f.Message
	}
	slices.Sort(messages)
	return cluster.Errorf(failures[0].Kind, "%s", strings.Join(slices.Compact(messages), "; "))
}

// through reaches the leader by way of one seed.
func (d *dialer) through(ctx context.Context, seed string) (*link, error) {
	l, err := d.greet(ctx, seed)
	if err != nil {
		return nil, err
	}
	leader := leaderOf(l.summary)
	switch {
	case len(l.summary.Masters) == 1 && leader != nil || leader != nil && d.address(leader) == seed && !d.noDiscovery:
		return l, nil
	case leader == nil:
		l.close()
		return nil, unavailable("Nimbus at %s knows of no leader; an election may be under way", seed)
	case d.noDiscovery:
		return d.vet(ctx, l, leader)
	}
	l.close()
	l, err = d.greet(ctx, d.address(leader))
	if err != nil {
		return nil, cluster.Errorf(refusal(err).Kind, "%s names %s as the leader, but %s; through a tunnel to the leader, use --no-discovery", seed, d.address(leader), refusal(err).Message)
	}
	return l, nil
}

// vet asks a seed who it is, since its address says nothing behind a tunnel.
func (d *dialer) vet(ctx context.Context, l *link, leader *wire.Master) (*link, error) {
	conf := parseConf(l.GetNimbusConf(ctx))
	host, named := conf.Get("storm.local.hostname").AsString()
	port, numbered := conf.Get("nimbus.thrift.port").AsInt()
	if named && !strings.EqualFold(host, leader.Host) || numbered && port != int64(leader.Port) {
		l.close()
		return nil, unavailable("Nimbus at %s is a follower, whose answers are wrong; connect to the leader, %s, or drop --no-discovery", l.address, d.address(leader))
	}
	if !named {
		l.doubt = fmt.Sprintf(" (with --no-discovery this may be a follower; the leader is %s)", d.address(leader))
	}
	return l, nil
}

func leaderOf(s *wire.Summary) *wire.Master {
	if i := slices.IndexFunc(s.Masters, func(m *wire.Master) bool { return m.Leads }); i >= 0 {
		return s.Masters[i]
	}
	return nil
}

func (d *dialer) address(m *wire.Master) string {
	port := m.Port
	if d.security != nil {
		port = m.TLSPort
	}
	return net.JoinHostPort(m.Host, strconv.Itoa(int(port)))
}

// withLeader runs f on a connection of its own.
func (d *dialer) withLeader(ctx context.Context, f func(*link) error) error {
	l, err := d.dial(ctx)
	if err != nil {
		return err
	}
	defer l.close()
	return f(l)
}

// parseConf takes a reply that holds JSON, and gives no conf for a bad one.
func parseConf(text string, err error) topology.Map {
	var conf topology.Map
	if err != nil || conf.UnmarshalJSON([]byte(text)) != nil {
		return nil
	}
	return conf
}
