package component_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stormtui/engine/app"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func TestMain(m *testing.M) {
	// A folder that does not exist keeps the user's own storm.yaml out.
	os.Setenv("STORMTUI_CONFIG_DIR", filepath.Join(os.TempDir(), "stormtui-no-config"))
	m.Run()
}

// pause describes its settings, and has no Plan.
var pause = component.Kind{
	Name: "pause", NewBolt: func() component.Bolt { return &first{} }, Touches: component.RealClock,
	Takes: []component.Setting{
		{Name: "wait", Aliases: []string{"delay"}, Type: component.Duration, Default: topology.String("1s"), Help: "how long"},
		{Name: "mode", Type: component.Choice, Choices: []string{"fixed", "random"}, Help: "how"},
	},
}

const visits = "name: t\nspouts: [{id: in, kind: generate, with: {count: 1, fields: {city: [Oslo]}}}]\n"

func withBolt(bolt string) []byte {
	return []byte(visits + "bolts: [{id: it, inputs: [{from: in}], " + bolt + "}]\n")
}

func newEngine(t *testing.T) *app.Engine {
	t.Helper()
	e, err := app.New(app.Settings{Registry: &component.Registry{Described: []component.Kind{firstKind, pause}}})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestAProgramsOwnKindIsCheckedAndFixedLikeABuiltInOne(t *testing.T) {
	e := newEngine(t)
	for _, c := range []struct{ bolt, code, fixed string }{
		{"kind: first", component.CodeSettingMissing, ""},
		{"kind: first, with: {by: citty}", component.CodeUnknownField, "by: city"},
		{"kind: pause, with: {waitt: 1s}", component.CodeUnknownSetting, "wait: 1s"},
		{"kind: pause, with: {delay: soon}", component.CodeSettingInvalid, ""},
		{"kind: pause, with: {mode: randon}", component.CodeSettingInvalid, "mode: random"},
	} {
		doc := e.Parse("t.yaml", withBolt(c.bolt))
		problems := e.Check(doc, nil).Problems
		if len(problems) != 1 || problems[0].Code != c.code || problems[0].Line != 3 || (problems[0].Fix != nil) != (c.fixed != "") {
			t.Errorf("%s: got %+v, want one %s", c.bolt, problems, c.code)
			continue
		}
		if c.fixed == "" {
			continue
		}
		fixed, err := doc.Apply(problems[0].Fix.Edits...)
		if err != nil {
			t.Fatal(err)
		}
		if left := e.Check(fixed, nil).Problems; len(left) > 0 || !strings.Contains(string(fixed.Text()), c.fixed) {
			t.Errorf("%s: the fix gave %s, with %v", c.bolt, fixed.Text(), left)
		}
	}
}

func TestVirtualTimeRefusesAKindThatNeedsTheRealClock(t *testing.T) {
	e := newEngine(t)
	request, err := e.Request(e.Parse("t.yaml", withBolt("kind: pause")), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = e.Execute(t.Context(), request, app.Execution{Virtual: true})
	if err == nil || !strings.Contains(err.Error(), "the pause component it cannot run in virtual time") {
		t.Errorf("got %v", err)
	}
}
