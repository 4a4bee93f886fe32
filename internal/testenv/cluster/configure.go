package cluster

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const logSettings = `log4j.rootLogger=%s,stderr
log4j.appender.stderr=org.apache.log4j.ConsoleAppender
log4j.appender.stderr.target=System.err
log4j.appender.stderr.layout=org.apache.log4j.PatternLayout
log4j.appender.stderr.layout.ConversionPattern=%%d{ISO8601} %%p %%c{2}: %%m%%n
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
log4j.logger.org.apache.hadoop.mapreduce.Job=INFO
log4j.logger.org.apache.hadoop.hdfs.server.datanode.DataNode.clienttrace=DEBUG
`

// Configure writes the cluster's settings, which a daemon reads at its start.
func (c Cluster) Configure(ctx context.Context, settings ...string) error {
	h, err := c.Hadoop(ctx)
	if err != nil {
		return err
	}
	// A JVM passes the check of virtual memory by reserving less for its classes.
	const jvm = "-XX:CompressedClassSpaceSize=96m"
	classPath, hosts, racks := c.ConfDir()+","+h.Jars(), "127.0.0.1 localhost\n", ""
	for _, host := range append([]string{Master}, Nodes...) {
		hosts, racks = hosts+Address(host)+" "+host+"\n", racks+Address(host)+" "+Rack(host)+"\n"
	}
	files := map[string]string{"../hosts": hosts, "racks": racks, "log4j.properties": fmt.Sprintf(logSettings, "WARN"), "daemon.properties": fmt.Sprintf(logSettings, "INFO")}
	for name, own := range map[string][]string{
		"core-site.xml": {
			"fs.defaultFS=hdfs://master:8020", "hadoop.tmp.dir=" + c.Dir + "/${env.CLUSTER_HOST:-master}",
			"net.topology.node.switch.mapping.impl=org.apache.hadoop.net.TableMapping", "net.topology.table.file.name=" + c.ConfDir() + "/racks",
			"ipc.client.connect.retry.interval=200", "ipc.client.connect.max.retries=600", // so that the daemons can start all at once
		},
		"hdfs-site.xml": {"dfs.replication=2", "dfs.namenode.safemode.extension=0", "dfs.namenode.redundancy.considerLoad=false"},
		"yarn-site.xml": {
			"yarn.resourcemanager.hostname=master", "yarn.nodemanager.aux-services=mapreduce_shuffle", "yarn.application.classpath=" + classPath,
			"yarn.nodemanager.resource.memory-mb=4096", "yarn.nodemanager.resource.cpu-vcores=2", "yarn.scheduler.minimum-allocation-mb=512",
			"yarn.scheduler.maximum-allocation-mb=4096", "yarn.nodemanager.log-dirs=${hadoop.tmp.dir}/userlogs",
			"yarn.nodemanager.resource.memory.enforced=false", // which turns the checks of memory on
			"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage=99.9",
		},
		"mapred-site.xml": {
			"mapreduce.framework.name=yarn", "mapreduce.application.classpath=" + classPath,
			"mapreduce.admin.map.child.java.opts=" + jvm, "mapreduce.admin.reduce.child.java.opts=" + jvm, "yarn.app.mapreduce.am.admin-command-opts=" + jvm,
		},
		"capacity-scheduler.xml": {
			"yarn.scheduler.capacity.root.queues=default", "yarn.scheduler.capacity.root.default.capacity=100", "yarn.scheduler.capacity.maximum-am-resource-percent=0.5",
		},
	} {
		files[name] = site(append(own, settings...))
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(c.ConfDir(), name), []byte(text), 0o644))
	}
	return err
}

func site(settings []string) string {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var file struct {
		XMLName    struct{}   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		file.Properties = append(file.Properties, property{name, value})
	}
	text, _ := xml.MarshalIndent(file, "", "  ") // it has only text
	return string(text) + "\n"
}
