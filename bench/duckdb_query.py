"""Runs one DuckDB query and writes its rows, separated by tabs."""

import os
import sys

import duckdb


def main(
    query: str, output: str, temp: str, cores: str, memory_mb: str, *inputs: str
) -> None:
    connection = duckdb.connect(
        config={
            "threads": cores,
            "memory_limit": f"{memory_mb}MiB",
            "temp_directory": temp,
            "preserve_insertion_order": False,
            # Without detection it knows no sizes, and would hash a join's larger
            # side. This way it hashes the right one, where queries put the smaller.
            "disabled_optimizers": "build_side_probe_side",
        }
    )
    paths = {f"input{n}": path for n, path in enumerate(inputs, start=1)}
    os.mkdir(output)
    connection.execute(
        f"COPY ({query}) TO $output"
        " (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', ESCAPE '')",
        {**paths, "output": os.path.join(output, "part")},
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
