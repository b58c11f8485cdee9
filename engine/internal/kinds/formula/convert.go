package formula

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"stormtui/engine/internal/kinds/times"
	"stormtui/engine/topology"
)

func toGo(v topology.Value) any {
	switch v.Type() {
	case topology.BoolType:
		b, _ := v.AsBool()
		return b
	case topology.IntType:
		n, _ := v.AsInt()
		return int(n)
	case topology.BigIntType:
		return json.Number(v.String()) // the library can compare, print and encode that
	case topology.FloatType:
		f, _ := v.AsFloat()
		return f
	case topology.StringType:
		return v.String()
	case topology.ListType:
		items, _ := v.AsList()
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = toGo(item)
		}
		return list
	case topology.MapType:
		entries, _ := v.AsMap()
		m := make(map[string]any, len(entries))
		for _, e := range entries {
			m[e.Key] = toGo(e.Value)
		}
		return m
	default:
		return nil
	}
}

// scalar returns x as a value, if it is null, a boolean, a number or text.
func scalar(x any) (topology.Value, bool) {
	switch x := x.(type) {
	case nil:
		return topology.Value{}, true
	case bool:
		return topology.Bool(x), true
	case int:
		return topology.Int(int64(x)), true
	case int64:
		return topology.Int(x), true
	case json.Number:
		return topology.ParseInt(string(x))
	case float64:
		return topology.Float(x), true
	case string:
		return topology.String(x), true
	}
	return topology.Value{}, false
}

func fromGo(x any) (topology.Value, error) {
	switch x := x.(type) {
	case nil, bool, string, json.Number:
		v, _ := scalar(x)
		return v, nil
	case time.Time:
		return times.Text(x), nil
	case time.Duration:
		return topology.String(x.String()), nil
	}
	switch v := reflect.ValueOf(x); {
	case v.CanInt():
		return topology.Int(v.Int()), nil
	case v.CanUint():
		return topology.Int(int64(v.Uint())), nil
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return topology.Value{}, fmt.Errorf("the result is %v, as after a division by zero", x)
	case v.CanFloat():
		return topology.Float(v.Float()), nil
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return listFromGo(v)
	case v.Kind() == reflect.Map:
		return mapFromGo(v)
	}
	return topology.Value{}, errors.New("the result is not something that a tuple can hold")
}

func listFromGo(v reflect.Value) (_ topology.Value, err error) {
	items := make([]topology.Value, v.Len())
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = fromGo(v.Index(i).Interface())
	}
	return topology.List(items...), err
}

// mapFromGo sorts the keys, since Go's order would differ from run to run.
func mapFromGo(v reflect.Value) (topology.Value, error) {
	var entries topology.Map
	for key, item := range v.Seq2() {
		value, err := fromGo(item.Interface())
		if err != nil {
			return value, err
		}
		entries = append(entries, topology.Entry{Key: fmt.Sprint(key.Interface()), Value: value})
	}
	slices.SortFunc(entries, func(a, b topology.Entry) int { return strings.Compare(a.Key, b.Key) })
	return topology.Object(entries), nil
}
