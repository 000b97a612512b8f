#!/usr/bin/env python3
"""Prints the processor time that RADV takes to compile modules as they are, after spirv-opt -O and after hone -O.

Takes every *.spv under the folders given, with a row for each folder. A module counts if all three forms compile.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FORMS = ["input", "spirv-opt", "hone"]


def compile_seconds(probe: str, original: Path, module: Path, timeout: int) -> float | None:
    answer = subprocess.run([probe, "isa", "--timeout", str(timeout), original, module],
                            capture_output=True, text=True, check=False).stdout
    found = re.search(r"compile_us=(\d+)", answer)
    return int(found[1]) / 1e6 if found else None


def measure(probe: str, optimizers: list[str], module: Path, timeout: int) -> list[float] | None:
    """The seconds for each of FORMS."""
    times = [compile_seconds(probe, module, module, timeout)]
    if times[0] is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "optimized.spv")
        for optimizer in optimizers:
            subprocess.run([optimizer, "-O", "--skip-validation", module, "-o", output], check=True)
            times.append(compile_seconds(probe, module, output, 5 * timeout))
    return None if None in times else [time for time in times if time is not None]


def print_row(name: str, modules: list[list[float]]) -> None:
    print(f"{name:16}{len(modules):8}", *(f"{sum(times):10.2f}" for times in zip(*modules)), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--hone", default="build/hone")
    parser.add_argument("--peer", default=".tools/khronos/bin/spirv-opt")
    parser.add_argument("--probe", default="../shared/judge/probe")
    parser.add_argument("--timeout", type=int, default=20, help="seconds for an input; an output gets five times that")
    args = parser.parse_args()

    print(f"{'seconds':16}{'modules':>8}", *(f"{form:>10}" for form in FORMS))
    total: list[list[float]] = []
    for folder in filter(Path.is_dir, args.folders):
        measured = (measure(args.probe, [args.peer, args.hone], module, args.timeout)
                    for module in sorted(folder.rglob("*.spv")))
        compiled = [times for times in measured if times]
        print_row(folder.name, compiled)
        total += compiled
    print_row("total", total)
    return 0 if total else 1


if __name__ == "__main__":
    sys.exit(main())
