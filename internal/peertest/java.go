package peertest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// QuickJVM are flags for a JVM that must start soon and stay small, at the cost
// of its top speed. They are not for benchmarks.
var QuickJVM = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xss512k"}

// Classpath fetches Maven artifacts with all that they depend on, and returns
// them as a classpath. Each is "group:artifact:version"; one written
// "-group:artifact", where either may be "*", is left out of the dependencies.
func Classpath(artifacts ...string) (string, error) {
	if _, err := Program("java"); err != nil {
		return "", err
	}
	pom, err := pomFor(artifacts)
	if err != nil {
		return "", err
	}
	dir, err := Cached(keyed("maven", pom), func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom), 0o644); err != nil {
			return err
		}
		return maven(dir, "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
			"-DincludeScope=runtime", "-Dmdep.prependGroupId", "-DoutputDirectory=lib")
	})
	if err != nil {
		return "", fmt.Errorf("fetch %s: %w", artifacts[0], err)
	}
	jars, err := filepath.Glob(filepath.Join(dir, "lib", "*.jar"))
	return JoinPath(jars...), err
}

// JoinPath joins folders, jars and classpaths into one classpath.
func JoinPath(parts ...string) string { return strings.Join(parts, string(os.PathListSeparator)) }

func maven(dir string, args ...string) error {
	mvn, err := Program("mvn")
	if err != nil {
		return err
	}
	cmd := command(dir, mvn, append([]string{"--batch-mode", "--quiet"}, args...)...)
	// Maven's own repository is not safe for two writers.
	return locked(filepath.Join(cacheRoot, "maven"), func() error {
		if err := run(cmd); err != nil {
			return fmt.Errorf("%w: %w", ErrMissing, err)
		}
		return nil
	})
}

const pomStart = "<project><modelVersion>4.0.0</modelVersion><groupId>stormtui</groupId><artifactId>peers</artifactId><version>1</version>"

func pomFor(artifacts []string) (string, error) {
	var wanted [][]string
	var exclusions, dependencies strings.Builder
	for _, a := range artifacts {
		name, excluded := strings.CutPrefix(a, "-")
		switch parts := strings.Split(name, ":"); {
		case excluded && len(parts) == 2:
			fmt.Fprintf(&exclusions, "<exclusion><groupId>%s</groupId><artifactId>%s</artifactId></exclusion>", parts[0], parts[1])
		case !excluded && len(parts) == 3:
			wanted = append(wanted, parts)
		default:
			return "", fmt.Errorf("%q is neither group:artifact:version nor -group:artifact", a)
		}
	}
	if len(wanted) == 0 {
		return "", fmt.Errorf("no artifact to fetch among %q", artifacts)
	}
	for _, w := range wanted {
		fmt.Fprintf(&dependencies, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>"+
			"<exclusions>%s</exclusions></dependency>\n", w[0], w[1], w[2], exclusions.String())
	}
	return pomStart + "<dependencies>\n" + dependencies.String() + "</dependencies></project>\n", nil
}

// CompileJava compiles sources, each a file name such as "Main.java" and its
// text, and returns the folder of the classes.
func CompileJava(classpath string, sources map[string]string) (string, error) {
	javac, err := Program("javac")
	if err != nil {
		return "", err
	}
	names := slices.Sorted(maps.Keys(sources))
	key := []string{classpath}
	for _, name := range names {
		key = append(key, name, sources[name])
	}
	dir, err := Cached(keyed("javac", key...), func(dir string) error {
		for name, text := range sources {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				return err
			}
		}
		args := []string{"-J-XX:TieredStopAtLevel=1", "-proc:none", "-encoding", "UTF-8", "-cp", classpath, "-d", "classes"}
		return run(command(dir, javac, append(args, names...)...))
	})
	return filepath.Join(dir, "classes"), err
}

// Jars fetches Maven artifacts, each "group:artifact:version", without their
// dependencies or their descriptors, and returns them as a classpath in that order.
func Jars(artifacts ...string) (string, error) {
	var items strings.Builder
	var names []string
	for _, a := range artifacts {
		parts := strings.Split(a, ":")
		if len(parts) != 3 {
			return "", fmt.Errorf("%q is not group:artifact:version", a)
		}
		fmt.Fprintf(&items, "<artifactItem><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></artifactItem>\n", parts[0], parts[1], parts[2])
		names = append(names, parts[1]+".jar")
	}
	// Later versions of the plugin insist on each descriptor's parents.
	pom := pomStart + "<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>2.8</version>" +
		"<configuration><artifactItems>\n" + items.String() + "</artifactItems></configuration></plugin></plugins></build></project>\n"
	dir, err := Cached(keyed("jars", pom), func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom), 0o644); err != nil {
			return err
		}
		return maven(dir, "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy", "-Dmdep.stripVersion", "-DoutputDirectory="+dir)
	})
	if err != nil {
		return "", fmt.Errorf("fetch %s: %w", artifacts[0], err)
	}
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return JoinPath(names...), nil
}

// StormVersion is the release of Apache Storm that tests and benchmarks run.
const StormVersion = "2.8.3"

// StormClasspath returns Apache Storm's daemons, worker and LocalCluster.
func StormClasspath() (string, error) {
	return Classpath("org.apache.storm:storm-server:" + StormVersion)
}

// FluxClasspath returns StormClasspath with Storm's Flux parser.
func FluxClasspath() (string, error) {
	storm, err := StormClasspath()
	if err != nil {
		return "", err
	}
	flux, err := Jars("org.apache.storm:flux-core:"+StormVersion, "org.apache.storm:flux-wrappers:"+StormVersion)
	return JoinPath(storm, flux), err
}
