package zk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/zkview"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
	"stormtui/engine/internal/target"
)

const chooseAnother = "nothing was written; choose a root of its own, such as /stormtui"

// ErrRealCluster is returned for the root of a real Storm or JStorm, which Observe opens.
var ErrRealCluster = errors.New("this root holds a real Apache Storm or JStorm cluster")

// Observe opens such a root, strictly read-only.
func Observe(ctx context.Context, t target.Target, o Options) (cluster.Cluster, error) {
	way, err := storeOptions(t, o)
	if err != nil {
		return nil, err
	}
	return zkview.Connect(ctx, t.String(), way)
}

// inspectRoot accepts a root that is empty, or a cluster that this release can use.
func inspectRoot(root store.Reader) error {
	err := records.Recognize(root)
	if err != nil && !errors.Is(err, records.ErrForeign) {
		return err
	}
	names, listErr := root.Children("/")
	switch {
	case listErr != nil:
		return listErr
	case err != nil && zkview.Owner(names) != "":
		return ErrRealCluster
	case err != nil:
		return fmt.Errorf("this root holds %s; %s", describe(names), chooseAnother)
	case len(names) > 0:
		return nil
	}
	// Another program may keep its data in the root itself.
	node, err := root.Get("/")
	if err == nil && node.Size > 0 {
		return fmt.Errorf("this root holds %d bytes of another program's data; %s", node.Size, chooseAnother)
	}
	return err
}

// inspectAbove refuses a root inside a cluster, where an empty node is still in use.
func inspectAbove(path string, names []string) error {
	if owner := ownerOf(names); owner != "" {
		return fmt.Errorf("this root lies inside %s, which holds %s; %s", path, owner, chooseAnother)
	}
	return nil
}

// ownerOf knows a cluster's root by its children.
func ownerOf(names []string) string {
	has := func(signs ...string) (n int) {
		for _, sign := range signs {
			if slices.Contains(names, sign) {
				n++
			}
		}
		return n
	}
	switch {
	case has("cluster", "slots", "claims") == 3:
		return "a stormtui cluster"
	case zkview.Owner(names) != "":
		return "a real " + zkview.Owner(names) + " cluster"
	}
	return ""
}

func describe(names []string) string {
	const shown = 8
	list := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return "nodes that are not a stormtui cluster's: " + list
}
