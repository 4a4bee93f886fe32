package settings

// The keys of the scheduler.
var (
	MapMaxAttempts = define(faults, "mapreduce.map.maxattempts mapred.map.max.attempts", atLeast(1), "4",
		"Failed attempts at one map that fail it for good. Killed attempts do not count.")
	ReduceMaxAttempts  = define(faults, "mapreduce.reduce.maxattempts mapred.reduce.max.attempts", atLeast(1), "4", "The same for a reducer.")
	MapFailuresPercent = define(faults, "mapreduce.map.failures.maxpercent mapred.max.map.failures.percent", integer(0, 100), "0",
		"Percent of the maps that may fail for good. The job then succeeds without their records, and names their input.")
	ReduceFailuresPercent = define(faults, "mapreduce.reduce.failures.maxpercent mapred.max.reduce.failures.percent", integer(0, 100), "0",
		"The same for reducers, whose parts are then missing.")
	TaskTimeout = define(faults, "mapreduce.task.timeout mapred.task.timeout", atLeast(0), "600000",
		"Milliseconds for which an attempt may make no progress before it fails; 0 is no limit.")
	CheckMemory = define(faults, "yarn.nodemanager.pmem-check-enabled", boolean, "true",
		"Fail an attempt whose worker, with its children, takes more than its `memory.mb`.")
	MaxHostFailures = define(faults, "mapreduce.job.maxtaskfailures.per.tracker mapred.max.tracker.failures", atLeast(1), "3",
		"Failed attempts on one host that make the job avoid it.")
	MapSpeculative = define(faults, "mapreduce.map.speculative mapred.map.tasks.speculative.execution", boolean, "true",
		"Run a copy of a map that is far slower than its input's size explains. The first to finish counts.")
	ReduceSpeculative = define(faults, "mapreduce.reduce.speculative mapred.reduce.tasks.speculative.execution", boolean, "true", "The same for reducers.")

	LocalityPolicy = define(locality, "rackfold.locality.policy", oneOf("auto", "none", "capacity", "fair"), "auto",
		"How long a job declines room that is away from its input.")
	NodeLocalityDelay = define(locality, "yarn.scheduler.capacity.node-locality-delay", atLeast(-1), "40",
		"For `capacity`: offers that are missed before a map may run rack-local.")
	RackLocalityDelay = define(locality, "yarn.scheduler.capacity.rack-locality-additional-delay", atLeast(-1), "-1",
		"For `capacity`: further offers before it may run off-switch. With -1 that follows from the pending maps.")
	FairNodeDelay = define(locality, "yarn.scheduler.fair.locality-delay-node-ms", orUnset(atLeast(0)), "3000",
		"For `fair`: milliseconds before a map may run rack-local.")
	FairRackDelay = define(locality, "yarn.scheduler.fair.locality-delay-rack-ms", orUnset(atLeast(0)), "6000",
		"For `fair`: further milliseconds before it may run off-switch.")
	FairDelay = define(locality, "yarn.scheduler.fair.locality-delay-ms", orUnset(atLeast(0)), "", "Stands in for either of those two when it is unset.")
	RampUp    = define(locality, "yarn.app.mapreduce.am.job.reduce.rampup.limit", share, "0.5",
		"Share of a job's workers that reducers may hold while a map waits. Unset, they hold only what it takes to keep up with the maps' output. On one machine they hold none.")
	Heartbeat      = define(locality, "yarn.nodemanager.heartbeat.interval-ms yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", integer(10, 600_000), "1000", "Milliseconds between a simulated node's offers of room.")
	TopologyScript = define(locality, "net.topology.script.file.name topology.script.file.name", anyText, "",
		"A program that prints the rack of each host that it is given.")
	TopologyScriptArgs    = define(locality, "net.topology.script.number.args topology.script.number.args", atLeast(1), "100", "Hosts in each run of that program.")
	TopologyScriptTimeout = define(locality, "rackfold.topology.script.timeout", atLeast(1), "10000", "Milliseconds that each run may take.")
	TopologyTable         = define(locality, "net.topology.table.file.name", anyText, "", "A file with a host and its rack on each line, for when there is no script.")
)
