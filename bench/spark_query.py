"""Runs one Spark SQL query over views of the inputs and writes its one column."""

import json
import os
import shlex
import sys

from pyspark.sql import SparkSession


def main(
    request: str, output: str, temp: str, cores: str, memory_mb: str, *inputs: str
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
    query = json.loads(request)
    for view, path in zip(query["views"], inputs, strict=True):
        spark.read.load(
            path, view["format"], view["schema"], **view.get("options", {})
        ).createTempView(view["name"])
    spark.sql(query["sql"]).write.text(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
