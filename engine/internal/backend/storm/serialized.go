package storm

import (
	"encoding/base64"

	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// serialized returns the object that a JVM built from these settings, or nil if none did.
func serialized(with topology.Map) []byte {
	l, _ := objects.LoadedIn(with)
	object, err := base64.StdEncoding.DecodeString(l.Serialized)
	if err != nil || len(object) == 0 {
		return nil
	}
	return object
}

// ownJars returns the jars and folders of classes to ship: those that the topology's objects
// were built from, or else those of --jar. Storm's own are never shipped.
func ownJars(t *topology.Topology, given []string) ([]string, error) {
	if l, ok := objects.AnyLoaded(t); ok {
		return l.Jars, nil
	}
	return jvm.Own(given)
}

// vetObject checks an object that Nimbus is to construct. conf is what the file sets on its component.
func (v *vetting) vetObject(owner, class string, with, conf topology.Map) {
	if serialized(with) != nil {
		return
	}
	v.object(owner, class, with)
	a, err := ancestryOf(class, v.classes)
	if err == nil {
		err = a.refusal(class)
	}
	if confFromArguments.MatchString(class) && len(objects.Items(with.Get("args"))) > 0 {
		a.configures = class
	}
	const lost = "%s: %s has getComponentConfiguration, which Storm calls only for an object that was built in Java"
	switch {
	case err != nil:
		v.refuse("%s: %v", owner, err)
	case a.configures != "" && len(conf) == 0:
		v.refuse(lost+"; write what it returns under the component's conf, or %s", owner, a.configures, useJVM)
	case a.configures != "":
		v.warn(lost+", so only the conf in the file applies", owner, a.configures)
	}
}
