package account

import (
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/lang"
)

// Translated returns a step with its purpose, facts and reasons in the user's language.
func Translated(s cluster.Step) cluster.Step {
	if lang.Current() == lang.English {
		return s
	}
	names := givenNames(s)
	s.About = lang.Text(s.About)
	s.Decided = changed(s.Decided, func(f *cluster.Fact) {
		f.Text = lang.Text(f.Text)
		if !names[f.Label] {
			f.Label = lang.Text(f.Label)
		}
	})
	s.Conf = changed(s.Conf, func(c *cluster.ConfChange) { c.Why = lang.Text(c.Why) })
	return s
}

// givenNames are the labels that name a component or a layer, and so are not words to translate.
func givenNames(s cluster.Step) map[string]bool {
	names := map[string]bool{}
	for _, l := range s.Layers {
		names[l.Name] = true
	}
	if s.After != nil {
		for _, c := range s.After.Components() {
			names[c.ID] = true
		}
	}
	return names
}

func changed[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}

var layerMeanings = []cluster.Fact{
	{Label: topology.LayerDefaults, Text: "defaults.yaml, which comes with the engine."},
	{Label: topology.LayerStormYAML, Text: "The settings of one installation, for all its topologies."},
	{Label: topology.LayerConfFile, Text: "Each file under conf_files, in order: a program would read these into its Config."},
	{Label: topology.LayerSubmit, Text: "The file's own conf: the Config that a program gives to submitTopology."},
	{Label: topology.LayerOptions, Text: "The Java property of that name, which the launch script sets; here, --storm-options."},
	{Label: topology.LayerFlag, Text: "key=value on the command line, for this one submission."},
	{Label: topology.LayerGenerated, Text: "What the client adds last: the topology's ZooKeeper credentials."},
}

// LayerMeanings says what each conf layer is, lowest first, if the step collected them.
func LayerMeanings(s cluster.Step) []cluster.Fact {
	if len(s.Layers) == 0 {
		return nil
	}
	return changed(layerMeanings, func(f *cluster.Fact) { f.Text = lang.Text(f.Text) })
}

// JSONConf explains json_conf and gives each component's, if the step wrote them.
func JSONConf(s cluster.Step) (about string, confs []cluster.Fact) {
	var added string
	switch {
	case s.Before == nil || s.After == nil:
		return "", nil
	case s.Name == cluster.StepBuild:
		about = "json_conf is a component's own conf, sent as JSON: what its kind asks for (getComponentConfiguration), " +
			"and over that what the file sets (addConfigurations). In that component's tasks it wins over the topology's conf."
		added = "from its kind: %s"
	case s.Name == cluster.StepNormalize:
		about = "Nimbus writes each component's number of tasks into its json_conf, and stores the topology that way."
		added = "from nimbus: %s"
	default:
		return "", nil
	}
	before := map[string]topology.Map{}
	for _, c := range s.Before.Components() {
		before[c.ID] = c.Conf
	}
	for _, c := range s.After.Components() {
		text := Value("", topology.Object(c.Conf))
		if keys := newKeys(before[c.ID], c.Conf); keys != nil {
			text += "\n" + lang.Textf(added, strings.Join(keys, ", "))
		}
		confs = append(confs, cluster.Fact{Label: c.ID, Text: text})
	}
	return lang.Text(about), confs
}

func newKeys(before, after topology.Map) (keys []string) {
	for _, e := range after {
		if old, had := before.Lookup(e.Key); !had || !old.Equal(e.Value) {
			keys = append(keys, e.Key)
		}
	}
	return keys
}
