package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/kinds/java/loader"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// JavaSettings say where Java classes come from, and when they may be run. Their jars are in StormSettings.
type JavaSettings struct {
	// StormHome has Storm's jars under lib. The default is STORM_HOME.
	StormHome string
	// Main is the class whose main is called, with Args, when a jar is opened.
	Main string
	Args []string
	// Load lets Open load the classes of a file.
	Load bool
}

// javaState is what JVMs have made for an engine.
type javaState struct {
	// busy is held while a JVM is at work, so that one job is not done twice.
	busy sync.Mutex

	mu sync.Mutex
	// asked is set once the user has had classes loaded. From then on they are meant to run.
	asked bool
	// key is the loader.Key that classes fit.
	key     string
	classes *loader.Classes
	jars    map[string]*loader.Captured
}

func (e *Engine) classpath(first ...string) (jvm.Classpath, error) {
	home := cmp.Or(e.settings.Java.StormHome, os.Getenv("STORM_HOME"))
	return jvm.Find(home, slices.Concat(first, e.settings.Storm.Jars))
}

// HasClasses reports whether doc names Java classes that LoadClasses could load.
func HasClasses(doc document.Document) bool {
	_, loaded := objects.AnyLoaded(doc.Topology())
	return doc.Format() != document.Jar && !loaded && loader.Key(doc.Topology()) != ""
}

// ClassesAreDue reports whether the user wants classes loaded, and those of doc are not.
func (e *Engine) ClassesAreDue(doc document.Document) bool {
	e.java.mu.Lock()
	asked := e.java.asked
	e.java.mu.Unlock()
	return (asked || e.settings.Java.Load) && HasClasses(doc) && e.classesOf(doc) == nil
}

// LoadClasses has a JVM build doc's Java objects, which runs the user's code. From then on, checks
// of a document with those objects know their streams, conf and mistakes, and its requests run them.
// It does nothing if neither they nor the jars have changed since the last time.
func (e *Engine) LoadClasses(ctx context.Context, doc document.Document) error {
	if !HasClasses(doc) || slices.ContainsFunc(doc.Problems(), isError) {
		return nil
	}
	e.java.busy.Lock()
	defer e.java.busy.Unlock()
	cp, err := e.classpath()
	if err != nil {
		return err
	}
	if old := e.classesOf(doc); old != nil && old.Classpath.Build == cp.Build {
		return nil
	}
	classes, err := loader.Load(ctx, cp, doc.Topology())
	if err != nil {
		return err
	}
	e.java.mu.Lock()
	defer e.java.mu.Unlock()
	e.java.asked = true
	e.java.key, e.java.classes = loader.Key(doc.Topology()), classes
	return nil
}

// RequestToRun is Request for a topology that is about to run, so it first loads the classes if
// the user has given their jars. Apache Storm can construct simple classes without a JVM here.
func (e *Engine) RequestToRun(ctx context.Context, doc document.Document, on *cluster.Snapshot) (cluster.Request, error) {
	e.java.mu.Lock()
	asked := e.java.asked || e.settings.Java.Load
	e.java.mu.Unlock()
	optional := !asked && on != nil && on.Kind == cluster.Storm
	req, unread := e.Request(doc, on)
	onWorkers := !req.Layers.Merged().Get("topology.classpath").IsNull()
	if !HasClasses(doc) || !asked && len(e.settings.Storm.Jars) == 0 || optional && onWorkers {
		return req, unread
	}
	err := e.LoadClasses(ctx, doc)
	if optional && (errors.Is(err, jvm.ErrNoStorm) || errors.Is(err, jvm.ErrNoJDK)) {
		return req, unread
	}
	if err != nil {
		return req, err
	}
	return e.Request(doc, on)
}

func (e *Engine) classesOf(doc document.Document) *loader.Classes {
	if jar, ok := doc.(*jarDocument); ok {
		if len(jar.refused) > 0 {
			return nil
		}
		return jar.captured.Classes
	}
	e.java.mu.Lock()
	defer e.java.mu.Unlock()
	if e.java.classes == nil || e.java.key != loader.Key(doc.Topology()) {
		return nil
	}
	return e.java.classes
}

// withClassProblems also drops the note that asks for classes to be loaded, when that was tried and failed.
func withClassProblems(found, ofClasses []document.Problem) []document.Problem {
	if len(ofClasses) == 0 {
		return found
	}
	return slices.Concat(ofClasses, slices.DeleteFunc(found, func(p document.Problem) bool { return p.Code == "not-checked" }))
}

// withClasses returns doc's topology with whatever has been loaded for it, and the mistakes found in that.
func (e *Engine) withClasses(doc document.Document) (*topology.Topology, []document.Problem) {
	classes := e.classesOf(doc)
	if classes == nil {
		return doc.Topology(), nil
	}
	t, found := classes.Bind(doc.Topology())
	var problems []document.Problem
	for _, p := range found {
		problems = append(problems, kinds.Placed(p, nil))
	}
	return t, problems
}
