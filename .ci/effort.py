#!/usr/bin/env python3
"""Guards against slowing down: counts the machine instructions that hone executes on the project's examples.

A count repeats from run to run, which a time on a shared machine does not. It depends on the compilers, so the recorded
ones hold for those that .ci/run installs.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RECORD = ROOT / ".ci" / "effort.json"
# Above the noise from the C library's choice of string functions, which follows the processor.
TOLERANCE = 0.03

RUNS: list[tuple[list[str], str]] = [([], "-O"), ([], "-Os"), (["-gV"], "-O")]  # glslang's flags, and hone's


def count_instructions(hone: Path, flag: str, module: Path) -> int:
    profile = module.with_suffix(".callgrind")
    subprocess.run(["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={profile}",
                    "--toggle-collect=hone::Context::optimize(*", hone, flag, module, "-o", module.with_suffix(".out")],
                   check=True)
    total = re.search(r"^totals: (\d+)", profile.read_text(encoding="utf-8"), re.MULTILINE)
    if not total or int(total[1]) == 0:
        sys.exit(f"callgrind saw no call of hone::Context::optimize in {hone}")
    return int(total[1])


def measure(hone: Path, glslang: Path) -> dict[str, int]:
    counts = {}
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder) / "module.spv"
        for shader in sorted((ROOT / "examples").glob("*.frag")):
            for compile_flags, flag in RUNS:
                subprocess.run([glslang, "--quiet", "-V", *compile_flags, shader.name, "-o", module],
                               cwd=shader.parent, check=True)
                counts[" ".join([shader.name, *compile_flags, flag])] = count_instructions(hone, flag, module)
    return counts


def compare(counts: dict[str, int], recorded: dict[str, int]) -> bool:
    """Prints a row for each run. A gain must be recorded too, or it would hide the next loss."""
    is_in_bounds = counts.keys() == recorded.keys()
    for name, count in counts.items():
        change = count / recorded[name] - 1 if name in recorded else float("inf")
        is_in_bounds &= abs(change) <= TOLERANCE
        print(f"{name:40}{count:14,}{change:+9.1%}")
    return is_in_bounds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hone", type=Path, help="a release build")
    parser.add_argument("glslang", type=Path)
    parser.add_argument("--record", action="store_true", help=f"write the counts to {RECORD.name}")
    args = parser.parse_args()

    counts = measure(args.hone.resolve(), args.glslang.resolve())
    if args.record:
        RECORD.write_text(json.dumps({"version": 1, "instructions": counts}, indent=2) + "\n", encoding="utf-8")
    if compare(counts, json.loads(RECORD.read_text(encoding="utf-8"))["instructions"]):
        return 0
    print(f"A count moved by more than {TOLERANCE:.0%}. If that is meant: {shlex.join(sys.argv)} --record")
    return 1


if __name__ == "__main__":
    sys.exit(main())
