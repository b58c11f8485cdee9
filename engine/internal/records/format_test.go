package records

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"stormtui/engine/cluster"
)

// A stored type that screens also use would change the format whenever a screen
// needs another field.
func TestNoRecordHoldsATypeOfPackageCluster(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(path string, typ reflect.Type)
	visit = func(path string, typ reflect.Type) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		if typ.PkgPath() == reflect.TypeFor[cluster.Slot]().PkgPath() {
			t.Errorf("%s is a %s", path, typ)
		}
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(path, typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				visit(path+"."+field.Name, field.Type)
			}
		}
	}
	for _, r := range []any{Counter{}, Slots{}, Events{}, Claim{}, Base{}, Code{}, Tasks{}, Beats{}, Assignment{}, Backup{}, Errors{}, Report{}, Supervisor{}, Watcher{}, Served{}, Checkpoint{}} {
		visit(reflect.TypeOf(r).Name(), reflect.TypeOf(r))
	}
}

func rewritten[R Record](data []byte) ([]byte, error) {
	r, err := Decode[R](data)
	if err != nil {
		return nil, err
	}
	return Encode(*r), nil
}

func TestFormat1IsWrittenAgainByteForByte(t *testing.T) {
	rewrite := map[string]func([]byte) ([]byte, error){
		"assignments": rewritten[Assignment], "assignments_bak": rewritten[Backup], "claims": rewritten[Claim],
		"cluster": rewritten[marker], "code": rewritten[Code], "counter": rewritten[Counter], "events": rewritten[Events],
		"metrics": rewritten[Report], "pending": rewritten[Claim], "slots": rewritten[Slots], "supervisors": rewritten[Supervisor],
		"taskbeats": rewritten[Beats], "taskerrors": rewritten[Errors], "tasks": rewritten[Tasks], "topology": rewritten[Base],
	}
	for _, op := range fixture(t) {
		if len(op.Data) == 0 {
			continue
		}
		again, err := rewrite[strings.Split(op.Path, "/")[1]](op.Data)
		must(t, err)
		if diff := cmp.Diff(string(op.Data), string(again)); diff != "" {
			t.Errorf("%s: %s", op.Path, diff)
		}
	}
}

// fill gives every field of v, however deep, a value that is not zero.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0).UTC()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.Zero(v.Type().Key()), reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case v.CanFloat():
		v.SetFloat(1)
	}
}

// This fails for a new field of cluster.Metrics, until report.go stores it or it is listed here.
func TestWatchersGetEveryFigure(t *testing.T) {
	hostOnly := []string{"Sampled", "Windows", "Probe", "Kept", "Traces"}
	var sent cluster.Metrics
	v := reflect.ValueOf(&sent).Elem()
	for i := range v.NumField() {
		if !slices.Contains(hostOnly, v.Type().Field(i).Name) {
			fill(v.Field(i))
		}
	}
	report, err := Decode[Report](Encode(ReportOf(&sent)))
	must(t, err)
	if diff := cmp.Diff(&sent, report.Metrics(), cmpopts.IgnoreFields(sent, hostOnly...), cmpopts.IgnoreFields(cluster.ComponentMetrics{}, "Streams")); diff != "" {
		t.Error(diff)
	}
}
