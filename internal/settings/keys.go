package settings

const (
	input     = "Input"
	output    = "Output"
	mapSide   = "Map side"
	shuffle   = "Reduce side"
	running   = "Running"
	faults    = "Faults"
	locality  = "Locality"
	cluster   = "HDFS and YARN"
	streaming = "Streaming"
)

// MaxReduces bounds the size of a map's index.
const MaxReduces = 100_000

// MinMemoryMB is the least in which a worker can hold its buffers beside the Go runtime.
const MinMemoryMB = 64

// The table of keys. Validation, did-you-mean and docs/settings.md all come from it.
var (
	SplitMinSize = define(input, "mapreduce.input.fileinputformat.split.minsize mapred.min.split.size", byteCount(0), "1",
		"Least size of a split. A file's split size is max(minsize, min(maxsize, block size)).")
	SplitMaxSize = define(input, "mapreduce.input.fileinputformat.split.maxsize mapred.max.split.size", byteCount(1), "9223372036854775807",
		"Greatest size of a split. A file's last split may be 10% larger.")
	LocalBlockSize = define(input, "fs.local.block.size", byteCount(1), chosen,
		"Block size of local files. Unset, it follows from the input's size, the ring and the slots.")
	PackInput = define(input, "rackfold.input.pack", boolean, chosen,
		"Let one map of a Go job read several files, as CombineText input does. Unset: true for over 100 small files, unless one of the three sizes is set.")
	Recursive = define(input, "mapreduce.input.fileinputformat.input.dir.recursive mapred.input.dir.recursive", boolean, "false",
		"Read the folders inside an input folder.")
	IgnoreSubdirs = define(input, "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", boolean, "false",
		"Skip the folders inside an input folder, instead of refusing the job.")
	RecordDelimiter = define(input, "textinputformat.record.delimiter", someText, "",
		"The bytes that end a line. Unset: LF, CRLF or CR.")
	MaxLineLength = define(input, "mapreduce.input.linerecordreader.line.maxlength mapred.linerecordreader.maxlength", byteCount(1), "",
		"Skip lines of this length or more, their ending included, and count them as `Map skipped records`.")
	MaxCSVField = define(input, "rackfold.csv.field.maxlength", byteCount(1), "1048576",
		"Longest quoted field of a CSV file. A map may read this far back to find where its first row starts.")
	MaxBadRecords = define(input, "rackfold.bad.records.max", atLeast(0), "0",
		"Bad records that each job may skip. They are counted, and kept in `_BAD_RECORDS.jsonl` in the output.")
	Sample = define(input, "rackfold.sample", positiveShare, "",
		"Share of the input that a trial run reads; `--sample 1%` sets 0.01. Its output has `_SAMPLE` instead of `_SUCCESS`.")
	Maps = define(input, "mapreduce.job.maps mapred.map.tasks", integer(0, 1_000_000), chosen,
		"Number of maps of a job that reads no files, such as `teragen`. For Streaming it is a goal: splits are the input's size divided by it, up to 128 MiB.")
	LinesPerMap = define(input, "mapreduce.input.lineinputformat.linespermap mapred.line.input.format.linespermap", atLeast(1), "1",
		"Lines in each map of NLine input.")
	KeyValueSeparator = define(input, "mapreduce.input.keyvaluelinerecordreader.key.value.separator key.value.separator.in.input.line", someText, "\t",
		"What ends the key of KeyValueText input. As in Hadoop, only its first byte counts.")

	OutputSeparator = define(output, "mapreduce.output.textoutputformat.separator mapred.textoutputformat.separator", anyText, "\t",
		"What text output puts between fields.")
	CompressOutput = define(output, "mapreduce.output.fileoutputformat.compress mapred.output.compress", boolean, "false",
		"Compress the part files.")
	OutputCodec = define(output, "mapreduce.output.fileoutputformat.compress.codec mapred.output.compression.codec", codec("deflate", "gzip", "zstd", "snappy", "lz4", "bzip2"), "deflate",
		"The codec for that.")
	CompressionType = define(output, "mapreduce.output.fileoutputformat.compress.type mapred.output.compression.type", oneOf("none", "record", "block"), "record",
		"What a compressed SequenceFile compresses at a time.")
	SequenceBlockSize = define(output, "io.seqfile.compress.blocksize", integer(1, 1<<26), "1000000",
		"Bytes in each block of a SequenceFile.")
	MarkSuccess = define(output, "mapreduce.fileoutputcommitter.marksuccessfuljobs", boolean, "true",
		"Write `_SUCCESS`.")
	Replication = define(output, "dfs.replication", integer(1, 512), "",
		"Replicas of each output file, on HDFS. Unset: the NameNode's default.")
	_ = define(output, "mapreduce.terasort.output.replication", integer(1, 512), "1",
		"`dfs.replication` for the output of the `terasort` example.")

	SortMB = define(mapSide, "mapreduce.task.io.sort.mb io.sort.mb", integer(1, 2047), "100",
		"Size of the ring buffer in MiB; unset, at most a sixth of the map's memory, or up to a fifth if a split then spills only once. The combining table may grow to one and a half times that.")
	SpillPercent = define(mapSide, "mapreduce.map.sort.spill.percent io.sort.spill.percent", positiveShare, "0.8",
		"Share of the ring at which a background spill starts.")
	SortFactor = define(mapSide, "mapreduce.task.io.sort.factor io.sort.factor", atLeast(2), chosen,
		"Runs merged at once, on both sides. Unset: as many as memory and the open-file limit allow.")
	Combine = define(mapSide, "rackfold.combine", boolean, "true",
		"Fold values before the reducer. If false, the reducer gets every value.")
	CombineMinSpills = define(mapSide, "mapreduce.map.combine.minspills min.num.spills.for.combine", atLeast(0), "3",
		"Number of spills from which their merge runs the combiner again.")
	CompressMapOutput = define(mapSide, "mapreduce.map.output.compress mapred.compress.map.output", boolean, "false",
		"Compress spills and map output.")
	MapOutputCodec = define(mapSide, "mapreduce.map.output.compress.codec mapred.map.output.compression.codec", codec("snappy", "lz4", "zstd", "deflate", "gzip", "bzip2"), "snappy",
		"`snappy` and `lz4` select S2, which is fastest. The others select zstd, which is smaller.")

	Reduces = define(shuffle, "mapreduce.job.reduces mapred.reduce.tasks", integer(0, MaxReduces), chosen,
		"Number of reducers, and so of part files; 0 writes the mappers' output as it is. Unset: 1 up to 8 MiB of input, doubling each time the input grows fourfold.")
	SlowStart = define(shuffle, "mapreduce.job.reduce.slowstart.completedmaps mapred.reduce.slowstart.completed.maps", share, "0.05",
		"Share of the maps that must have finished before a reducer starts. On one machine it also waits until no map wants its slot.")
	DirectReads = define(shuffle, "rackfold.shuffle.direct.reads", boolean, "true",
		"Read map output on the same host in place. If false, all of it is fetched over HTTP.")
	ParallelCopies = define(shuffle, "mapreduce.reduce.shuffle.parallelcopies mapred.reduce.parallel.copies", integer(1, 1000), "5",
		"Fetchers in each reducer.")
	ShuffleBufferPercent = define(shuffle, "mapreduce.reduce.shuffle.input.buffer.percent mapred.job.shuffle.input.buffer.percent", share, "0.7",
		"Share of the reducer's buffer space (`-Xmx`, or else 60% of its memory) that holds fetched segments.")
	ShuffleSegmentPercent = define(shuffle, "mapreduce.reduce.shuffle.memory.limit.percent", share, "0.25",
		"A segment above this share of that budget is fetched to disk.")
	ShuffleMergePercent = define(shuffle, "mapreduce.reduce.shuffle.merge.percent mapred.job.shuffle.merge.percent", positiveShare, "0.66",
		"Share of that budget at which the segments in memory are merged to disk.")
	ReduceBufferPercent = define(shuffle, "mapreduce.reduce.input.buffer.percent mapred.job.reduce.input.buffer.percent", share, chosen,
		"Share of the buffer space that segments may keep while the reducer runs. Unset, they stay where they are.")
	MemoryToMemory = define(shuffle, "mapreduce.reduce.merge.memtomem.enabled", boolean, "false",
		"Merge segments in memory while others are being fetched.")
	MemoryToMemoryThreshold = define(shuffle, "mapreduce.reduce.merge.memtomem.threshold", atLeast(2), chosen,
		"Segments in each such merge. Unset: `mapreduce.task.io.sort.factor` if that is set, else 10.")
	ShuffleConnectTimeout = define(shuffle, "mapreduce.reduce.shuffle.connect.timeout mapred.shuffle.connect.timeout", atLeast(1), "180000",
		"Milliseconds that a fetcher waits for a connection.")
	ShuffleReadTimeout = define(shuffle, "mapreduce.reduce.shuffle.read.timeout mapred.shuffle.read.timeout", atLeast(1), "180000",
		"Milliseconds that a fetcher waits for more data.")

	JobName = define(running, "mapreduce.job.name mapred.job.name", anyText, chosen,
		"The job's name in its summary and history. Unset: its step's name.")
	MapMemoryMB = define(running, "mapreduce.map.memory.mb mapred.job.map.memory.mb", orUnset(atLeast(MinMemoryMB)), "1024",
		"Memory of a map's worker in MiB. Unset, it rises to fit `-Xmx` and the ring, and falls to fit the machine. A record may take a sixth of what is left after 16 MiB.")
	ReduceMemoryMB = define(running, "mapreduce.reduce.memory.mb mapred.job.reduce.memory.mb", orUnset(atLeast(MinMemoryMB)), "1024",
		"The same for a reducer.")
	MapVcores = define(running, "mapreduce.map.cpu.vcores", atLeast(1), "1",
		"Cores that a map's worker counts for.")
	ReduceVcores = define(running, "mapreduce.reduce.cpu.vcores", atLeast(1), "1",
		"The same for a reducer.")
	MapJavaOptions = define(running, "mapreduce.map.java.opts mapred.map.child.java.opts", javaOptions, "",
		"`-Xmx` is Go's soft memory limit. `-verbose:gc` puts Go's GC trace in the task's log; `-Xloggc:FILE` puts it in FILE, with `@taskid@` replaced. Other options do nothing.")
	ReduceJavaOptions = define(running, "mapreduce.reduce.java.opts mapred.reduce.child.java.opts", javaOptions, "",
		"The same for a reducer.")
	ChildJavaOptions = define(running, "mapred.child.java.opts", javaOptions, "",
		"Stands in for either of those two when it is unset.")
	WorkerReuse = define(running, "mapreduce.job.jvm.numtasks mapred.job.reuse.jvm.num.tasks", orUnset(atLeast(1)), "-1",
		"Attempts that one worker process runs before it is replaced; -1 is no limit.")
	NodeMemoryMB = define(running, "yarn.nodemanager.resource.memory-mb", orUnset(atLeast(MinMemoryMB)), chosen,
		"Caps the memory of all workers together, in MiB. Unset: the machine's or its cgroup's, less a share for the system.")
	NodeVcores = define(running, "yarn.nodemanager.resource.cpu-vcores", orUnset(atLeast(1)), chosen,
		"Caps the cores of all workers together. Unset: the machine's or its cgroup's.")
	LocalDirs = define(running, "mapreduce.cluster.local.dir mapred.local.dir", someText, chosen,
		"Folders for scratch data, with commas between. Unset: the first of `$TMPDIR` or `/tmp`, `/var/tmp` and the user's cache folder that is on a disk.")
	HistoryDir = define(running, "rackfold.history.dir", someText, chosen,
		"Folder for jobs' event logs and task logs. Unset: `$XDG_STATE_HOME/rackfold`, or else `~/.local/state/rackfold`.")
	CPUProfile = define(running, "rackfold.cpuprofile", someText, "",
		"File for one CPU profile of all tasks, which `go tool pprof` reads; `--cpuprofile` sets it.")
)
