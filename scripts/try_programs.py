#!/usr/bin/env python3
"""Tries hone on many generated programs in parallel, and shrinks the failures with spirv-reduce.

Needs a build with the tests, such as the one that scripts/test leaves in build/checked.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SEEDS_PER_PROCESS = 200
SECONDS_PER_PROCESS = 300
SECONDS_PER_REPLAY = 20


@dataclass(frozen=True)
class Failure:
    seed: int
    flags: str
    kind: str
    message: str

    def symptom(self) -> str:
        """What failures with one cause are likely to share: the start of the message, without ids and names."""
        if self.kind in ("differs", "hang"):
            return self.kind
        words = re.sub(r"'[^']*'|%\w+|\d+", "", self.message).split()
        return " ".join([self.kind, *words[:10]])

    def __str__(self) -> str:
        return f"seed {self.seed}, flags '{self.flags}': {self.kind}: {self.message}"


@dataclass(frozen=True)
class Build:
    folder: Path

    def tool(self, name: str) -> Path:
        return self.folder / "tests" / name

    def spirv_reduce(self) -> Path | None:
        found = re.search(r"^HONE_SPIRV_REDUCE:\w+=(.*)$", (self.folder / "CMakeCache.txt").read_text(), re.MULTILINE)
        return Path(found[1]) if found and Path(found[1]).exists() else None

    def run_driver(self, arguments: list[str], seconds: int) -> tuple[list[str], tuple[str, str] | None]:
        """The driver's lines, and the kind and message of its crash or hang, if it had one."""
        try:
            done = subprocess.run(
                [self.tool("try_programs"), *arguments], capture_output=True, timeout=seconds, check=False
            )
        except subprocess.TimeoutExpired as expired:
            return (expired.stdout or b"").decode(errors="replace").splitlines(), ("hang", f"over {seconds} s")
        lines = done.stdout.decode(errors="replace").splitlines()
        complaints = done.stderr.decode(errors="replace").splitlines()
        # The sanitizers exit with 1 as well, but only they write to the error stream then.
        if done.returncode == 0 or (done.returncode == 1 and not complaints):
            return lines, None
        summaries = [line for line in complaints if line.startswith("SUMMARY")]
        return lines, ("crash", (summaries or complaints or [f"status {done.returncode}"])[0])


def fields(lines: list[str], tag: str) -> list[list[str]]:
    return [line.removeprefix(tag).split(" | ", 3) for line in lines if line.startswith(tag)]


def try_seeds(build: Build, seeds: range, options: list[str]) -> Iterator[Failure]:
    """Starts the driver again after each seed that it does not survive."""
    while seeds:
        arguments = ["--announce", *options, str(seeds.start), str(len(seeds))]
        lines, death = build.run_driver(arguments, SECONDS_PER_PROCESS)
        for seed, flags, kind, message in fields(lines, "FAIL "):
            yield Failure(int(seed), flags, kind, message)
        if death is None:
            return
        tried = fields(lines, "TRY ")
        if not tried:
            sys.exit(f"the driver did not start: {death[1]}")
        seed, flags = tried[-1]
        yield Failure(int(seed), flags, *death)
        seeds = range(int(seed) + 1, seeds.stop)


def replay(build: Build, module: Path, flags: str) -> Failure | None:
    lines, death = build.run_driver(["--replay", str(module), *flags.split()], SECONDS_PER_REPLAY)
    outcome = death or next(((kind, message) for _, _, kind, message in fields(lines, "FAIL ")), None)
    return Failure(0, flags, *outcome) if outcome else None


def fails_alike(build: Build, module: Path, flags: str, symptom: str) -> bool:
    failure = replay(build, module, flags)
    return failure is not None and failure.symptom() == symptom


def fewest_flags(build: Build, module: Path, failure: Failure) -> str:
    kept = failure.flags.split()
    for flag in failure.flags.split():
        rest = [other for other in kept if other != flag]
        if rest and fails_alike(build, module, " ".join(rest), failure.symptom()):
            kept = rest
    return " ".join(kept)


def shrink(build: Build, module: Path, failure: Failure, steps: int) -> str:
    """Writes the smallest module found beside `module`, and says how to run it."""
    reducer = build.spirv_reduce()
    if reducer is None:
        return f"seed {failure.seed} was not shrunk: the build found no spirv-reduce"
    flags = fewest_flags(build, module, failure)
    small = module.with_suffix(".small.spv")
    small.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        # spirv-reduce hands its test to a shell without quoting it.
        test = Path(scratch) / "interesting"
        command = [sys.executable, "-S", __file__, f"--build={build.folder}", f"--flags={flags}"]
        test.write_text(f'#!/bin/sh\nexec {shlex.join(command)} --fails-with {shlex.quote(failure.symptom())} "$1"\n')
        test.chmod(0o755)
        options = [f"--step-limit={steps}", f"--temp-file-prefix={scratch}/"]
        subprocess.run([reducer, *options, module, "-o", small, "--", test], capture_output=True, check=False)
    if not small.exists() or not fails_alike(build, small, flags, failure.symptom()):
        return f"seed {failure.seed} could not be shrunk"
    sizes = f"{module.stat().st_size} to {small.stat().st_size} bytes"
    return f"seed {failure.seed} shrank from {sizes}: {build.tool('try_programs')} --replay {small} {flags}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build/checked"), help="the build folder")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=10_000, help="how many programs")
    parser.add_argument("--lists", type=int, default=1, help="random lists of transformations to try beside -O")
    parser.add_argument("--with", dest="additions", metavar="NAME", action="append", default=[],
                        help="also try -O with this transformation")
    parser.add_argument("--size", action="store_true", help="also try -Os")
    parser.add_argument("--resources", action="store_true", help="programs that need --legalize-hlsl")
    parser.add_argument("--validate-input", action="store_true", help="validate the generated programs too")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at once")
    parser.add_argument("--out", type=Path, default=Path("build/failures"), help="where failing modules go")
    parser.add_argument("--shrink", type=int, default=3, help="how many failures to shrink, each of another symptom")
    parser.add_argument("--steps", type=int, default=1500, help="spirv-reduce's attempts on each")
    # How spirv-reduce calls back.
    parser.add_argument("--fails-with", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--flags", help=argparse.SUPPRESS)
    return parser.parse_args()


def search(build: Build, arguments: argparse.Namespace) -> list[Failure]:
    seeds = range(arguments.first, arguments.first + arguments.count)
    options = ["--lists", str(arguments.lists), "--save", str(arguments.out)]
    options += [word for name in arguments.additions for word in ("--with", name)]
    options += ["--validate-input"] if arguments.validate_input else []
    options += ["--size"] if arguments.size else []
    options += ["--resources"] if arguments.resources else []
    printing = threading.Lock()

    def try_batch(start: int) -> list[Failure]:
        failures = list(try_seeds(build, seeds[start : start + SEEDS_PER_PROCESS], options))
        with printing:
            for failure in failures:
                print(failure, flush=True)
        return failures

    with ThreadPoolExecutor(arguments.jobs) as pool:
        return [failure for batch in pool.map(try_batch, range(0, len(seeds), SEEDS_PER_PROCESS)) for failure in batch]


def main() -> int:
    arguments = parse_arguments()
    build = Build(arguments.build)
    if arguments.fails_with:
        symptom, module = arguments.fails_with
        return 0 if fails_alike(build, Path(module), arguments.flags, symptom) else 1
    if not build.tool("try_programs").exists():
        sys.exit(f"{build.tool('try_programs')} does not exist: run scripts/test, or name a build with --build")

    failures = search(build, arguments)
    print(f"{len(failures)} of {arguments.count} programs failed", flush=True)

    def module_of(failure: Failure) -> Path:
        return Path(arguments.out) / f"{failure.seed}.spv"

    by_symptom: dict[str, list[Failure]] = {}
    for failure in failures:
        by_symptom.setdefault(failure.symptom(), []).append(failure)
        if failure.kind in ("crash", "hang"):
            mode = ["--resources"] if arguments.resources else []
            subprocess.run([build.tool("generate_programs"), *mode, str(failure.seed), "1", arguments.out], check=True)
    for symptom, group in by_symptom.items():
        print(f"{len(group):6} {symptom}", flush=True)

    smallest = [min(group, key=lambda failure: module_of(failure).stat().st_size) for group in by_symptom.values()]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        chosen = [failure for failure in smallest if failure.kind != "invalid-input"][: arguments.shrink]
        for report in pool.map(lambda failure: shrink(build, module_of(failure), failure, arguments.steps), chosen):
            print(report, flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
