#!/usr/bin/env python3
"""Compiles algebraic rules into the tables of a matcher. The build runs this."""
import argparse
import sys
from pathlib import Path

from rules.loading import load_rules
from rules.tables import write_tables
from rules.types import Mistake


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbol", required=True, help="the name of the table in C++")
    parser.add_argument("--output", required=True, type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    try:
        arguments.output.write_text(write_tables(load_rules(arguments.files), arguments.symbol))
    except Mistake as mistake:
        sys.exit(str(mistake))


if __name__ == "__main__":
    main()
