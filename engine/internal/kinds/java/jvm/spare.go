package jvm

import (
	"context"
	"errors"
	"sync"
)

// spare is the JVM that last built a topology's objects. Running the topology there
// saves a start, and keeps what its main left in static fields. A process has one at most.
var spare struct {
	sync.Mutex
	key string
	jvm *JVM
	// prepare brings a new JVM to the same state, and may be nil.
	prepare func(context.Context, *JVM) error
}

// Keep leaves j for the first run of the topology that key stands for.
func Keep(key string, j *JVM, prepare func(context.Context, *JVM) error) {
	spare.Lock()
	old := spare.jvm
	spare.key, spare.jvm, spare.prepare = key, j, prepare
	spare.Unlock()
	if old != nil {
		old.Kill(errors.New("the JVM was replaced"))
	}
}

// Take returns a JVM for a new run of the topology that key stands for.
func Take(ctx context.Context, key string, cp Classpath) (*JVM, error) {
	var j *JVM
	var prepare func(context.Context, *JVM) error
	spare.Lock()
	if spare.key == key {
		j, prepare = spare.jvm, spare.prepare
		spare.jvm = nil
	}
	spare.Unlock()
	if j != nil && !j.Dead() {
		return j, nil
	}
	j, err := Start(ctx, cp)
	if err != nil || prepare == nil {
		return j, err
	}
	if err := prepare(ctx, j); err != nil {
		j.Kill(err)
		return nil, err
	}
	return j, nil
}
