#!/usr/bin/env python3
"""Runs two builds of hone on the modules and shader sources in some folders, and lists where they disagree.

They must agree on the exit status and on every byte of the output. All paths that they get hold blanks and other
scripts. The first module also goes through standard input and output, and is replaced in place.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from shader_sources import SUFFIXES, Source, files_in

USUAL_FLAGS = ["-O", "-Os", "--legalize-hlsl -O --strict-float"]
INPUT, OUTPUT = "вход 入力.spv", "έξοδος 🙂.spv"
Outcome = tuple[int, bytes]


def flags_without_values(program: list[str]) -> list[str]:
    """Each that the help lists, but for those that need the validator, which a cross build lacks, or print."""
    text = subprocess.check_output([*program, "--help"], text=True)
    flags = set(re.findall(r"^ +(--[a-z0-9-]+)(?:\[=| {2}|$)", text, re.MULTILINE))
    return sorted(flag for flag in flags if not re.search("valid|help|version|print|report|check", flag))


def outcome(program: list[str], flags: str, module: bytes, source: str, destination: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, INPUT).write_bytes(module)
        result = subprocess.run([*program, *shlex.split(flags), source, "-o", destination], cwd=folder,
                                input=module, capture_output=True, check=False)
        written = Path(folder, destination)
        return result.returncode, written.read_bytes() if written.exists() else result.stdout


@dataclass(frozen=True)
class Comparison:
    reference: list[str]
    candidate: list[str]
    tools: Path
    flag_lists: list[str]

    def binary_of(self, path: Path) -> bytes | None:
        if path.suffix == ".spv":
            return path.read_bytes()
        with tempfile.NamedTemporaryFile(suffix=".spv") as output:
            if path.suffix == ".spvasm":
                command = [str(self.tools / "spirv-as"), *Source(path).directive("compile")]
            else:
                command = [str(self.tools / "glslangValidator"), *Source(path).compile_arguments(), "-Od"]
            failed = subprocess.run([*command, path, "-o", output.name], capture_output=True, check=False).returncode
            return None if failed else Path(output.name).read_bytes()

    def verdicts(self, path: Path, is_first: bool) -> list[str]:
        module = self.binary_of(path)
        if module is None:
            return ["not compiled"]
        runs = [(flags, INPUT, OUTPUT) for flags in self.flag_lists]
        if is_first:
            runs += [("-O", "-", "-"), ("-O", INPUT, INPUT)]
        found = []
        for flags, source, destination in runs:
            expected = outcome(self.reference, flags, module, source, destination)
            if outcome(self.candidate, flags, module, source, destination) == expected:
                found.append("same" if expected[0] == 0 else "refused by both")
            else:
                print(f"{path}: differs with {flags} '{source}' -o '{destination}'", flush=True)
                found.append("different")
        return found


def command_from(text: str) -> list[str]:
    """It is run in another folder."""
    return [os.path.abspath(word) if "/" in word else word for word in shlex.split(text)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=command_from)
    parser.add_argument("candidate", type=command_from, help="with its emulator, as in 'wine hone.exe'")
    parser.add_argument("paths", type=Path, nargs="+", help="*.spv, *.spvasm and shader sources, or folders of them")
    parser.add_argument("--flags", action="append", help=f"a list to try, as in --flags='-O'; default: {USUAL_FLAGS}")
    parser.add_argument("--every-flag", action="store_true", help="also try each flag that needs no value alone")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    tools = os.environ.get("SPIRV_TOOLS_BIN") or os.path.dirname(shutil.which("spirv-as") or "")
    flag_lists = (args.flags or USUAL_FLAGS) + (flags_without_values(args.reference) if args.every_flag else [])
    comparison = Comparison(args.reference, args.candidate, Path(tools), flag_lists)
    files = files_in(args.paths, SUFFIXES | {".spv", ".spvasm"})
    with ThreadPoolExecutor(args.jobs) as pool:
        by_file = pool.map(lambda file: comparison.verdicts(file, file == files[0]), files)
        verdicts = [verdict for found in by_file for verdict in found]
    print(f"{len(files)} files:", ", ".join(f"{verdicts.count(kind)} {kind}" for kind in sorted(set(verdicts))))
    return 0 if "same" in verdicts and "different" not in verdicts else 1


if __name__ == "__main__":
    sys.exit(main())
