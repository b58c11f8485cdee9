package zk

import "stormtui/engine/internal/store"

// Store lets tests write as a client that skips the pipeline would.
func (c *Cluster) Store() *store.ZooKeeper { return c.store }
