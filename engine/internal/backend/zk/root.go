package zk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

const chooseAnother = "nothing was written; choose a root of its own, such as /stormtui"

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
	case has("storms", "workerbeats", "nimbuses", "leader-lock") > 0 && has("assignments", "supervisors") > 0:
		return "an Apache Storm cluster (reach it as storm://NIMBUS:6627)"
	case has("topology", "taskbeats", "nimbus_master", "assignments_bak") > 0 && has("assignments", "supervisors") > 0:
		return "a JStorm cluster"
	}
	return ""
}

func describe(names []string) string {
	const shown = 8
	list := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	if owner := ownerOf(names); owner != "" && !slices.Contains(names, "claims") {
		return owner + ": " + list
	}
	return "nodes that are not a stormtui cluster's: " + list
}
