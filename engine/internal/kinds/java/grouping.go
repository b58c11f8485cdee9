package java

import (
	"context"
	"errors"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// Grouping returns the custom grouping of an input, or nil if its class has not been loaded.
func Grouping(in topology.Input) component.Grouping {
	if !isLoaded(in.With) {
		return nil
	}
	return &grouping{}
}

// grouping asks the JVM about each tuple of a sender that is not Java. A Java
// sender applies the grouping itself, so the connection waits for a first tuple.
type grouping struct {
	ctx                component.Context
	stream, subscriber string
	conn               *jvm.Conn
	frames             jvm.Writer
}

func (g *grouping) Attach(ctx component.Context, stream, subscriber string) {
	g.ctx, g.stream, g.subscriber = ctx, stream, subscriber
}

func (g *grouping) Prepare([]string, []int) error {
	if g.ctx.Virtual() {
		return errVirtual
	}
	return nil
}

func (g *grouping) connect() error {
	w := g.ctx.Worker()
	s, err := sessionOf(w)
	if err != nil {
		return err
	}
	s.loggers.Store(g.ctx.TaskID(), g.ctx.Log())
	_, g.conn, err = s.dial(g.ctx.Lifetime(), w, "grouping", topology.Map{
		{Key: "task", Value: number(g.ctx.TaskID())},
		{Key: "stream", Value: topology.String(g.stream)},
		{Key: "subscriber", Value: topology.String(g.subscriber)},
	})
	if err != nil {
		return err
	}
	context.AfterFunc(g.ctx.Lifetime(), g.conn.Close)
	g.frames = g.conn.Writer()
	return nil
}

func (g *grouping) ChooseTasks(dst []int, values []topology.Value) ([]int, error) {
	if g.conn == nil {
		if err := g.connect(); err != nil {
			return dst, err
		}
	}
	g.frames.Bytes = g.frames.Bytes[:0]
	if !g.frames.Begin(jvm.Tuple).Values(values...).End() {
		return dst, errors.New("a tuple holds an object of a JVM that has died")
	}
	if err := g.conn.Write(g.frames.Bytes); err != nil {
		return dst, err
	}
	chosen, err := g.conn.Await(g.ctx.Lifetime())
	for _, v := range objects.Items(chosen) {
		task, _ := v.AsInt()
		dst = append(dst, int(task))
	}
	return dst, err
}
