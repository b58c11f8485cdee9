package app

import "stormtui/engine/internal/memory"

// LimitMemory makes the garbage collector keep the whole process within the
// memory that topologies' budgets follow.
func LimitMemory() { memory.LimitCollector() }
