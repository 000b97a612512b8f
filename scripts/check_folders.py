#!/usr/bin/env python3
"""Optimizes every module in some folders, runs `hone check` on each result, and prints the verdicts for each set.

The sets are the subfolders of a lone folder, or else the folders given. Modules are *.spv and *.spvasm. Where
NAME.original.spv lies beside NAME.mutant.spv, that pair is checked as it is, and a difference is what is hoped for.
Exits with 1 if an optimized module differs from its original, or the optimizer or the check fails.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

ORIGINAL, MUTANT = ".original.spv", ".mutant.spv"


class Verdict(Enum):
    SAME = "same"
    DIFFERS = "differs"
    OPEN = "no verdict"
    NO_EFFECT = "no effect"
    FAILED = "failed"


@dataclass(frozen=True)
class Tools:
    hone: str
    optimizer: str
    assembler: str


@dataclass(frozen=True)
class Outcome:
    module: Path
    verdict: Verdict
    message: str
    seconds: float = 0

    @property
    def is_mutant(self) -> bool:
        return self.module.name.endswith(ORIGINAL)

    @property
    def percent_reached(self) -> int:
        found = re.search(r"\((\d+)%\)", self.message)
        return int(found[1]) if found else 0


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def environment_of(assembly: Path) -> str:
    """From the text's header, or else from a file `flags` beside it."""
    if version := re.search(r"^; Version: (1\.\d)", assembly.read_text(errors="replace"), re.MULTILINE):
        return "spv" + version[1]
    flags = assembly.with_name("flags")
    named = re.search(r"--target-env[= ](\S+)", flags.read_text()) if flags.exists() else None
    return named[1] if named else "spv1.6"


def check(tools: Tools, module: Path) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        original, optimized = module, Path(folder, "optimized.spv")
        steps: list[Sequence[str | Path]] = []
        if module.suffix == ".spvasm":
            original = Path(folder, "original.spv")
            steps.append([tools.assembler, "--target-env", environment_of(module), module, "-o", original])
        if module.name.endswith(ORIGINAL):
            optimized = module.with_name(module.name.removesuffix(ORIGINAL) + MUTANT)
        else:
            steps.append([tools.optimizer, "-O", "--skip-validation", original, "-o", optimized])
        for step in steps:
            if (result := run(*step)).returncode != 0:
                return Outcome(module, Verdict.FAILED, f"{step[0]} exits with {result.returncode} {result.stderr}")

        start = time.monotonic()
        result = run(tools.hone, "check", original, optimized)
        seconds = time.monotonic() - start
    no_verdict = Verdict.NO_EFFECT if "has no observable effect" in result.stdout else Verdict.OPEN
    verdict = {0: Verdict.SAME, 1: Verdict.DIFFERS, 2: no_verdict}.get(result.returncode, Verdict.FAILED)
    return Outcome(module, verdict, result.stdout + result.stderr, seconds)


def find_sets(folders: list[Path]) -> dict[str, list[Path]]:
    if len(folders) == 1:
        folders = sorted(path for path in folders[0].iterdir() if path.is_dir()) or folders
    sets = {
        folder.name: sorted(
            path for path in folder.rglob("*") if path.suffix in (".spv", ".spvasm") and not path.name.endswith(MUTANT)
        )
        for folder in folders
    }
    return {name: modules for name, modules in sets.items() if modules}


def row(name: str, cells: Sequence[object]) -> str:
    return f"{name:16}" + "".join(f"{cell:>12}" for cell in cells)


def summary(name: str, outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.verdict for outcome in outcomes)
    decided = counts[Verdict.SAME] + counts[Verdict.DIFFERS]
    with_effect = len(outcomes) - counts[Verdict.NO_EFFECT] - counts[Verdict.FAILED]
    reached = sum(outcome.percent_reached for outcome in outcomes if outcome.verdict is Verdict.SAME)
    shares = [f"{decided / max(with_effect, 1):.0%}", f"{reached // max(counts[Verdict.SAME], 1)}%"]
    seconds = sum(outcome.seconds for outcome in outcomes) / len(outcomes)
    return row(name, [len(outcomes), *(counts[verdict] for verdict in Verdict), *shares, f"{seconds:.2f}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--hone", default="build/hone")
    parser.add_argument("--optimizer", help="anything that takes spirv-opt's flags; the default is hone")
    parser.add_argument("--assembler", default="spirv-as")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    tools = Tools(args.hone, args.optimizer or args.hone, args.assembler)
    sets = find_sets(args.folders)
    if not sets:
        parser.error("there are no modules in those folders")

    results: dict[str, list[Outcome]] = {name: [] for name in sets}
    with ThreadPoolExecutor(args.jobs) as pool:
        for name, modules in sets.items():
            for outcome in pool.map(lambda module: check(tools, module), modules):
                results[name].append(outcome)
                if outcome.verdict not in (Verdict.NO_EFFECT, Verdict.DIFFERS if outcome.is_mutant else Verdict.SAME):
                    print(f"{outcome.module}: {outcome.message.strip()}", flush=True)

    everything = [outcome for outcomes in results.values() for outcome in outcomes]
    print(row("set", ["modules", *(verdict.value for verdict in Verdict), "decided", "blocks", "s/module"]))
    for name, outcomes in [*results.items(), ("total", everything)]:
        print(summary(name, outcomes))
    alarms = (o.verdict is Verdict.FAILED or (o.verdict is Verdict.DIFFERS and not o.is_mutant) for o in everything)
    return 1 if any(alarms) else 0


if __name__ == "__main__":
    sys.exit(main())
