// The calls and fields of Apache Storm 2's Nimbus that stormtui uses. Only
// method names, field numbers and types reach the wire; the other names are ours.

namespace go wire

// A topology

struct StreamRef {
  1: string component
  2: string stream
}

union JavaArg {
  1: i32 integer
  2: i64 long_integer
  3: string text
  4: bool flag
  5: binary raw
  6: double number
}

struct JavaObject {
  1: string class_name
  2: list<JavaArg> arguments
}

struct Marker {}

union Grouping {
  1: list<string> fields // empty means global
  2: Marker shuffle
  3: Marker all
  4: Marker none
  5: Marker direct
  6: JavaObject custom
  7: binary serialized
  8: Marker local_or_shuffle
}

struct Stream {
  1: list<string> fields
  2: bool direct
}

struct Shell {
  1: string program
  2: string script
}

union Code {
  1: binary serialized
  2: Shell shell
  3: JavaObject java
}

struct Wiring {
  1: map<StreamRef, Grouping> inputs
  2: map<string, Stream> outputs
  3: optional i32 parallelism
  4: optional string conf
}

// Spouts, bolts and state spouts have one shape.
struct Component {
  1: Code code
  2: Wiring wiring
}

struct Topology {
  1: map<string, Component> spouts
  2: map<string, Component> bolts
  3: map<string, Component> state_spouts
  4: optional list<binary> worker_hooks
}

// A cluster

struct Master {
  1: string host
  2: i32 port
  4: bool leads
  5: string version
  6: i32 tls_port
}

struct Supervisor {
  1: string host
  2: i32 uptime
  3: i32 slots
  5: string id
  7: map<string, double> capacity
  8: double used_memory
  9: double used_cpu
  12: bool blacklisted
  13: map<string, double> used_generic
}

struct Listing {
  1: string id
  2: string name
  5: i32 workers
  6: i32 uptime
  7: string status
  513: string scheduling
  514: string owner
}

struct Summary {
  1: list<Supervisor> supervisors
  3: list<Listing> topologies
  4: list<Master> masters
}

// A running topology. Statistics go by window, then by stream.

struct BoltStats {
  1: map<string, map<StreamRef, i64>> acked
  2: map<string, map<StreamRef, i64>> failed
  3: map<string, map<StreamRef, double>> process_ms
  4: map<string, map<StreamRef, i64>> executed
  5: map<string, map<StreamRef, double>> execute_ms
}

struct SpoutStats {
  1: map<string, map<string, i64>> acked
  2: map<string, map<string, i64>> failed
  3: map<string, map<string, double>> complete_ms
}

union RoleStats {
  1: BoltStats bolt
  2: SpoutStats spout
}

struct Stats {
  1: map<string, map<string, i64>> emitted
  2: map<string, map<string, i64>> transferred
  3: RoleStats role
}

struct TaskRange {
  1: i32 first
  2: i32 last
}

struct Executor {
  1: TaskRange tasks
  2: string component
  3: string host
  4: i32 port
  5: i32 uptime
  7: optional Stats stats
}

struct Fault {
  1: string text
  2: i32 at
  3: string host
  4: i32 port
}

struct Running {
  4: list<Executor> executors
  6: map<string, list<Fault>> faults
}

// Requests

struct SubmitOptions {
  1: i32 status // 1 is active, 2 inactive
}

struct KillOptions {
  1: optional i32 wait
}

struct RebalanceOptions {
  1: optional i32 wait
  2: optional i32 workers
  3: optional map<string, i32> executors
  5: optional string conf
}

// The field of a reply tells these apart.
exception AlreadyAlive { 1: string message }
exception NotAlive { 1: string message }
exception Invalid { 1: string message }
exception Denied { 1: string message }

service Nimbus {
  Summary getClusterInfo() throws (1: Denied denied)
  string getNimbusConf() throws (1: Denied denied)

  Running getTopologyInfo(1: string id) throws (1: NotAlive gone, 2: Denied denied)
  Topology getUserTopology(1: string id) throws (1: NotAlive gone, 2: Denied denied)
  string getTopologyConf(1: string id) throws (1: NotAlive gone, 2: Denied denied)

  string beginFileUpload() throws (1: Denied denied)
  void uploadChunk(1: string location, 2: binary chunk) throws (1: Denied denied)
  void finishFileUpload(1: string location) throws (1: Denied denied)
  void submitTopologyWithOpts(1: string name, 2: string location, 3: string conf, 4: Topology topology, 5: SubmitOptions options)
    throws (1: AlreadyAlive alive, 2: Invalid invalid, 3: Denied denied)

  void activate(1: string name) throws (1: NotAlive gone, 2: Denied denied)
  void deactivate(1: string name) throws (1: NotAlive gone, 2: Denied denied)
  void rebalance(1: string name, 2: RebalanceOptions options) throws (1: NotAlive gone, 2: Invalid invalid, 3: Denied denied)
  void killTopologyWithOpts(1: string name, 2: KillOptions options) throws (1: NotAlive gone, 2: Denied denied)
}
