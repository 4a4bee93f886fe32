package hadoop

// FS returns the command line of "hadoop fs args...".
func (h Hadoop) FS(args ...string) []string {
	return h.runJar("hadoop-common-"+Version+".jar", append([]string{"org.apache.hadoop.fs.FsShell"}, args...))
}
