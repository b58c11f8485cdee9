package zk

import (
	"fmt"

	"stormtui/engine/internal/store"
)

// outranked reports whether one who stands by could open more of the topologies
// than this process can. A host without the key must not keep out one with it.
func (e *election) outranked(tree *store.Tree) bool {
	standbys := tree.Find(standbyDir)
	own := e.cluster.LockedOut(e.trust.identity.Public())
	if own == 0 || standbys == nil {
		return false
	}
	for _, node := range standbys.Children {
		if standby, _ := readHost(node); e.cluster.LockedOut(standby.PublicKey) < own {
			return true
		}
	}
	return false
}

// keyWarning says what this process could not resume as host, if anything.
func (e *election) keyWarning(host hostRecord) string {
	if _, err := e.trust.loaded(); err != nil {
		return fmt.Sprintf("this process cannot keep a submit.key (%v), so no later host can resume what is sealed to it", err)
	}
	own := e.trust.identity.Public()
	if host.PublicKey != "" && host.PublicKey != own {
		return fmt.Sprintf("this process lacks the host's key, so it could not resume the host's topologies: "+
			"copy the host's submit.key to %s, and start it again", e.trust.keyPath)
	}
	if locked := e.cluster.LockedOut(own); locked > 0 {
		return fmt.Sprintf("this process lacks the key to %d of the topologies, and cannot run those: "+
			"copy the earlier host's submit.key to %s, and start it again", locked, e.trust.keyPath)
	}
	return ""
}
