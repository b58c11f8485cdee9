package check_test

const (
	clean        = "nothing"
	atLeastOnce  = "delivery: at-least-once"
	ticker       = "{id: a, conf: {topology.tick.tuple.freq.secs: 15}, outputs: {default: [word]}, inputs: [in]}"
	threeWindows = "{id: a, kind: window, with: {length: 12s}, inputs: [in]}, {id: b, kind: window, with: {length: 12s}, inputs: [a]}, " +
		"{id: c, kind: window, with: {length: 12s}, inputs: [b]}"
)

// Each case gives exactly the findings listed, so no cause has an echo. A blank
// storm means the same as jstorm. The findings, or those of them that about
// names, must say each word of mentions.
var cases = map[string]struct {
	sketch
	jstorm, storm   string
	mentions, about string
}{
	"spouts alone": {
		sketch: sketch{bolts: " "},
		jstorm: clean,
	},
	"diamond": {
		sketch: sketch{bolts: "{id: l, outputs: {default: [a]}, inputs: [{from: in}]}, {id: r, outputs: {x: [], y: [a]}, inputs: [{from: in}]}, {id: out, inputs: [{from: l}, {from: r, stream: x}, {from: r, stream: y}]}"},
		jstorm: clean,
	},
	"harmless conf": {
		sketch: sketch{conf: "topology.acker.executors: 0, topology.max.spout.pending: null, topology.enable.message.timeouts: true, my.app.key: 1"},
		jstorm: clean,
	},
	"another serializer": {
		sketch: sketch{conf: "topology.multilang.serializer: a.MessagePack, topology.worker.childopts: -Xmx1g"},
		jstorm: "note conf-unused, warning conf-unused", mentions: "topology.multilang.serializer topology.worker.childopts",
	},
	"consumers as names": {
		sketch: sketch{conf: "topology.metrics.consumer.register: [a.Consumer]"},
		jstorm: "note conf-ignored", storm: "error conf-type", mentions: "parallelism.hint", about: "error",
	},
	"ackers over the heap": {
		sketch: sketch{conf: "topology.acker.resources.onheap.memory.mb: 900"},
		jstorm: "note conf-ignored", storm: "error heap-exceeded", mentions: "acker 900 768", about: "error",
	},
	"reading ticks": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in}]}, {id: clock, inputs: [{from: __system, stream: __tick}]}"},
		jstorm: clean,
	},
	"a bolt driven by ticks": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in}, {from: clock}]}, {id: clock, conf: {topology.tick.tuple.freq.secs: 5}, outputs: {default: [n]}}"},
		jstorm: clean,
	},
	"a kind's own output at the end": {
		sketch: sketch{bolts: "{id: out, kind: count, with: {by: [word]}, inputs: [{from: in}]}"},
		jstorm: clean,
	},
	"an event-time window": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [at]}}", bolts: "{id: out, kind: window, with: {length: 10m, time: at}, inputs: [{from: in}]}"},
		jstorm: clean,
	},
	"a window that just fits": {
		sketch: sketch{conf: "topology.max.spout.pending: 10", bolts: "{id: out, conf: {topology.bolts.window.length.count: 9}, inputs: [{from: in}]}"},
		jstorm: clean,
	},
	"ignored on the component": {
		sketch: sketch{bolts: "{id: out, outputs: {side: [a]}, ignore: [stream-unconsumed], inputs: [{from: in}]}"},
		jstorm: clean,
	},
	"ignored at the top": {
		sketch: sketch{bolts: "{id: out, outputs: {side: [a]}, inputs: [{from: in}]}", more: "ignore: [stream-unconsumed]"},
		jstorm: clean,
	},
	"more tasks than executors": {
		sketch: sketch{bolts: "{id: out, conf: {topology.tasks: 4}, inputs: [{from: in}]}"},
		jstorm: "warning conf-ignored", storm: clean, mentions: "topology.tasks out",
	},
	"name with a dot": {
		sketch: sketch{name: "v1.2"},
		jstorm: clean, storm: "error name-invalid", mentions: "v1.2",
	},
	"name in use": {
		sketch: sketch{name: "taken", conf: "topology.workers: 6, topology.acker.executors: 6"},
		jstorm: "error name-in-use", mentions: "taken",
	},
	"reserved id": {
		sketch: sketch{spouts: "{id: __in, outputs: {default: [word]}}", bolts: "{id: out, inputs: [{from: __in}]}"},
		jstorm: "error id-reserved", mentions: "__in",
	},
	"reserved stream": {
		sketch: sketch{spouts: "{id: in, outputs: {__side: [word]}}", bolts: "{id: out, inputs: [{from: in, stream: __side}]}"},
		jstorm: "error id-reserved", mentions: "__side in",
	},
	"blank in an id": {
		sketch: sketch{spouts: "{id: my spout, outputs: {default: [word]}}", bolts: "{id: out, inputs: [{from: my spout}]}"},
		jstorm: "error id-chars", storm: clean, mentions: "my JStorm",
	},
	"id used twice": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in}]}, {id: out, inputs: [{from: in}]}"},
		jstorm: "error duplicate-id", mentions: "out",
	},
	"the checkpoint spout's id": {
		sketch: sketch{bolts: "{id: out, stateful: true, inputs: [{from: in}]}, {id: $checkpointspout, inputs: [{from: in}]}"},
		jstorm: "error duplicate-id",
	},
	"no spout": {
		sketch: sketch{spouts: " ", bolts: "{id: out}"},
		jstorm: "warning no-spout", storm: "error no-spout", mentions: "spout",
	},
	"empty": {
		sketch: sketch{spouts: " ", bolts: " "},
		jstorm: "error topology-empty",
	},
	"spout with inputs": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [word]}, inputs: [{from: out}]}"},
		jstorm: "error spout-has-inputs", mentions: "in out",
	},
	"misspelt source": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: ni}]}"},
		jstorm: "error unknown-component", mentions: "out ni",
	},
	"wrong stream": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, stream: words}]}"},
		jstorm: "error unknown-stream", mentions: "out in words default",
	},
	"source with no outputs": {
		sketch: sketch{spouts: "{id: in}"},
		jstorm: "error unknown-stream",
	},
	"misspelt field": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, grouping: partial_key, fields: [wrd]}]}"},
		jstorm: "error unknown-field", mentions: "out in wrd word partial_key",
	},
	"field of a sibling stream": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [word], side: [n]}}", bolts: "{id: out, inputs: [{from: in, grouping: fields, fields: [n]}, {from: in, stream: side}]}"},
		jstorm: "error unknown-field", mentions: "side",
	},
	"field twice in a stream": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [word, word]}}"},
		jstorm: "error duplicate-field", mentions: "in word",
	},
	"field twice in a key": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, grouping: fields, fields: [word, word]}]}"},
		jstorm: "error duplicate-field", mentions: "out word",
	},
	"local_first": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, grouping: local_first}]}"},
		jstorm: clean, storm: "error grouping-unsupported", mentions: "local_first local_or_shuffle",
	},
	"no parallelism": {
		sketch: sketch{bolts: "{id: out, parallelism: -1, inputs: [{from: in}]}"},
		jstorm: "error parallelism-invalid", mentions: "out -1",
	},
	"too many tasks": {
		sketch: sketch{bolts: "{id: out, parallelism: 2000000000, inputs: [{from: in}]}"},
		jstorm: "error limit-exceeded",
	},
	"kryo on a component": {
		sketch: sketch{bolts: "{id: out, conf: {topology.kryo.register: [a.B]}, inputs: [{from: in}]}"},
		jstorm: "error kryo-on-component",
	},
	"quoted number": {
		sketch: sketch{conf: `topology.workers: "2"`},
		jstorm: clean, storm: "error conf-type", mentions: "topology.workers",
	},
	"word for a number": {
		sketch: sketch{conf: "topology.workers: many"},
		jstorm: "error conf-range", storm: "error conf-type", mentions: "topology.workers many",
	},
	"wrong type on a component": {
		sketch: sketch{bolts: "{id: out, conf: {topology.debug: 1}, inputs: [{from: in}]}"},
		jstorm: "warning conf-type", mentions: "topology.debug out",
	},
	"negative ackers": {
		sketch: sketch{conf: "topology.acker.executors: -1"},
		jstorm: "error conf-range", mentions: "topology.acker.executors -1",
	},
	"no pending allowed": {
		sketch: sketch{conf: "topology.max.spout.pending: 0"},
		jstorm: "warning conf-range", storm: "error conf-range", mentions: "topology.max.spout.pending",
	},
	"null timeout": {
		sketch: sketch{conf: "topology.message.timeout.secs: null"},
		jstorm: clean, storm: "error conf-range", mentions: "topology.message.timeout.secs",
	},
	"limit of zero": {
		sketch: sketch{conf: "topology.max.task.parallelism: 0"},
		jstorm: "error conf-range", mentions: "topology.max.task.parallelism",
	},
	"heap of a component": {
		sketch: sketch{bolts: "{id: out, conf: {topology.component.resources.offheap.memory.mb: 700}, inputs: [{from: in}]}"},
		jstorm: "note conf-ignored", storm: "error heap-exceeded", mentions: "out 828 768 topology.worker.max.heap.size.mb", about: "error",
	},
	"heap of every component": {
		sketch: sketch{conf: "topology.component.resources.onheap.memory.mb: 1024"},
		jstorm: "note conf-ignored", storm: "error heap-exceeded",
	},
	"batch": {
		sketch: sketch{conf: "topology.transfer.batch.size: 501"},
		jstorm: "note conf-ignored", storm: "error batch-exceeds-buffer", mentions: "topology.transfer.batch.size topology.transfer.buffer.size 501 1000", about: "error",
	},
	"long window": {
		sketch: sketch{bolts: "{id: out, conf: {topology.bolts.window.length.duration.ms: 20000, topology.bolts.window.sliding.interval.duration.ms: 10001}, inputs: [{from: in}]}"},
		jstorm: "error window-exceeds-timeout", mentions: "out topology.message.timeout.secs 30",
	},
	"long built-in window": {
		sketch: sketch{bolts: "{id: out, kind: window, with: {length: 1m}, inputs: [{from: in}]}", more: atLeastOnce},
		jstorm: "error window-exceeds-timeout",
	},
	"built-in windows that hold no acks": {
		sketch: sketch{conf: "topology.max.spout.pending: 5", bolts: "{id: a, kind: window, with: {length: 1h}, inputs: [in]}, {id: b, kind: window, with: {length: 99}, inputs: [a]}"},
		jstorm: clean,
	},
	"rare checkpoints of a count that holds no acks": {
		sketch: sketch{conf: "topology.state.checkpoint.interval.ms: 60000", bolts: "{id: out, kind: count, stateful: true, inputs: [in]}"},
		jstorm: clean,
	},
	"windows in a row": {
		sketch: sketch{bolts: threeWindows, more: atLeastOnce},
		jstorm: "warning hold-exceeds-timeout", mentions: "36s 12s 30",
	},
	"windows in a row that hold no acks": {
		sketch: sketch{bolts: threeWindows},
		jstorm: clean,
	},
	"a tick and then a user's window": {
		sketch: sketch{bolts: ticker + ", {id: b, conf: {topology.bolts.window.length.duration.ms: 20000}, inputs: [a]}"},
		jstorm: "warning hold-exceeds-timeout", mentions: "35s 15s 20s",
	},
	"a count that ends the trees between two holds": {
		sketch: sketch{bolts: ticker + ", {id: n, kind: count, inputs: [a]}, {id: b, conf: {topology.bolts.window.length.duration.ms: 20000}, inputs: [n]}"},
		jstorm: clean,
	},
	"a join of endless inputs": {
		sketch: sketch{
			spouts: "{id: a, kind: generate, with: {fields: [k]}}, {id: b, kind: generate, with: {fields: [k]}}",
			bolts:  "{id: out, kind: join, with: {on: k}, inputs: [a, b]}",
		},
		jstorm: "warning join-unbounded", mentions: "out length",
	},
	"long window with timeouts off": {
		sketch: sketch{conf: "topology.enable.message.timeouts: false", bolts: "{id: out, conf: {topology.bolts.window.length.duration.ms: 60000}, inputs: [{from: in}]}"},
		jstorm: clean,
	},
	"timeout on the window's bolt": {
		sketch: sketch{bolts: "{id: out, conf: {topology.bolts.window.length.duration.ms: 60000, topology.message.timeout.secs: 90}, inputs: [{from: in}]}"},
		jstorm: clean, storm: "error window-exceeds-timeout, warning conf-ignored",
	},
	"wide window": {
		sketch: sketch{conf: "topology.max.spout.pending: 10", bolts: "{id: out, conf: {topology.bolts.window.length.count: 10}, inputs: [{from: in}]}"},
		jstorm: "error window-exceeds-pending", mentions: "out 11 topology.max.spout.pending",
	},
	"too many workers": {
		sketch: sketch{conf: "topology.workers: 6", bolts: "{id: out, parallelism: 8, inputs: [{from: in}]}"},
		jstorm: "error slots-short", storm: "warning slots-short", mentions: "topology.workers 6 5",
	},
	"too few hosts": {
		sketch: sketch{conf: "topology.workers: 3", bolts: "{id: out, parallelism: 3, conf: {task.on.differ.node: true}, inputs: [{from: in}]}"},
		jstorm: "error placement-impossible", storm: "note conf-ignored", mentions: "task.on.differ.node out", about: "placement",
	},
	"unreadable pins": {
		sketch: sketch{conf: "use.userdefine.assignment: [{hostName: node1}]"},
		jstorm: "error placement-impossible", storm: "note conf-ignored", mentions: "use.userdefine.assignment",
	},
	"unknown host": {
		sketch: sketch{conf: "isolation.scheduler.machines: [nod2]"},
		jstorm: "warning host-unmatched", storm: "error conf-type", mentions: "nod2 node1", about: "host-unmatched",
	},
	"no key": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, grouping: fields}]}"},
		jstorm: "warning fields-empty", mentions: "out in global",
	},
	"key with no grouping": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, fields: [word]}]}"},
		jstorm: "warning fields-ignored",
	},
	"input twice": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in}, {from: in, grouping: all}]}"},
		jstorm: "warning duplicate-input", mentions: "out in default shuffle all",
	},
	"direct on a plain stream": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in, grouping: direct}]}"},
		jstorm: "warning direct-mismatch", mentions: "out in default direct",
	},
	"shuffle on a direct stream": {
		sketch: sketch{spouts: "{id: in, outputs: {default: {fields: [word], direct: true}}}"},
		jstorm: "warning direct-mismatch", mentions: "shuffle",
	},
	"island": {
		sketch: sketch{bolts: "{id: out, inputs: [{from: in}]}, {id: tail, inputs: [{from: head}]}, {id: head, outputs: {default: [a]}}"},
		jstorm: "warning bolt-unreachable", mentions: "head tail",
	},
	"unread stream": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [word], side: [n]}}"},
		jstorm: "warning stream-unconsumed", mentions: "in side",
	},
	"unread spout": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [word]}}, {id: spare, kind: generate, with: {fields: {n: sequence}}}"},
		jstorm: "warning stream-unconsumed", mentions: "spare",
	},
	"loop": {
		sketch: sketch{bolts: "{id: out, outputs: {default: [a]}, inputs: [{from: in}, {from: back}]}, {id: back, outputs: {default: [a]}, inputs: [{from: out}]}"},
		jstorm: "warning cycle", mentions: "out back",
	},
	"bolt that reads itself": {
		sketch: sketch{bolts: "{id: out, outputs: {default: [a]}, inputs: [{from: in}, {from: out}]}"},
		jstorm: "warning cycle",
	},
	"loop beside a stateful bolt": {
		sketch: sketch{bolts: "{id: out, outputs: {default: [a]}, inputs: [{from: in}, {from: back}]}, {id: back, outputs: {default: [a]}, inputs: [{from: out}]}, {id: keeper, stateful: true, inputs: [{from: in}]}"},
		jstorm: "warning stateful-cycle", mentions: "out back keeper",
	},
	"shuffled count": {
		sketch: sketch{bolts: "{id: out, kind: count, parallelism: 2, with: {by: [word]}, inputs: [{from: in, grouping: shuffle}]}"},
		jstorm: "warning state-not-keyed", mentions: "out word shuffle",
	},
	"count grouped on another key": {
		sketch: sketch{spouts: "{id: in, outputs: {default: [word, n]}}", bolts: "{id: out, kind: count, parallelism: 2, with: {by: [word]}, inputs: [{from: in, grouping: fields, fields: [n]}]}"},
		jstorm: "warning state-not-keyed", mentions: "word n",
	},
	"only global": {
		sketch: sketch{bolts: "{id: out, parallelism: 3, inputs: [{from: in, grouping: global}]}"},
		jstorm: "warning idle-tasks", mentions: "out global 3",
	},
	"too few local senders": {
		sketch: sketch{conf: "topology.workers: 2", bolts: "{id: out, parallelism: 4, inputs: [{from: in, grouping: local_or_shuffle}]}"},
		jstorm: "warning idle-tasks", mentions: "out local_or_shuffle",
	},
	"limited": {
		sketch: sketch{conf: "topology.max.task.parallelism: 2", bolts: "{id: out, parallelism: 8, inputs: [{from: in}]}"},
		jstorm: "warning parallelism-capped", mentions: "out 8 topology.max.task.parallelism 2",
	},
	"fewer tasks than the hint": {
		sketch: sketch{bolts: "{id: out, parallelism: 8, conf: {topology.tasks: 2}, inputs: [{from: in}]}"},
		jstorm: "warning conf-ignored", storm: "warning parallelism-capped", mentions: "topology.tasks out",
	},
	"idle workers": {
		sketch: sketch{conf: "topology.workers: 4, topology.acker.executors: 1"},
		jstorm: "warning workers-idle", mentions: "topology.workers 4 3",
	},
	"misspelt key": {
		sketch: sketch{conf: "topology.max.spout.pendign: 5"},
		jstorm: "warning conf-unknown-key", mentions: "topology.max.spout.pendign topology.max.spout.pending",
	},
	"workers on a component": {
		sketch: sketch{bolts: "{id: out, conf: {topology.workers: 2}, inputs: [{from: in}]}"},
		jstorm: clean, storm: "warning conf-ignored", mentions: "topology.workers out",
	},
	"hint for no bolt": {
		sketch: sketch{conf: "topology.bolt.parallelism: {uot: 2}"},
		jstorm: "warning conf-ignored", storm: "note conf-ignored", mentions: "topology.bolt.parallelism",
	},
	"limit with no ackers": {
		sketch: sketch{conf: "topology.acker.executors: 0, topology.max.spout.pending: 5"},
		jstorm: "warning ackers-off", mentions: "topology.acker.executors topology.max.spout.pending",
	},
	"state with no ackers": {
		sketch: sketch{conf: "topology.acker.executors: 0", bolts: "{id: out, stateful: true, inputs: [{from: in}]}"},
		jstorm: "warning ackers-off", mentions: "out",
	},
	"limit with no timeouts": {
		sketch: sketch{conf: "topology.enable.message.timeouts: false, topology.max.spout.pending: 5"},
		jstorm: "warning conf-ignored", storm: "warning timeouts-off", mentions: "topology.enable.message.timeouts",
	},
	"slow tick": {
		sketch: sketch{bolts: "{id: out, conf: {topology.tick.tuple.freq.secs: 30}, inputs: [{from: in}]}"},
		jstorm: "warning hold-exceeds-timeout", mentions: "out topology.tick.tuple.freq.secs topology.message.timeout.secs",
	},
	"slow checkpoints": {
		sketch: sketch{conf: "topology.state.checkpoint.interval.ms: 30000", bolts: "{id: out, stateful: true, inputs: [{from: in}]}"},
		jstorm: "warning hold-exceeds-timeout", mentions: "out topology.state.checkpoint.interval.ms",
	},
	"tick of zero": {
		sketch: sketch{bolts: "{id: out, conf: {topology.tick.tuple.freq.secs: 0}, inputs: [{from: in}]}"},
		jstorm: "warning tick-suspect", mentions: "out topology.tick.tuple.freq.secs",
	},
	"tick for all": {
		sketch: sketch{conf: "topology.tick.tuple.freq.secs: 5"},
		jstorm: "warning tick-suspect",
	},
	"throttled window": {
		sketch: sketch{conf: "topology.max.spout.pending: 990", bolts: "{id: out, conf: {topology.bolts.window.length.duration.ms: 10000}, inputs: [{from: in}]}"},
		jstorm: "warning window-throttled", mentions: "out 99 topology.max.spout.pending",
	},
	"state spout": {
		sketch: sketch{more: "state_spouts: [{id: seed}]"},
		jstorm: "warning state-spout-unsupported", mentions: "seed",
	},
	"java source": {
		sketch: sketch{spouts: "{id: in, kind: java, with: {class: a.B}}", bolts: "{id: out, inputs: [{from: in, stream: any, grouping: fields, fields: [x]}]}"},
		jstorm: "note not-checked", mentions: "in out",
	},
	"limit on a bolt": {
		sketch: sketch{bolts: "{id: out, conf: {topology.max.spout.pending: 5}, inputs: [{from: in}]}"},
		jstorm: "note pending-on-bolt",
	},
	"misspelt ignore": {
		sketch: sketch{more: "ignore: [cylce]"},
		jstorm: "note ignore-unknown", mentions: "cycle",
	},
}
