package rules

import (
	"slices"
	"strconv"

	"stormtui/engine/topology"
)

// shape is what Storm's validator for a structured key lets pass.
type shape struct {
	fits func(topology.Value) bool
	want string
}

func (k Key) shaped(s shape) Key { k.shape = &s; return k }

var (
	kryoShape = shape{
		listOf(func(v topology.Value) bool { return isText(v) || mapWith(isText)(v) }),
		"a list whose items are class names, or maps of class name to serializer class",
	}
	consumersShape = shape{
		listOf(plugin(func(m topology.Map) bool {
			hint, given := m.Lookup("parallelism.hint")
			n, whole := hint.AsInt()
			return given && (hint.IsNull() || whole && n == int64(int32(n)))
		})),
		"a list of maps, each with class and an integer parallelism.hint",
	}
	loggersShape = shape{
		listOf(plugin(func(m topology.Map) bool { return orNull(isMap)(m.Get("arguments")) })),
		"a list of maps, each with class and perhaps a map of arguments",
	}
	reportersShape = shape{
		listOf(plugin(func(m topology.Map) bool {
			filter, given := m.Lookup("filter")
			entries, _ := filter.AsMap()
			return !given || isMap(filter) && orNull(isText)(entries.Get("class"))
		})),
		"a list of maps, each with class and perhaps a filter, which is a map",
	}
	constraintsShape = shape{
		func(v topology.Value) bool { return listOf(listOf(isText))(v) || mapWith(isConstraint)(v) },
		"a list of lists of component ids, or a map of component id to maxNodeCoLocationCnt and incompatibleComponents",
	}
	blobsShape = shape{mapWith(isMap), "a map of blob keys to maps"}
)

type test = func(topology.Value) bool

func isText(v topology.Value) bool { return v.Type() == topology.StringType }
func isMap(v topology.Value) bool  { return v.Type() == topology.MapType }

func orNull(fits test) test {
	return func(v topology.Value) bool { return v.IsNull() || fits(v) }
}

func listOf(fits test) test {
	return func(v topology.Value) bool {
		items, ok := v.AsList()
		return ok && !slices.ContainsFunc(items, func(item topology.Value) bool { return !fits(item) })
	}
}

func mapWith(fits test) test {
	return func(v topology.Value) bool {
		entries, ok := v.AsMap()
		return ok && !slices.ContainsFunc(entries, func(e topology.Entry) bool { return !fits(e.Value) })
	}
}

// plugin takes a map that names a class. Storm's validators let a null pass for
// either, and its daemons then fail on it.
func plugin(rest func(topology.Map) bool) test {
	return func(v topology.Value) bool {
		m, _ := v.AsMap()
		return isText(m.Get("class")) && rest(m)
	}
}

func isConstraint(v topology.Value) bool {
	entries, ok := v.AsMap()
	for _, e := range entries {
		switch e.Key {
		case "maxNodeCoLocationCnt":
			_, err := strconv.ParseInt(e.Value.String(), 10, 32)
			ok = ok && err == nil && e.Value.Type() != topology.FloatType
		case "incompatibleComponents":
			ok = ok && (e.Value.Type() != topology.ListType || listOf(isText)(e.Value))
		default:
			ok = false
		}
	}
	return ok
}
