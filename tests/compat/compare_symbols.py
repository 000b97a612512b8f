"""Usage: compare_symbols.py NM OURS ORIGINAL. Both must export the same public symbols, and ours no others."""

import re
import subprocess
import sys

PUBLIC = re.compile(r"spvOptimizer|_ZN8spvtools\d+Create|_ZNK?8spvtools9Optimizer")
# Makes a token of a pass that is written against the original's internal IR.
INTERNAL = re.compile(r"PassTokenC.*3opt4Pass")


def exports(nm, library):
    listing = subprocess.check_output([nm, "--dynamic", "--defined-only", library], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def main(nm, ours, original):
    expected = {name for name in exports(nm, original) if PUBLIC.match(name) and not INTERNAL.search(name)}
    found = exports(nm, ours)
    print(f"{len(expected)} symbols; missing: {sorted(expected - found)}; extra: {sorted(found - expected)}")
    return 0 if found == expected else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
