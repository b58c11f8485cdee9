package rules

import "stormtui/engine/cluster"

// SourceOf returns where a step of the pipeline is in the original of a rule set.
// The names are the original's, and the explanations ours.
func SourceOf(ruleSet, step string) cluster.Source {
	sources, of := jstormSources, "JStorm 2.1.1"
	if ruleSet == Storm {
		sources, of = stormSources, "Apache Storm 2.8.3"
	}
	source := sources[step]
	source.Of = of
	return source
}

func call(depth int, name, does string) cluster.Call {
	return cluster.Call{Depth: depth, Name: name, Does: does}
}

var jstormSubmit = call(0, "ServiceHandler.submitTopologyWithOpts", "")

var jstormSources = map[string]cluster.Source{
	cluster.StepBuild: {
		Calls: []cluster.Call{
			call(0, "TopologyBuilder.setSpout, setBolt", ""),
			call(1, "validateUnusedId", "refuses an id that is taken"),
			call(1, "initCommon", "records the parallelism hint and json_conf"),
			call(0, "TopologyBuilder.createTopology", "makes the StormTopology that is sent"),
			call(1, "getComponentCommon", "asks each component for its output streams"),
		},
		Differs: "JStorm's builder accepts a parallelism below 1, and adds no checkpoint spout. In both, stormtui follows Apache Storm's builder.",
	},
	cluster.StepCollectConf: {
		Calls: []cluster.Call{
			call(0, "StormSubmitter.submitTopology", ""),
			call(1, "Utils.readCommandLineOpts", "lays storm.options over the submit map"),
			call(1, "Utils.readStormConfig", "reads the defaults and storm.yaml"),
			call(1, "Utils.to_json", "turns the conf into the text that is sent"),
		},
		Differs: "JStorm's client does not send its storm.yaml: nimbus has its own. It generates no ZooKeeper credentials, which are Apache Storm's.",
	},
	cluster.StepUpload: {
		Calls: []cluster.Call{
			call(0, "StormSubmitter.submitJar", ""),
			call(1, "ServiceHandler.beginFileUpload", "makes a folder in the inbox"),
			call(1, "ServiceHandler.uploadChunk", "appends one piece of the jar"),
			call(1, "ServiceHandler.finishFileUpload", "closes the file"),
		},
		Differs: "JStorm uploads a jar, after asking nimbus whether the name is alive. A refused upload stays in the inbox for an hour.",
	},
	cluster.StepCheckName: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "Common.charValidate", "allows letters, digits, dot, dash and underscore"),
		},
		Differs: "JStorm sets no limit on the length, and lets the name \"..\" pass.",
	},
	cluster.StepCheckActive: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "checkTopologyActive", "refuses a name that is alive"),
			call(2, "Cluster.get_topology_id", "looks for the name under /topology"),
		},
		Differs: "JStorm looks only once, before it takes its lock. stormtui looks again once the name is reserved.",
	},
	cluster.StepReserve: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "NimbusData.getPendingSubmitTopoloygs", "gives the pending ids; the spelling is the original's"),
			call(1, "NimbusData.getSubmittedCount", "gives the counter"),
			call(1, "Common.topologyNameToId", "joins name, counter and seconds"),
		},
		Differs: "JStorm writes nothing to ZooKeeper here: its pending list is a map in nimbus's memory, beside the counter and under one lock. " +
			"/pending, /claims and /counter are stormtui's own. JStorm also tests by substring, so a pending wordcount blocks count.",
	},
	cluster.StepNormalize: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "NimbusUtils.normalizeConf", "settles the ackers and merges the Kryo settings"),
			call(1, "NimbusUtils.normalizeTopology", "writes topology.tasks into each json_conf"),
			call(2, "componentParalism", "limits the hint by topology.max.task.parallelism"),
		},
	},
	cluster.StepValidate: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "Common.validate_basic", "ends with the numbers of workers and ackers"),
			call(2, "validate_ids", "checks the ids of components and streams"),
			call(2, "validate_component_inputs", "refuses a spout that has inputs"),
		},
		Differs: "JStorm does not check the wiring: an unknown source, stream or field passes here, and fails later in a worker.",
	},
	cluster.StepStoreCode: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "setupStormCode", "writes stormcode.ser and stormconf.ser to nimbus/stormdist/<id>"),
			call(2, "setupJar", "moves the jar there from the inbox"),
		},
		Differs: "JStorm has no /code node: supervisors download from nimbus's disk. It undoes nothing: if a later step fails, these files stay until a sweep.",
	},
	cluster.StepMakeTasks: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "setupZkTaskInfo", "writes /taskbeats, then /tasks"),
			call(2, "mkTaskComponentAssignments", "reads the topology back from disk"),
			call(3, "Common.system_topology", "adds the acker, the topology master and __system"),
			call(3, "Common.mkTaskInfo", "numbers bolts, then spouts, from 1"),
		},
		Differs: "JStorm numbers the bolts, and then the spouts, in the hash order of their ids, so its task ids may differ from these. " +
			"stormtui sorts them by id. JStorm undoes nothing: if assign fails, both nodes stay until a sweep.",
	},
	cluster.StepAssign: {
		Calls: []cluster.Call{
			jstormSubmit,
			call(1, "makeAssignment", "queues an event, and waits up to 300 s"),
			call(0, "TopologyAssign.doTopologyAssignment", "takes the event, on the queue's own thread"),
			call(1, "mkAssignment", "writes /assignments"),
			call(2, "prepareTopologyAssign", "finds the live supervisors and free ports"),
			call(2, "DefaultTopologyScheduler.assignTasks", ""),
			call(3, "WorkerScheduler.getAvailableWorkers", "picks the slots"),
			call(3, "TaskScheduler.assign", "picks a worker for each task"),
		},
		Differs: "JStorm has no /slots node: it works the free ports out from all the assignments. It breaks ties in hash order, where stormtui takes the first slot.",
	},
	cluster.StepStart: {
		Calls: []cluster.Call{
			call(0, "TopologyAssign.doTopologyAssignment", ""),
			call(1, "setTopologyStatus", "writes /topology"),
			call(1, "backupAssignment", "writes /assignments_bak"),
			call(0, "ServiceHandler.submitTopologyWithOpts", "wakes, and takes the id out of the pending map"),
		},
		Differs: "In JStorm these are separate writes. After a failure at any step it frees the pending name and undoes nothing, " +
			"and a submission that timed out may still start.",
	},
}

var stormSubmit = call(0, "Nimbus.submitTopologyWithOpts", "")

var stormSources = map[string]cluster.Source{
	cluster.StepBuild: {
		Calls: []cluster.Call{
			call(0, "TopologyBuilder.setSpout, setBolt", ""),
			call(1, "validateUnusedId", "refuses an id that is taken"),
			call(1, "initCommon", "records the parallelism hint and json_conf"),
			call(0, "TopologyBuilder.createTopology", "makes the StormTopology that is sent"),
			call(1, "maybeAddCheckpointSpout", "adds it if a bolt is stateful"),
		},
	},
	cluster.StepCollectConf: {
		Calls: []cluster.Call{
			call(0, "StormSubmitter.submitTopologyAs", ""),
			call(1, "Utils.readCommandLineOpts", "lays storm.options over the submit map"),
			call(1, "Utils.readStormConfig", "reads the defaults and storm.yaml"),
			call(1, "prepareZookeeperAuthentication", "generates the digest and its payload"),
		},
		Differs: "Storm's client does not send its storm.yaml: Nimbus has its own.",
	},
	cluster.StepUpload: {
		Calls: []cluster.Call{
			call(0, "StormSubmitter.submitJarAs", ""),
			call(1, "Nimbus.beginFileUpload", "opens a file in the inbox"),
			call(1, "Nimbus.uploadChunk", "appends one piece of the jar"),
			call(1, "Nimbus.finishFileUpload", "closes the file"),
		},
		Differs: "Storm uploads a jar, after asking Nimbus whether the name is allowed. A refused upload stays in the inbox for an hour.",
	},
	cluster.StepCheckName: {
		Calls: []cluster.Call{
			stormSubmit,
			call(1, "validateTopologyName", "refuses dots, slashes, backslashes and colons"),
		},
		Differs: "Storm lets other punctuation pass here, and fails later, when the name becomes part of a blob's key.",
	},
	cluster.StepCheckActive: {
		Calls: []cluster.Call{
			stormSubmit,
			call(1, "assertTopoActive", "refuses a name that is alive"),
		},
		Differs: "Storm keeps its topologies under /storms, not /topology.",
	},
	cluster.StepReserve: {
		Calls: []cluster.Call{
			call(0, "Nimbus.submitTopologyWithOpts", "joins name, counter and seconds"),
			call(1, "assertTopoActive", "looks again later, under submitLock"),
		},
		Differs: "Storm has no pending list, and its counter is in Nimbus's memory. /pending, /claims and /counter are stormtui's own.",
	},
	cluster.StepNormalize: {
		Calls: []cluster.Call{
			stormSubmit,
			call(1, "normalizeConf", "settles the ackers and merges the Kryo settings"),
			call(1, "normalizeTopology", "writes topology.tasks into each json_conf"),
		},
	},
	cluster.StepValidate: {
		Calls: []cluster.Call{
			stormSubmit,
			call(1, "ConfigValidation.validateTopoConf", "checks the type and range of each known key"),
			call(1, "StormCommon.systemTopology", ""),
			call(2, "validateBasic", "checks the ids, and refuses a spout that has inputs"),
			call(2, "validateStructure", "checks every source, stream and grouping field"),
			call(1, "validateTopologySize", "applies the cluster's limits on workers and executors"),
		},
		Differs: "Storm checks the conf earlier, before it gives out an id.",
	},
	cluster.StepStoreCode: {
		Calls: []cluster.Call{
			stormSubmit,
			call(1, "setupStormCode", "puts the jar, the conf and the topology in the blob store"),
			call(1, "waitForDesiredCodeReplication", "waits until enough Nimbuses have a copy"),
		},
		Differs: "Storm has no /code node: supervisors download from the blob store. It undoes nothing: if a later step fails, the blobs stay until a cleanup.",
	},
	cluster.StepMakeTasks: {
		Calls: []cluster.Call{
			call(0, "Nimbus.computeExecutors", "cuts each component's tasks into executors"),
			call(1, "StormCommon.stormTaskInfo", "numbers the tasks from 1, by component id"),
			call(2, "systemTopology", "adds the ackers and the other system bolts"),
		},
		Differs: "Storm has no /tasks node: whoever needs the numbers works them out again from the topology.",
	},
	cluster.StepAssign: {
		Calls: []cluster.Call{
			call(0, "Nimbus.mkAssignments", "runs on a timer, and writes /assignments"),
			call(1, "lockingMkAssignments", ""),
			call(2, "computeNewSchedulerAssignments", ""),
			call(3, "IScheduler.schedule", "picks the slots, and a worker for each executor"),
		},
		Differs: "Storm assigns after the submission has returned, so a shortage of slots never refuses it. It has no /slots node.",
	},
	cluster.StepStart: {
		Calls: []cluster.Call{
			stormSubmit,
			call(1, "startTopology", "writes the status to /storms"),
		},
		Differs: "Storm does this before it assigns, and keeps no backup of an assignment.",
	},
}
