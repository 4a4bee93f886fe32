package settings

var protocols = oneOf("text", "keyonlytext", "rawbytes", "typedbytes")

// The keys of Streaming jobs.
var (
	MapInputProtocol = define(streaming, "stream.map.input", protocols, "text",
		"How records reach the mapper. `-io` sets this and the next three.")
	MapOutputProtocol    = define(streaming, "stream.map.output", protocols, "text", "How they come back.")
	ReduceInputProtocol  = define(streaming, "stream.reduce.input", protocols, "text", "How they reach the reducer and the combiner.")
	ReduceOutputProtocol = define(streaming, "stream.reduce.output", protocols, "text", "How they come back.")
	IgnoreKey            = define(streaming, "stream.map.input.ignoreKey", boolean, chosen,
		"Send the mapper only the values. Unset: true for Text and WholeFile input.")
	MapInputSeparator     = define(streaming, "stream.map.input.field.separator", anyText, "\t", "Between key and value, to the mapper.")
	MapOutputSeparator    = define(streaming, "stream.map.output.field.separator", someText, "\t", "Between the fields of the mapper's lines.")
	MapOutputKeyFields    = define(streaming, "stream.num.map.output.key.fields", atLeast(1), "1", "How many of those are the key.")
	ReduceInputSeparator  = define(streaming, "stream.reduce.input.field.separator", anyText, "\t", "Between key and value, to the reducer and the combiner.")
	ReduceOutputSeparator = define(streaming, "stream.reduce.output.field.separator", someText, "\t", "Between the fields of their lines.")
	ReduceOutputKeyFields = define(streaming, "stream.num.reduce.output.key.fields", atLeast(1), "1", "How many of those are the key.")

	KeyFieldSeparator = define(streaming, "mapreduce.map.output.key.field.separator map.output.key.field.separator", someText, "\t",
		"Between the fields inside a key, for `-k` options.")
	KeyComparator = define(streaming, "mapreduce.job.output.key.comparator.class mapred.output.key.comparator.class", someText, "",
		"KeyFieldBasedComparator, to sort by the next key's options.")
	ComparatorOptions = define(streaming, "mapreduce.partition.keycomparator.options mapred.text.key.comparator.options", anyText, "",
		"Such as `-k1,1 -k2,2nr`.")
	GroupComparator = define(streaming, "mapreduce.job.output.group.comparator.class mapred.output.value.groupfn.class", someText, "",
		"KeyFieldBasedComparator is accepted and, as in Hadoop, has no effect here.")
	Partitioner        = define(streaming, "mapred.partitioner.class", someText, "", "What `-partitioner` sets.")
	PartitionerOptions = define(streaming, "mapreduce.partition.keypartitioner.options mapred.text.key.partitioner.options", anyText, "",
		"The fields that KeyFieldBasedPartitioner hashes, such as `-k1,1`.")
	PartitionFields = define(streaming, "num.key.fields.for.partition", atLeast(0), "", "N stands for `-k1,N`, and beats those options.")
	PartitionFile   = define(streaming, "mapreduce.totalorderpartitioner.path", someText, "_partition.lst",
		"TotalOrderPartitioner's SequenceFile of cuts.")
	NaturalOrder = define(streaming, "mapreduce.totalorderpartitioner.naturalorder", boolean, "true",
		"Find a key among those cuts by its bytes, and not by the comparator.")

	MapOutputKeyClass = define(streaming, "mapreduce.map.output.key.class mapred.mapoutput.key.class", someText, "",
		"The Writable of a built-in mapper's keys. Unset: the job's.")
	MapOutputValueClass = define(streaming, "mapreduce.map.output.value.class mapred.mapoutput.value.class", someText, "", "The same for its values.")
	OutputKeyClass      = define(streaming, "mapreduce.job.output.key.class mapred.output.key.class", someText, "org.apache.hadoop.io.LongWritable",
		"The Writable of the job's keys, unless a command writes them.")
	OutputValueClass = define(streaming, "mapreduce.job.output.value.class mapred.output.value.class", someText, "org.apache.hadoop.io.Text", "The same for its values.")
	RecordLength     = define(streaming, "fixedlengthinputformat.record.length", atLeast(1), "", "Bytes in each record of FixedLength input.")
	LazyOutput       = define(streaming, "rackfold.output.lazy", boolean, "false", "Write no empty parts; `-lazyOutput` sets it.")

	SelectionSeparator = define(streaming, "mapreduce.fieldsel.data.field.separator mapred.data.field.separator", someText, "\t",
		"Between fields for FieldSelectionMapReduce; a regular expression on the way in.")
	MapSelection = define(streaming, "mapreduce.fieldsel.map.output.key.value.fields.spec map.output.key.value.fields.spec", anyText, "0-:",
		"The fields, from 0, of its mapper's key and value, such as `2,0:1,3-`.")
	ReduceSelection = define(streaming, "mapreduce.fieldsel.reduce.output.key.value.fields.spec reduce.output.key.value.fields.spec", anyText, "0-:",
		"The same for its reducer.")

	ExitIsFailure  = define(streaming, "stream.non.zero.exit.is.failure", boolean, "true", "A command's exit status above 0 fails its attempt.")
	ReporterPrefix = define(streaming, "stream.stderr.reporter.prefix", anyText, "reporter:", "What starts the lines on stderr that count, or set the status.")
	TruncateLimit  = define(streaming, "stream.jobconf.truncate.limit", orUnset(atLeast(0)), "", "Characters of each setting that commands see in their environment.")
	CacheFiles     = define(streaming, "mapreduce.job.cache.files mapred.cache.files", anyText, "", "More files to ship, as by `-files`.")
	CacheArchives  = define(streaming, "mapreduce.job.cache.archives mapred.cache.archives", anyText, "", "More archives to ship, as by `-archives`.")
)
