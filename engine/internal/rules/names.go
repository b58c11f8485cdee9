package rules

import "strings"

// The ids of the components that nimbus adds.
const (
	Acker       = "__acker"
	Master      = "__topology_master"
	System      = "__system"
	EventLogger = "__eventlogger"
)

// Their kinds. A metrics consumer's id is its kind, "_" and its class.
const (
	AckerKind       = "__acker"
	MasterKind      = "__master"
	SystemKind      = "__system"
	EventLoggerKind = "__eventlogger"
	MetricsKind     = "__metrics"
)

// JSONSerializer is the only MultilangSerializer that is spoken here.
const JSONSerializer = "org.apache.storm.multilang.JsonSerializer"

// TickStream carries System's ticks.
const TickStream = "__tick"

// Reserved reports whether an id or a kind is one that only nimbus may use.
func Reserved(id string) bool { return strings.HasPrefix(id, "__") }

// The conf keys of a topology that stormtui acts on.
const (
	TopologyID          = "topology.id"
	TopologyName        = "topology.name"
	Workers             = "topology.workers"
	Ackers              = "topology.acker.executors"
	EventLoggers        = "topology.eventlogger.executors"
	MetricsConsumers    = "topology.metrics.consumer.register"
	Tasks               = "topology.tasks"
	MaxParallelism      = "topology.max.task.parallelism"
	BoltParallelism     = "topology.bolt.parallelism"
	SpoutParallelism    = "topology.spout.parallelism"
	MessageTimeout      = "topology.message.timeout.secs"
	EnableTimeouts      = "topology.enable.message.timeouts"
	MaxPending          = "topology.max.spout.pending"
	TickFreq            = "topology.tick.tuple.freq.secs"
	Debug               = "topology.debug"
	CheckpointInterval  = "topology.state.checkpoint.interval.ms"
	ReceiveBuffer       = "topology.executor.receive.buffer.size"
	ProducerBatch       = "topology.producer.batch.size"
	TransferBuffer      = "topology.transfer.buffer.size"
	TransferBatch       = "topology.transfer.batch.size"
	DisableLoadAware    = "topology.disable.loadaware.messaging"
	SubprocessTimeout   = "topology.subprocess.timeout.secs"
	ShellMaxPending     = "topology.shellbolt.max.pending"
	Environment         = "topology.environment"
	MultilangSerializer = "topology.multilang.serializer"
	KryoRegister        = "topology.kryo.register"
	KryoDecorators      = "topology.kryo.decorators"
	OnHeap              = "topology.component.resources.onheap.memory.mb"
	OffHeap             = "topology.component.resources.offheap.memory.mb"
	MaxHeap             = "topology.worker.max.heap.size.mb"
	AuthScheme          = "storm.zookeeper.topology.auth.scheme"
	AuthPayload         = "storm.zookeeper.topology.auth.payload"
	ClusterMode         = "storm.cluster.mode"
	MetricSampleRate    = "topology.metric.sample.rate"
)

// The keys of a windowed bolt.
const (
	WindowPrefix      = "topology.bolts.window."
	LateStream        = "topology.bolts.late.tuple.stream"
	WindowLengthCount = WindowPrefix + "length.count"
	WindowLengthMs    = WindowPrefix + "length.duration.ms"
	WindowSlideCount  = WindowPrefix + "sliding.interval.count"
	WindowSlideMs     = WindowPrefix + "sliding.interval.duration.ms"
)

// The keys that steer placement.
const (
	MasterAlone          = "topology.master.single.worker"
	DifferNode           = "task.on.differ.node"
	UseOldAssignment     = "use.old.assignment"
	PinnedWorkers        = "use.userdefine.assignment"
	IsolationHosts       = "isolation.scheduler.machines"
	SlotsPerTopology     = "nimbus.slots.perTopology"
	ExecutorsPerTopology = "nimbus.executors.perTopology"
)

// The keys of the resource-aware scheduler, beside those of memory.
const (
	CPU                   = "topology.component.cpu.pcore.percent"
	ResourcesMap          = "topology.component.resources.map"
	Strategy              = "topology.scheduler.strategy"
	FavoredNodes          = "topology.scheduler.favored.nodes"
	UnfavoredNodes        = "topology.scheduler.unfavored.nodes"
	AckersPerWorker       = "topology.ras.acker.executors.per.worker"
	OneExecutorPerWorker  = "topology.ras.one.executor.per.worker"
	OneComponentPerWorker = "topology.ras.one.component.per.worker"
	OrderByProximity      = "topology.ras.order.executors.by.proximity.needs"
	MaxStateSearch        = "topology.ras.constraint.max.state.search"
	MinWorkerCPU          = "storm.worker.min.cpu.pcore.percent"
)

// The timings of the cluster, all in seconds.
const (
	TaskTimeout   = "nimbus.task.timeout.secs"
	TaskLaunch    = "nimbus.task.launch.secs"
	MonitorFreq   = "nimbus.monitor.freq.secs"
	WorkerTimeout = "supervisor.worker.timeout.secs"
	TaskBeatFreq  = "task.heartbeat.frequency.secs"
	SpoutDelay    = "spout.delay.run"
)
