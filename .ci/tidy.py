#!/usr/bin/env python3
"""Runs clang-tidy on the sources of a CMake build, in batches.

clang-tidy spends most of its time on the standard and GoogleTest headers. Sources that are compiled with the same
flags are therefore included into one file, which pays for those once.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_BATCH = 12
# A tenth of the usual budget for each function: the largest ones use up any budget, and find little with it.
ANALYZER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]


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
    groups: dict[tuple[str, ...], set[Path]] = defaultdict(set)
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        for source in sources_in(Path(entry["file"]).resolve(), build):
            if any(source.is_relative_to(root) for root in roots):
                groups[flags_of(entry["command"])].add(source)
    found = []
    for flags, group in groups.items():
        sources = sorted(group)
        found += [Batch(flags, tuple(sources[at:at + MAX_BATCH])) for at in range(0, len(sources), MAX_BATCH)]
    return sorted(found, key=lambda batch: -len(batch.sources))


def tidy(batch: Batch) -> list[str]:
    """What clang-tidy complains of."""
    # The static analyzer looks into included sources only if the main file has this in its name.
    with tempfile.NamedTemporaryFile("w", prefix="UnifiedSource", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source}"\n' for source in batch.sources)
        unit.flush()

        # Two sources may each have a private name that the other has too.
        trial = ["clang++-19", "-fsyntax-only", "-Werror", "-ferror-limit=1", *batch.flags, unit.name]
        if len(batch.sources) > 1 and subprocess.run(trial, capture_output=True, check=False).returncode != 0:
            half = len(batch.sources) // 2
            return tidy(Batch(batch.flags, batch.sources[:half])) + tidy(Batch(batch.flags, batch.sources[half:]))

        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.name]
        if all(source.is_relative_to(ROOT / "tests") for source in batch.sources):
            command.append("--checks=-clang-analyzer-*")  # each assertion doubles its paths
        result = subprocess.run(
            [*command, "--", *batch.flags, *ANALYZER_BUDGET], capture_output=True, text=True, check=False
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
