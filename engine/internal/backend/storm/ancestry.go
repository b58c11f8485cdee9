package storm

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"stormtui/engine/internal/backend/storm/jar"
)

// What is known of storm-client's classes, for when its jar is not at hand.
var (
	// onEveryWorker matches its packages that hold components and groupings.
	onEveryWorker = regexp.MustCompile(`^org\.apache\.storm\.(bolt|coordination|drpc|grouping|spout|task|testing|topology)\.`)
	// needsWrapper matches the bolts that only Storm's Java builders can make runnable.
	needsWrapper = regexp.MustCompile(`^org\.apache\.storm\.(` +
		`topology\.base\.Base(Basic|Batch|Windowed|Stateful|StatefulWindowed)Bolt|topology\.I(Basic|Windowed|Stateful|StatefulWindowed)Bolt|` +
		`bolt\.JoinBolt|coordination\.IBatchBolt|drpc\.PrepareRequest|` +
		`testing\.(IdentityBolt|PrepareBatchBolt|TestConfBolt|TestWordCounter|TestWordBytesCounter))$`)
	// confFromArguments matches the spouts whose conf depends on an argument.
	confFromArguments = regexp.MustCompile(`^org\.apache\.storm\.testing\.Test(Word|Planner)Spout$`)
)

// ancestry is what a class inherits, as far as the user's jars tell.
type ancestry struct {
	// wrapped is the ancestor, if any, that makes it need a wrapper.
	wrapped string
	// configures is the ancestor, if any, whose getComponentConfiguration may return something.
	configures string
}

// ancestryOf follows a class's superclasses, and all their interfaces.
func ancestryOf(name string, classes jar.Classpath) (ancestry, error) {
	var a ancestry
	// Superclasses come before interfaces, so the first getComponentConfiguration is the one in force.
	overridden := false
	queue := []string{name}
	for i := 0; i < len(queue); i++ {
		if a.wrapped == "" && needsWrapper.MatchString(queue[i]) {
			a.wrapped = queue[i]
		}
		class, err := classes.Class(queue[i])
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return a, fmt.Errorf("%s: %w", queue[i], err)
		}
		if !overridden && class.Configures {
			a.configures = queue[i]
		}
		overridden = overridden || class.Configures || class.ConfiguresNothing
		if !slices.Contains(queue, class.Super) {
			queue = slices.Insert(queue, i+1, class.Super)
		}
		for _, other := range class.Interfaces {
			if !slices.Contains(queue, other) {
				queue = append(queue, other)
			}
		}
	}
	return a, nil
}

// refusal says why a worker cannot run the class as Nimbus would construct it, or is nil.
func (a ancestry) refusal(name string) error {
	if a.wrapped == "" {
		return nil
	}
	if a.wrapped != name {
		name += ", which descends from " + a.wrapped + ","
	}
	return fmt.Errorf("%s runs only inside a wrapper that Java code adds; %s", name, useJVM)
}
