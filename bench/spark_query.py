"""Runs one Spark SQL query over lines of text and writes its one column."""

import os
import shlex
import sys

from pyspark.sql import SparkSession


def main(
    query: str, source: str, output: str, temp: str, cores: str, memory_mb: str
) -> None:
    # Run the pinned Spark, whatever else is installed, and only on loopback.
    os.environ.pop("SPARK_HOME", None)
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    java_options = ["-XX:+UseParallelGC", f"-Djava.io.tmpdir={temp}"]
    spark = (
        SparkSession.builder.master(f"local[{cores}]")
        .config("spark.driver.memory", f"{memory_mb}m")
        .config("spark.driver.extraJavaOptions", shlex.join(java_options))
        .config("spark.local.dir", temp)
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", 4 * int(cores))
        .getOrCreate()
    )
    spark.read.text(source).createTempView("lines")
    spark.sql(query).write.text(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
