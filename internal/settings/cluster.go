package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"net"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
)

// The keys of HDFS and YARN.
var (
	Framework = define(cluster, "mapreduce.framework.name", oneOf("local", "yarn"), "local", "Where the job runs.")
	DefaultFS = define(cluster, "fs.defaultFS fs.default.name", matching("file:/// or hdfs://HOST:PORT", `(?i)^(file:/+|local|hdfs://[^/\s]+/?)$`), "file:///",
		"The storage of paths without a scheme. On HDFS, a relative one is under `/user/NAME`.")
	UserName  = define(cluster, "mapreduce.job.user.name", someText, chosen, "Who the cluster takes you for. Unset: `$HADOOP_USER_NAME`, or else your login.")
	BlockSize = define(cluster, "dfs.blocksize dfs.block.size", sizeWithUnit, "", "Block size of new files on HDFS. Unset: the NameNode's.")
	Umask     = define(cluster, "fs.permissions.umask-mode", octal, "022", "Permissions that new files on HDFS do not get.")

	DataNodesByName = define(cluster, "dfs.client.use.datanode.hostname", boolean, "false", "Reach DataNodes by their names, and not by their addresses.")
	Queue           = define(cluster, "mapreduce.job.queuename mapred.job.queue.name", anyText, "", "The queue. Unset: the cluster's choice.")
	Priority        = define(cluster, "mapreduce.job.priority mapred.job.priority", priority, "", "The application's priority in its queue.")
	Tags            = define(cluster, "mapreduce.job.tags", anyText, "", "The application's tags, with commas between.")
	NodeLabel       = define(cluster, "mapreduce.job.node-label-expression", anyText, "", "The label of the nodes that it runs on.")
	MasterMemoryMB  = define(cluster, "yarn.app.mapreduce.am.resource.mb", atLeast(256), "1024", "Memory of the ApplicationMaster in MiB.")
	MasterAttempts  = define(cluster, "mapreduce.am.max-attempts", atLeast(1), "2", "ApplicationMasters that a job may go through. The cluster caps it.")
	RunSmallJobs    = define(cluster, "mapreduce.job.ubertask.enable", boolean, "true", "Run a job of at most one block of input inside its ApplicationMaster.")
	ShuffleService  = define(cluster, "rackfold.shuffle.service", boolean, "true", "Have the NodeManagers' `mapreduce_shuffle` service serve map output, where there is one. Else a container on each node does.")
	StagingDir      = define(cluster, "rackfold.staging.dir", someText, ".rackfold", "Your private folder on HDFS, for programs, running jobs' data and history.")
	WorkerBinary    = define(cluster, "rackfold.worker.binary", someText, "", "This same program, built for the nodes' system and CPU. Unset: the one that is running.")
)

func matching(accepts, pattern string) valueType[string] {
	return valueType[string]{accepts, func(text string) (string, error) {
		if text = strings.TrimSpace(text); !regexp.MustCompile(pattern).MatchString(text) {
			return "", errRefused
		}
		return text, nil
	}}
}

var (
	sizeWithUnit = valueType[int64]{"a number of bytes, with k, m or g if you like", func(text string) (int64, error) {
		text = strings.ToLower(strings.TrimSpace(text))
		digits := strings.TrimRight(text, "kmg")
		unit, known := map[string]int64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}[text[len(digits):]]
		if !known {
			return 0, errRefused
		}
		n, err := integer(1, math.MaxInt64/unit).parse(digits)
		return n * unit, err
	}}
	octal = valueType[fs.FileMode]{"an octal number, such as 027", func(text string) (fs.FileMode, error) {
		mode, err := strconv.ParseUint(strings.TrimSpace(text), 8, 9)
		return fs.FileMode(mode), err
	}}
	priority = valueType[int]{"a whole number, or VERY_LOW to VERY_HIGH", func(text string) (int, error) {
		if n, named := map[string]int{"DEFAULT": 0, "VERY_LOW": 1, "LOW": 2, "NORMAL": 3, "HIGH": 4, "VERY_HIGH": 5}[strings.TrimSpace(text)]; named {
			return n, nil
		}
		return atLeast(0).parse(text)
	}}
)

// List cuts a value at its commas.
func List(value string) []string {
	return strings.Fields(strings.ReplaceAll(value, ",", " "))
}

// User returns the name under which to call the daemons.
func User(s Settings) string {
	name := UserName.Or(s, os.Getenv("HADOOP_USER_NAME"))
	if name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return cmp.Or(name, os.Getenv("USER"))
}

// CheckSecurity refuses a cluster that we cannot log in to.
func CheckSecurity(s Settings) error {
	const key = "hadoop.security.authentication"
	if strings.EqualFold(strings.TrimSpace(s[key]), "kerberos") {
		return errors.New("the cluster demands Kerberos (" + key + "), which Rackfold does not support yet")
	}
	return nil
}

// ResourceManagers returns their addresses for clients, and for ApplicationMasters.
func ResourceManagers(s Settings) (clients, masters []string) {
	const prefix = "yarn.resourcemanager."
	suffixes := []string{""}
	if ids := List(s[prefix+"ha.rm-ids"]); strings.TrimSpace(s[prefix+"ha.enabled"]) == "true" && len(ids) > 0 {
		suffixes = nil
		for _, id := range ids {
			suffixes = append(suffixes, "."+id)
		}
	}
	for _, suffix := range suffixes {
		address := func(key, port string) string {
			given := strings.TrimSpace(cmp.Or(s[prefix+key+suffix], s[prefix+"hostname"+suffix], "localhost"))
			if _, _, err := net.SplitHostPort(given); err != nil {
				return net.JoinHostPort(given, port)
			}
			return given
		}
		clients, masters = append(clients, address("address", "8032")), append(masters, address("scheduler.address", "8030"))
	}
	return clients, masters
}
