package zk

import (
	"stormtui/engine/internal/seal"
	"stormtui/engine/internal/store"
)

// Identity lets tests open what this process can.
func (c *Cluster) Identity() *seal.Identity { return c.election.trust.identity }

// Store lets tests write as a client that skips the pipeline would.
func (c *Cluster) Store() *store.ZooKeeper { return c.store }
