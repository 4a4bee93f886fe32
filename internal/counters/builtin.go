package counters

import (
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
)

const (
	fileSystemGroup = "org.apache.hadoop.mapreduce.FileSystemCounter"
	jobGroup        = "org.apache.hadoop.mapreduce.JobCounter"
	taskGroup       = "org.apache.hadoop.mapreduce.TaskCounter"
	inputGroup      = "org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter"
	outputGroup     = "org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter"

	// ShuffleErrors is the group that counts failed fetches by cause.
	ShuffleErrors = "Shuffle Errors"
)

// description says how a group or a counter is printed. Some of Hadoop's labels end in a space.
type description struct {
	label string
	rank  int
}

// Users' groups and ShuffleErrors have rank 0.
var groups = map[string]description{
	fileSystemGroup: {"File System Counters", -3},
	jobGroup:        {"Job Counters ", -2},
	taskGroup:       {"Map-Reduce Framework", -1},
	inputGroup:      {"File Input Format Counters ", 1},
	outputGroup:     {"File Output Format Counters ", 2},
}

var builtins = map[Key]description{}

func describeGroup(id string) description {
	if d, ok := groups[id]; ok {
		return d
	}
	return description{label: id}
}

func describe(key Key) description {
	if d, ok := builtins[key]; ok {
		return d
	}
	return description{label: key.Name}
}

// define ranks counters in the order of their declarations.
func define(group, name, label string) Key {
	key := Key{group, name}
	builtins[key] = description{label, len(builtins)}
	return key
}

// ByKind is a counter with a twin for maps and for reduces.
type ByKind [2]Key

// Of returns the twin for a kind of task. A sample counts as a map.
func (twins ByKind) Of(kind ids.Kind) Key {
	if kind == ids.Reduce {
		return twins[1]
	}
	return twins[0]
}

func defineByKind(prefix, label string) ByKind {
	return ByKind{
		define(jobGroup, prefix+"_MAPS", label),
		define(jobGroup, prefix+"_REDUCES", strings.Replace(label, "map", "reduce", 1)),
	}
}

// The built-in counters, in the order printed.
var (
	FileBytesRead    = define(fileSystemGroup, "FILE_BYTES_READ", "FILE: Number of bytes read")
	FileBytesWritten = define(fileSystemGroup, "FILE_BYTES_WRITTEN", "FILE: Number of bytes written")
	FileReadOps      = define(fileSystemGroup, "FILE_READ_OPS", "FILE: Number of read operations")
	FileLargeReadOps = define(fileSystemGroup, "FILE_LARGE_READ_OPS", "FILE: Number of large read operations")
	FileWriteOps     = define(fileSystemGroup, "FILE_WRITE_OPS", "FILE: Number of write operations")
	HDFSBytesRead    = define(fileSystemGroup, "HDFS_BYTES_READ", "HDFS: Number of bytes read")
	HDFSBytesWritten = define(fileSystemGroup, "HDFS_BYTES_WRITTEN", "HDFS: Number of bytes written")

	Failed         = defineByKind("NUM_FAILED", "Failed map tasks")
	Killed         = defineByKind("NUM_KILLED", "Killed map tasks")
	Launched       = defineByKind("TOTAL_LAUNCHED", "Launched map tasks")
	OtherLocalMaps = define(jobGroup, "OTHER_LOCAL_MAPS", "Other local map tasks")
	DataLocalMaps  = define(jobGroup, "DATA_LOCAL_MAPS", "Data-local map tasks")
	RackLocalMaps  = define(jobGroup, "RACK_LOCAL_MAPS", "Rack-local map tasks")
	SlotMillis     = defineByKind("SLOTS_MILLIS", "Total time spent by all maps in occupied slots (ms)")
	Millis         = defineByKind("MILLIS", "Total time spent by all map tasks (ms)")
	VcoreMillis    = defineByKind("VCORES_MILLIS", "Total vcore-milliseconds taken by all map tasks")
	MBMillis       = defineByKind("MB_MILLIS", "Total megabyte-milliseconds taken by all map tasks")

	MapInputRecords      = define(taskGroup, "MAP_INPUT_RECORDS", "Map input records")
	MapOutputRecords     = define(taskGroup, "MAP_OUTPUT_RECORDS", "Map output records")
	MapSkippedRecords    = define(taskGroup, "MAP_SKIPPED_RECORDS", "Map skipped records")
	MapOutputBytes       = define(taskGroup, "MAP_OUTPUT_BYTES", "Map output bytes")
	MapMaterializedBytes = define(taskGroup, "MAP_OUTPUT_MATERIALIZED_BYTES", "Map output materialized bytes")
	SplitRawBytes        = define(taskGroup, "SPLIT_RAW_BYTES", "Input split bytes")
	CombineInputRecords  = define(taskGroup, "COMBINE_INPUT_RECORDS", "Combine input records")
	CombineOutputRecords = define(taskGroup, "COMBINE_OUTPUT_RECORDS", "Combine output records")
	ReduceInputGroups    = define(taskGroup, "REDUCE_INPUT_GROUPS", "Reduce input groups")
	ReduceShuffleBytes   = define(taskGroup, "REDUCE_SHUFFLE_BYTES", "Reduce shuffle bytes")
	ReduceInputRecords   = define(taskGroup, "REDUCE_INPUT_RECORDS", "Reduce input records")
	ReduceOutputRecords  = define(taskGroup, "REDUCE_OUTPUT_RECORDS", "Reduce output records")
	SpilledRecords       = define(taskGroup, "SPILLED_RECORDS", "Spilled Records")
	ShuffledMaps         = define(taskGroup, "SHUFFLED_MAPS", "Shuffled Maps ")
	FailedShuffles       = define(taskGroup, "FAILED_SHUFFLE", "Failed Shuffles")
	MergedMapOutputs     = define(taskGroup, "MERGED_MAP_OUTPUTS", "Merged Map outputs")
	GCMillis             = define(taskGroup, "GC_TIME_MILLIS", "GC time elapsed (ms)")
	CPUMillis            = define(taskGroup, "CPU_MILLISECONDS", "CPU time spent (ms)")
	PhysicalMemory       = define(taskGroup, "PHYSICAL_MEMORY_BYTES", "Physical memory (bytes) snapshot")
	VirtualMemory        = define(taskGroup, "VIRTUAL_MEMORY_BYTES", "Virtual memory (bytes) snapshot")
	CommittedHeap        = define(taskGroup, "COMMITTED_HEAP_BYTES", "Total committed heap usage (bytes)")

	peakMapPhysical    = define(taskGroup, "MAP_PHYSICAL_MEMORY_BYTES_MAX", "Peak Map Physical memory (bytes)")
	peakMapVirtual     = define(taskGroup, "MAP_VIRTUAL_MEMORY_BYTES_MAX", "Peak Map Virtual memory (bytes)")
	peakReducePhysical = define(taskGroup, "REDUCE_PHYSICAL_MEMORY_BYTES_MAX", "Peak Reduce Physical memory (bytes)")
	peakReduceVirtual  = define(taskGroup, "REDUCE_VIRTUAL_MEMORY_BYTES_MAX", "Peak Reduce Virtual memory (bytes)")
	PeakPhysicalMemory = ByKind{peakMapPhysical, peakReducePhysical}
	PeakVirtualMemory  = ByKind{peakMapVirtual, peakReduceVirtual}

	BadID       = define(ShuffleErrors, "BAD_ID", "BAD_ID")
	Connection  = define(ShuffleErrors, "CONNECTION", "CONNECTION")
	IOError     = define(ShuffleErrors, "IO_ERROR", "IO_ERROR")
	WrongLength = define(ShuffleErrors, "WRONG_LENGTH", "WRONG_LENGTH")
	WrongMap    = define(ShuffleErrors, "WRONG_MAP", "WRONG_MAP")
	WrongReduce = define(ShuffleErrors, "WRONG_REDUCE", "WRONG_REDUCE")

	InputBytes  = define(inputGroup, "BYTES_READ", "Bytes Read")
	OutputBytes = define(outputGroup, "BYTES_WRITTEN", "Bytes Written")

	// The group of our own counters, which Hadoop lacks.
	BadRecords           = define("Rackfold", "BAD_RECORDS", "Bad records")
	MapSpills            = define("Rackfold", "MAP_SPILLS", "Map spills")
	MapMerges            = define("Rackfold", "MAP_MERGES", "Map merges")
	DirectSegments       = define("Rackfold", "DIRECT_SEGMENTS", "Segments read in place")
	SegmentsToMemory     = define("Rackfold", "SEGMENTS_TO_MEMORY", "Segments fetched to memory")
	SegmentsToDisk       = define("Rackfold", "SEGMENTS_TO_DISK", "Segments fetched to disk")
	MemoryToMemoryMerges = define("Rackfold", "MEMORY_TO_MEMORY_MERGES", "Memory-to-memory merges")
	MemoryToDiskMerges   = define("Rackfold", "MEMORY_TO_DISK_MERGES", "Memory-to-disk merges")
	DiskToDiskMerges     = define("Rackfold", "DISK_TO_DISK_MERGES", "Disk-to-disk merges")
)
