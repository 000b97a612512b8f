#!/usr/bin/env python3
"""Checks that SPIRV-Cross turns hone's -O output into GLSL and MSL wherever it can turn spirv-opt's.

Takes every *.spv under the folders given. Exits with 1 if only hone's output of some module fails to translate.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LANGUAGES = {"GLSL": ["--vulkan-semantics"], "MSL": ["--msl", "--msl-version", "30000"]}


def error_of(*command: str | Path) -> str | None:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False, timeout=300)
    except subprocess.TimeoutExpired:
        return "timed out"
    return (result.stderr.strip() or f"exit status {result.returncode}") if result.returncode else None


def translate(optimizer: str, module: Path, languages: list[str]) -> dict[str, str | None]:
    """Why each language fails, or None."""
    with tempfile.TemporaryDirectory() as folder:
        optimized = Path(folder, "optimized.spv")
        failure = error_of(optimizer, "-O", "--skip-validation", module, "-o", optimized)
        return {name: failure or error_of("spirv-cross", *LANGUAGES[name], optimized) for name in languages}


def check(hone: str, peer: str, module: Path) -> list[str]:
    """A verdict for each language."""
    errors = {name: error for name, error in translate(hone, module, list(LANGUAGES)).items() if error}
    verdicts = [f"{name} translates" for name in LANGUAGES if name not in errors]
    for name, peer_error in (translate(peer, module, list(errors)) if errors else {}).items():
        verdicts.append(f"{name} fails for both" if peer_error else f"{name} FAILS")
        if not peer_error:
            print(f"{module}: {name}: {errors[name]}", flush=True)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--hone", default="build/hone")
    parser.add_argument("--peer", default=".tools/khronos/bin/spirv-opt")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    modules = sorted(module for folder in args.folders for module in folder.rglob("*.spv"))
    if not modules:
        parser.error("there are no modules in those folders")

    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        for verdicts in pool.map(lambda module: check(args.hone, args.peer, module), modules):
            counts.update(verdicts)
    for verdict, count in sorted(counts.items()):
        print(f"{count:6} {verdict}")
    return 1 if any(verdict.endswith("FAILS") for verdict in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
