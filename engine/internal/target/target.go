// Package target says where a cluster is and how to get in: cluster URLs, the
// user's named clusters, passwords and certificates.
package target

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/store"
)

// What a URL may leave out.
const (
	defaultRoot      = "/stormtui"
	defaultZKPort    = "2181"
	defaultStormPort = "6627"
)

const forms = "local, zk://host:2181[,host2:2181][/root] or storm://host:6627[,host2:6627]"

// Target is a cluster and the way in. It holds no secret, only where to find one.
type Target struct {
	Kind cluster.Kind
	// Name is its name in the user's config file, if it came from there.
	Name string
	// Hosts are host:port pairs: the ensemble, or the Nimbus seeds.
	Hosts []string
	// Root is the cluster's node in ZooKeeper.
	Root string
	Access
}

// String returns the URL in full, or "local".
func (t Target) String() string {
	if t.Kind == cluster.Local {
		return string(cluster.Local)
	}
	return string(t.Kind) + "://" + strings.Join(t.Hosts, ",") + t.Root
}

// Parse reads "local" or a cluster's URL. The empty text is "local". Its errors
// never repeat text that might hold a password.
func Parse(text string) (Target, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == string(cluster.Local) {
		return Target{Kind: cluster.Local}, nil
	}
	if strings.ContainsAny(text, "@?#") {
		return Target{}, errors.New("a cluster URL takes no user, password or options: " + CredentialsHint)
	}
	scheme, rest, found := strings.Cut(text, "://")
	hosts, root, _ := strings.Cut(rest, "/")
	root = "/" + strings.TrimSuffix(root, "/")
	switch kind := cluster.Kind(strings.ToLower(scheme)); {
	case found && kind == cluster.ZooKeeper:
		return parseZooKeeper(hosts, root)
	case found && kind == cluster.Storm && root == "/":
		seeds, err := parseHosts(hosts, defaultStormPort)
		return Target{Kind: kind, Hosts: seeds}, err
	case found && kind == cluster.Storm:
		return Target{}, fmt.Errorf("a storm:// URL has no path; leave out %q", root)
	}
	return Target{}, fmt.Errorf("%q is not a cluster; write %s", text, forms)
}

func parseZooKeeper(hosts, root string) (Target, error) {
	if root == "/" {
		root = defaultRoot
	}
	if !store.ValidPath(root) || strings.Contains(root, " ") {
		return Target{}, fmt.Errorf("%q cannot be a root in ZooKeeper; write one like %s", root, defaultRoot)
	}
	if strings.HasPrefix(root+"/", "/zookeeper/") {
		return Target{}, fmt.Errorf("/zookeeper is the server's own; choose a root like %s", defaultRoot)
	}
	ensemble, err := parseHosts(hosts, defaultZKPort)
	return Target{Kind: cluster.ZooKeeper, Hosts: ensemble, Root: root}, err
}

func parseHosts(list, defaultPort string) ([]string, error) {
	var hosts []string
	for item := range strings.SplitSeq(list, ",") {
		host, err := parseHost(strings.TrimSpace(item), defaultPort)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}

func parseHost(text, defaultPort string) (string, error) {
	if !strings.Contains(text, ":") || strings.HasSuffix(text, "]") {
		text += ":" + defaultPort
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		return "", fmt.Errorf("%q is not host:port; an IPv6 address goes in brackets, as [::1]:%s", text, defaultPort)
	}
	if host == "" {
		return "", fmt.Errorf("the cluster URL lacks a host; write %s", forms)
	}
	if !validHost(host) {
		return "", fmt.Errorf("%q is not a host name or an address", host)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", fmt.Errorf("the port of %s must be a number from 1 to 65535", host)
	}
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), nil
}

func validHost(host string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if address, err := netip.ParseAddr(host); err == nil {
		return strings.Trim(address.Zone(), allowed) == ""
	}
	return strings.Trim(host, allowed) == ""
}
