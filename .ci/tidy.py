#!/usr/bin/env python3
"""Runs clang-tidy on the sources of a CMake build, in the units that they are compiled in.

clang-tidy spends most of its time on the standard and GoogleTest headers, and a unit pays for those once.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A tenth of the usual budget for each function: the largest ones use up any budget, and find little with it.
ANALYZER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]
# The build's flags are GCC's, and its library calls what it deprecates itself. GCC reports such calls in hone.
GCC_ALLOWANCES = ["-Wno-unknown-warning-option", "-Wno-deprecated-declarations"]


@dataclass(frozen=True)
class Batch:
    flags: tuple[str, ...]
    sources: tuple[Path, ...]


def flags_of(command: str) -> tuple[str, ...]:
    """The flags that say what the code means and what to warn about."""
    words = iter(shlex.split(command))
    flags: list[str] = []
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I", "-W", "-std=")):
            flags.append(word)
    return tuple(flags)


def sources_in(unit: Path, build: Path) -> list[Path]:
    """A unit that CMake wrote stands for the sources that it includes."""
    if not unit.is_relative_to(build):
        return [unit]
    return [Path(name).resolve() for name in re.findall(r'#include "(.*\.cpp)"', unit.read_text(encoding="utf-8"))]


def batches(build: Path, roots: list[Path]) -> list[Batch]:
    found = set()
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        sources = [source for source in sources_in(Path(entry["file"]).resolve(), build)
                   if not source.is_relative_to(build) and any(source.is_relative_to(root) for root in roots)]
        if sources:
            found.add(Batch(flags_of(entry["command"]), tuple(sources)))
    return sorted(found, key=lambda batch: -sum(source.stat().st_size for source in batch.sources))


def tidy(batch: Batch) -> list[str]:
    """What clang-tidy complains of."""
    # The static analyzer looks into included sources only if the main file has this in its name.
    with tempfile.NamedTemporaryFile("w", prefix="UnifiedSource", suffix=batch.sources[0].suffix) as unit:
        unit.writelines(f'#include "{source}"\n' for source in batch.sources)
        unit.flush()

        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.name]
        if all(source.is_relative_to(ROOT / "tests") for source in batch.sources):
            command.append("--checks=-clang-analyzer-*")  # each assertion doubles its paths
        result = subprocess.run(
            [*command, "--", *batch.flags, *GCC_ALLOWANCES, *ANALYZER_BUDGET],
            capture_output=True, text=True, check=False
        )
        return [result.stdout or result.stderr] if result.returncode != 0 else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT], help="only the sources at or below these")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    work = batches(args.build.resolve(), [path.resolve() for path in args.paths])
    if not work:
        parser.error("the build has no such sources")
    with ThreadPoolExecutor(args.jobs) as pool:
        complaints = [complaint for found in pool.map(tidy, work) for complaint in found]
    print(*complaints, sep="\n", end="")
    print(f"clang-tidy: {sum(len(batch.sources) for batch in work)} sources, {len(complaints)} batches with findings")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
