package peertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// JStormClasspath returns what JStorm 2.1.1's Nimbus and client need. Its workers
// also need carbonite, which is not on Maven Central.
func JStormClasspath() (string, error) {
	return Jars(
		"com.alibaba.jstorm:jstorm-core:2.1.1", "org.apache.thrift:libthrift:0.9.2", "commons-lang:commons-lang:2.5",
		"com.googlecode.json-simple:json-simple:1.1", "org.yaml:snakeyaml:1.11", "com.google.guava:guava:16.0.1",
		"org.slf4j:slf4j-api:1.7.5", "ch.qos.logback:logback-classic:1.0.13", "ch.qos.logback:logback-core:1.0.13",
		"org.slf4j:log4j-over-slf4j:1.6.6", "org.clojure:clojure:1.6.0", "org.apache.commons:commons-exec:1.1", "commons-io:commons-io:2.4",
		"org.apache.httpcomponents:httpcore:4.3.2", "org.apache.httpcomponents:httpclient:4.3.3", "com.google.code.gson:gson:2.3.1",
		"org.apache.curator:curator-client:2.5.0", "org.apache.curator:curator-framework:2.5.0", "org.apache.zookeeper:zookeeper:3.4.6",
		"io.dropwizard.metrics:metrics-core:3.1.2", "io.dropwizard.metrics:metrics-jvm:3.1.2", "io.dropwizard.metrics:metrics-healthchecks:3.1.2",
		"com.esotericsoftware.kryo:kryo:2.21", "com.lmax:disruptor:3.3.2", "org.rocksdb:rocksdbjni:3.10.1", "commons-cli:commons-cli:1.2",
	)
}

// JStorm is a real JStorm Nimbus, with no supervisor.
type JStorm struct {
	// Java runs a class as the cluster's client, once a class and its arguments are added.
	Java   []string
	home   string
	daemon *daemon
}

// StartJStorm starts a Nimbus under /jstorm of a ZooKeeper. classes join its
// classpath. Its ports bind every interface: see Isolate.
func StartJStorm(zookeeper, classes string) (*JStorm, error) {
	classpath, err := JStormClasspath()
	if err != nil {
		return nil, err
	}
	ports, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	// A starting daemon kills the processes named in its folder, so that must be new.
	home, err := os.MkdirTemp("", "jstorm")
	if err != nil {
		return nil, err
	}
	j := &JStorm{home: home, Java: slices.Concat([]string{"java"}, QuickJVM, []string{
		"-Xmx512m", "-Djstorm.home=" + home, "-Djdk.net.hosts.file=" + filepath.Join(home, "hosts"), "-cp", JoinPath(home, classes, classpath),
	})}
	if err := j.start(zookeeper, ports[0], ports[1]); err != nil {
		j.Stop()
		return nil, fmt.Errorf("start JStorm's Nimbus: %w", err)
	}
	return j, nil
}

func (j *JStorm) start(zookeeper string, thriftPort, httpPort int) error {
	host, port, _ := net.SplitHostPort(zookeeper)
	number, _ := strconv.Atoi(port)
	conf, confErr := json.Marshal(map[string]any{
		"storm.zookeeper.servers": []string{host}, "storm.zookeeper.port": number, "storm.local.dir": filepath.Join(j.home, "data"),
		"nimbus.thrift.port": thriftPort, "nimbus.deamon.logview.port": httpPort, "nimbus.use.ip": true,
	})
	name, nameErr := os.Hostname()
	write := func(file, text string) error { return os.WriteFile(filepath.Join(j.home, file), []byte(text), 0o644) }
	err := errors.Join(confErr, nameErr, write("storm.yaml", string(conf)),
		write("hosts", "127.0.0.2 "+name+"\n127.0.0.1 localhost\n"), // Nimbus exits if it is on 127.0.0.1
		write("logback.xml", `<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender"><target>System.err</target>
<encoder><pattern>%p %c{0} %m%n</pattern></encoder></appender><root level="warn"><appender-ref ref="out"/></root></configuration>`))
	if err != nil {
		return err
	}
	j.daemon, err = startDaemon(j.home, filepath.Join(j.home, "nimbus.log"), append(slices.Clip(j.Java), "com.alibaba.jstorm.daemon.nimbus.NimbusServer")...)
	if err != nil {
		return err
	}
	return j.daemon.awaitPort(thriftPort)
}

// Log returns the end of Nimbus's log.
func (j *JStorm) Log() string { return j.daemon.logTail() }

// Stop ends Nimbus and removes its files.
func (j *JStorm) Stop() {
	if j.daemon != nil {
		j.daemon.stop()
	}
	os.RemoveAll(j.home)
}
