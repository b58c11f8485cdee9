package storeview

import "strings"

// purposes say what lies under each node at the top of the two trees.
var purposes = map[string]string{
	storeRoot + "/assignments":     "Which worker runs which tasks. Supervisors watch these to start and stop workers.",
	storeRoot + "/assignments_bak": "The last placement of each name, for use.old.assignment.",
	storeRoot + "/checkpoints":     "The state of stateful tasks, which outlives their workers.",
	storeRoot + "/claims":          "The id of each submission under way.",
	storeRoot + "/cluster":         "Marks this root as stormtui's.",
	storeRoot + "/code":            "Each topology as nimbus normalised it, with its conf. On a shared cluster, a masked copy and a sealed one.",
	storeRoot + "/counter":         "The number in the last topology id.",
	storeRoot + "/events":          "The timeline, kept here only on a shared cluster.",
	storeRoot + "/metrics":         "The figures that a host publishes, only on a shared cluster.",
	storeRoot + "/nimbus_master":   "The process that hosts this cluster.",
	storeRoot + "/nimbus_slave":    "The processes that stand by to host.",
	storeRoot + "/pending":         "The names that are being submitted. A second submission of one is refused.",
	storeRoot + "/resources":       "Each topology's archive, kept here only on a shared cluster.",
	storeRoot + "/slots":           "The slots that each topology holds.",
	storeRoot + "/supervisors":     "Each machine and its ports. The node goes when the supervisor does.",
	storeRoot + "/taskbeats":       "The last heartbeat of each worker's tasks. The monitor moves those that fall silent.",
	storeRoot + "/taskerrors":      "The newest errors of each task.",
	storeRoot + "/tasks":           "The component and type of each task.",
	storeRoot + "/topology":        "Each topology's name, owner and status. Writing it commits a submission.",
	storeRoot + "/watchers":        "The processes that ask the host for figures.",
	// The rest of the store's are in a real Storm's tree.
	storeRoot + "/blobstore":   "Which Nimbuses hold each topology's jar, code and conf.",
	storeRoot + "/errors":      "The last ten errors of each component.",
	storeRoot + "/leader-lock": "The election of the leading Nimbus. The lowest number leads.",
	storeRoot + "/nimbuses":    "Each running Nimbus.",
	storeRoot + "/storms":      "Each topology's name, owner, status and executor counts.",
	storeRoot + "/workerbeats": "Each worker's last report, with the counts of its executors.",
	diskRoot + "/inbox":        "Uploads, until nimbus stores them.",
	diskRoot + "/stormdist":    "Nimbus's copy of each topology, which it reads back to make the tasks.",
}

func purpose(path string) string {
	parts := strings.SplitN(path, "/", 3)
	return purposes[strings.Join(parts[:min(len(parts), 2)], "/")]
}
