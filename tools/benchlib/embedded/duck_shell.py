"""Runs each line of standard input in the DuckDB file that is named. It needs DuckDB's venv."""

import importlib
import sys

if __name__ == "__main__":
    connection = importlib.import_module("duckdb").connect(sys.argv[1])
    for line in sys.stdin:
        if line.startswith(".print "):
            print(line.split()[1], flush=True)
        else:
            for row in connection.execute(line).fetchall():
                print(*row)
