package nimbus

import (
	"context"

	"stormtui/engine/cluster"
)

// step is one stage of the pipeline.
type step struct {
	name string
	// refuses is the kind of a failure that has none of its own.
	refuses cluster.ErrorKind
	run     func(*submission, context.Context, *record) error
	// undo takes back all or part of run. It is nil for a step that writes nothing.
	undo  func(*submission, context.Context, *record) error
	about string
}

var pipeline = []step{
	{cluster.StepBuild, cluster.IllegalArgument, (*submission).build, nil,
		"The builder fills in each kind's outputs and conf, and refuses a reused id or a parallelism below 1. " +
			"If a bolt is stateful, it adds the checkpoint spout and wires it to every bolt."},
	{cluster.StepCollectConf, cluster.InvalidTopology, (*submission).collectConf, nil,
		"The client stacks the conf layers, lowest first, and generates the ZooKeeper credentials on top. " +
			"For each key the highest layer wins."},
	{cluster.StepUpload, cluster.InvalidTopology, (*submission).upload, (*submission).dropUpload,
		"The client packs the resources folder, which is what a jar is to Storm, and leaves it in nimbus's inbox."},
	{cluster.StepCheckName, cluster.InvalidTopology, (*submission).checkName, nil,
		"The name becomes part of node paths and file names, so nimbus allows only certain characters."},
	{cluster.StepCheckActive, cluster.AlreadyAlive, (*submission).checkActive, nil,
		"Nimbus looks for the name among the ids under /topology. A killed topology keeps its name until it is removed."},
	{cluster.StepReserve, cluster.AlreadyAlive, (*submission).reserve, (*submission).release,
		"In one write, nimbus marks the name as pending and takes the next number for the id. A second submission " +
			"of the name is refused from here on. The mark goes if the submitter dies, or after 30 minutes. " +
			"The original keeps none of this in ZooKeeper."},
	{cluster.StepNormalize, cluster.InvalidTopology, (*submission).normalize, nil,
		"Nimbus settles the conf that it will store, and turns each parallelism hint into a number of tasks."},
	{cluster.StepValidate, cluster.InvalidTopology, (*submission).validate, nil,
		"Nimbus checks the ids, the wiring and the conf. The first mistake ends the submission."},
	{cluster.StepStoreCode, cluster.TopologyAssign, (*submission).storeCode, (*submission).dropCode,
		"Nimbus moves the upload to the topology's own folder and writes the topology and its conf beside it. " +
			"A copy goes in the store, where any supervisor can fetch it."},
	{cluster.StepMakeTasks, cluster.InvalidTopology, (*submission).makeTasks, (*submission).dropTasks,
		"Nimbus reads the topology back from disk, adds its own bolts, such as the acker, and numbers every task from 1."},
	{cluster.StepAssign, cluster.TopologyAssign, (*submission).assign, (*submission).unassign,
		"The topology waits its turn in the assignment queue. The scheduler then picks free slots for its workers " +
			"and a worker for each task, and nimbus claims those slots in one write."},
	{cluster.StepStart, cluster.TopologyAssign, (*submission).start, (*submission).unstart,
		"One write gives the topology its status, backs up the assignment and frees the pending name. " +
			"Supervisors see it and start the workers."},
}
