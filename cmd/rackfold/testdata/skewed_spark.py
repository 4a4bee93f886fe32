"""Groups lines by their first field, slowly, so that a hot key shows in Spark's event log."""

import sys
import time

from pyspark import SparkContext

context = SparkContext()
pairs = context.textFile(sys.argv[1]).map(lambda line: (line.split("\t")[0], line))
groups = pairs.groupByKey(2).mapValues(lambda lines: len(list(lines)))
groups.foreach(lambda group: time.sleep(group[1] // 10000))
context.stop()
