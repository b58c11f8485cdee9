package java

import (
	"cmp"
	"regexp"
	"strings"
)

// Component is what a serialized spout, bolt or grouping says of itself.
type Component struct {
	// Class is the user's own, inside any wrappers of Storm's. It is empty for
	// what is no Java object.
	Class    string
	Stateful bool
	// Command is set for Flux's shell components.
	Command []string
	// Key is set for PartialKeyClass.
	Key []string
}

var (
	className = regexp.MustCompile(`^[\pL_$][\pL\pN_$.]*$`)
	// Storm's builders put these around a user's bolt.
	wrapper = regexp.MustCompile(`^org\.apache\.storm\.(trident\.)?topology\.\w*(Executor|Forwarder)$`)
)

// Describe looks into a serialized component or grouping.
func Describe(serialized []byte) Component {
	var c Component
	o, _ := Read(serialized) // the classes come first, so a part is enough
	for range maxDepth {
		if o == nil || !className.MatchString(o.Class) {
			break
		}
		c.Class = o.Class
		inner := cmp.Or(o.Field("bolt"), o.Field("_bolt"))
		if inner == nil || !wrapper.MatchString(o.Class) {
			break
		}
		c.Stateful = c.Stateful || strings.HasSuffix(o.Class, ".StatefulBoltExecutor")
		o = inner
	}
	switch {
	case c.Class == PartialKeyClass:
		c.Key = texts(o.Field("fields").Field("fields"))
	case strings.HasPrefix(c.Class, "org.apache.storm.flux.wrappers."):
		c.Command = texts(cmp.Or(o.Field("command"), o.Field("_command")))
	}
	return c
}

func texts(list *Object) (all []string) {
	for _, item := range list.List() {
		all = append(all, item.String())
	}
	return all
}
