package peertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Storm is a real ZooKeeper and Nimbus on loopback, and the Supervisors added.
type Storm struct {
	// Nimbus and ZooKeeper are host:port addresses.
	Nimbus, ZooKeeper string

	home      string
	classpath string
	conf      map[string]any
	daemons   []*daemon
}

// StartStorm starts a cluster with no Supervisor, set up to react within a
// second. conf is laid over its storm.yaml, and plugins join the daemons'
// classpath. See Isolate.
func StartStorm(conf map[string]any, plugins ...string) (*Storm, error) {
	classpath, err := StormClasspath()
	if err != nil {
		return nil, err
	}
	ports, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "storm")
	if err != nil {
		return nil, err
	}
	s := &Storm{Nimbus: Loopback(ports[0]), ZooKeeper: Loopback(ports[1]), home: home, classpath: JoinPath(append([]string{classpath}, plugins...)...)}
	s.conf = quickConf(home, ports[0], ports[1])
	maps.Copy(s.conf, conf)
	if err := s.start(ports[0], ports[1]); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func quickConf(home string, nimbus, zookeeper int) map[string]any {
	quick := strings.Join(QuickJVM, " ")
	return map[string]any{
		"storm.zookeeper.servers":                 []string{"127.0.0.1"},
		"storm.zookeeper.port":                    zookeeper,
		"storm.zookeeper.session.timeout":         120_000,
		"storm.zookeeper.connection.timeout":      120_000,
		"storm.local.hostname":                    "127.0.0.1",
		"storm.metricstore.class":                 "org.apache.storm.metricstore.NoOpMetricStore",
		"storm.daemon.metrics.reporter.plugins":   []string{},
		"storm.local.dir":                         filepath.Join(home, "nimbus"),
		"nimbus.seeds":                            []string{"127.0.0.1"},
		"nimbus.thrift.port":                      nimbus,
		"nimbus.monitor.freq.secs":                1,
		"nimbus.task.timeout.secs":                120,
		"supervisor.monitor.frequency.secs":       1,
		"supervisor.worker.timeout.secs":          120,
		"supervisor.worker.shutdown.sleep.secs":   1,
		"executor.metrics.frequency.secs":         1,
		"task.refresh.poll.secs":                  1,
		"worker.childopts":                        "-Xmx256m " + quick,
		"topology.worker.logwriter.childopts":     "-Xmx32m " + quick,
		"topology.worker.shared.thread.pool.size": 1,
	}
}

// logging has no syslog appender, unlike Storm's own.
const logging = `<Configuration><Appenders><Console name="out"><PatternLayout pattern="%d %p %c{1} %m%n"/></Console>
<File name="worker" fileName="${sys:storm.log.dir}/worker-${sys:worker.port:-none}.log"><PatternLayout pattern="%d %p %c{1} %m%n"/></File>
</Appenders><Loggers><Root level="warn"><AppenderRef ref="APPENDER"/></Root></Loggers></Configuration>`

func (s *Storm) start(nimbusPort, zookeeperPort int) error {
	err := errors.Join(
		s.write("zoo.cfg", "clientPortAddress=127.0.0.1\nclientPort="+fmt.Sprint(zookeeperPort)+"\ndataDir="+filepath.Join(s.home, "zookeeper")+
			"\nmaxSessionTimeout=120000\nforceSync=no\nadmin.enableServer=false\n"),
		s.write("log4j2/cluster.xml", strings.Replace(logging, "APPENDER", "out", 1)),
		s.write("log4j2/worker.xml", strings.Replace(logging, "APPENDER", "worker", 1)),
		s.writeConf("conf", nil),
		s.linkWorkerLibraries())
	if err != nil {
		return err
	}
	zookeeper, err := s.java("zookeeper", "conf", "org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain", "./zoo.cfg")
	if err != nil {
		return err
	}
	nimbus, err := s.java("nimbus", "conf", "org.apache.storm.daemon.nimbus.Nimbus")
	if err != nil {
		return err
	}
	if err := zookeeper.awaitPort(zookeeperPort); err != nil {
		return fmt.Errorf("start ZooKeeper: %w", err)
	}
	if err := nimbus.awaitPort(nimbusPort); err != nil {
		return fmt.Errorf("start Nimbus: %w", err)
	}
	return nil
}

// AddSupervisor starts a Supervisor. stop ends it and its workers.
func (s *Storm) AddSupervisor(slots int) (stop func(), err error) {
	ports, err := FreePorts(1 + slots)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint("supervisor-", len(s.daemons))
	return s.add(name, "org.apache.storm.daemon.supervisor.Supervisor", ports[0], map[string]any{
		"storm.local.dir":        filepath.Join(s.home, name),
		"supervisor.thrift.port": ports[0],
		"supervisor.slots.ports": ports[1:],
	})
}

// KillWorker ends a topology's worker as a crash would.
func (s *Storm) KillWorker(id string, port int) error {
	text, err := os.ReadFile(filepath.Join(s.home, "logs", "workers-artifacts", id, strconv.Itoa(port), "worker.pid"))
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return err
	}
	worker, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return worker.Kill()
}

// AddNimbus starts a Nimbus with conf over the cluster's, and returns its address.
// It is a follower, unless conf gives it a ZooKeeper root of its own.
func (s *Storm) AddNimbus(conf map[string]any, jvmFlags ...string) (address string, stop func(), err error) {
	ports, err := FreePorts(1)
	if err != nil {
		return "", nil, err
	}
	name := fmt.Sprint("nimbus-", len(s.daemons))
	own := map[string]any{"storm.local.dir": filepath.Join(s.home, name), "nimbus.thrift.port": ports[0], "nimbus.thrift.tls.port": 0}
	maps.Copy(own, conf)
	stop, err = s.add(name, "org.apache.storm.daemon.nimbus.Nimbus", ports[0], own, jvmFlags...)
	return Loopback(ports[0]), stop, err
}

func (s *Storm) add(name, main string, port int, conf map[string]any, jvmFlags ...string) (stop func(), err error) {
	if err := s.writeConf(name, conf); err != nil {
		return nil, err
	}
	d, err := s.java(name, name, append(jvmFlags, main)...)
	if err != nil {
		return nil, err
	}
	if err := d.awaitPort(port); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return d.stop, nil
}

// Logs returns the end of every daemon's and worker's log, for a failed test.
func (s *Storm) Logs() string {
	var all strings.Builder
	files, _ := filepath.Glob(filepath.Join(s.home, "logs", "*.log"))
	for _, file := range files {
		if text, _ := os.ReadFile(file); len(text) > 0 {
			fmt.Fprintf(&all, "--- %s\n%s\n", filepath.Base(file), tail(string(text)))
		}
	}
	return all.String()
}

// Stop ends every process of the cluster and removes its files.
func (s *Storm) Stop() {
	for _, d := range slices.Backward(s.daemons) {
		d.stop()
	}
	os.RemoveAll(s.home)
}

// java starts a daemon that reads, as its workers do, the storm.yaml in confDir.
func (s *Storm) java(name, confDir string, mainAndArgs ...string) (*daemon, error) {
	logs, confDir := filepath.Join(s.home, "logs"), filepath.Join(s.home, confDir)
	if err := os.MkdirAll(logs, 0o755); err != nil {
		return nil, err
	}
	argv := slices.Concat([]string{"env", "STORM_CONF_DIR=" + confDir, "java"}, QuickJVM, []string{
		"-Xmx512m", "-Dstorm.home=" + s.home, "-Dstorm.log.dir=" + logs,
		"-Dlog4j.configurationFile=" + filepath.Join(s.home, "log4j2", "cluster.xml"),
		"-cp", JoinPath(s.classpath, confDir),
	}, mainAndArgs)
	d, err := startDaemon(s.home, filepath.Join(logs, name+".log"), argv...)
	if err == nil {
		s.daemons = append(s.daemons, d)
	}
	return d, err
}

func (s *Storm) writeConf(dir string, over map[string]any) error {
	conf := maps.Clone(s.conf)
	maps.Copy(conf, over)
	text, err := json.Marshal(conf) // JSON is YAML too
	if err != nil {
		return err
	}
	return s.write(filepath.Join(dir, "storm.yaml"), string(text))
}

func (s *Storm) write(name, text string) error {
	path := filepath.Join(s.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

func (s *Storm) linkWorkerLibraries() error {
	jars := filepath.SplitList(s.classpath)
	return os.Symlink(filepath.Dir(jars[0]), filepath.Join(s.home, "lib-worker"))
}
