#!/usr/bin/env python3
"""Checks what hone does to the debug information of every *.spv in some folders. docs/debug-info.md has the method.

Under -O, -Os and --legalize-hlsl, each output must be valid, and once stripped must equal the output for the stripped
module, up to ids. Over all modules, hone -O must keep a source line for as great a share of its instructions as
spirv-opt -O does, and a value for as many source variables. Exits with 1 otherwise. The Khronos tools come from
$SPIRV_TOOLS_BIN, or else from PATH.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"]+|\n', re.DOTALL)
# These are not executed, or are part of the branch that follows them.
NOT_CODE = {"OpFunction", "OpFunctionParameter", "OpFunctionEnd", "OpLabel", "OpVariable", "OpUndef", "OpPhi",
            "OpSelectionMerge", "OpLoopMerge", "OpLine", "OpNoLine"}


@dataclass(frozen=True)
class Instruction:
    """An instruction of a debug set has its own name as opcode, and neither type nor set."""

    result: str
    opcode: str
    operands: Sequence[str]


@dataclass(frozen=True)
class Coverage:
    instructions: int = 0
    with_line: int = 0
    variables: int = 0

    def __add__(self, other: "Coverage") -> "Coverage":
        return Coverage(self.instructions + other.instructions, self.with_line + other.with_line,
                        self.variables + other.variables)

    @property
    def share_with_line(self) -> float:
        return self.with_line / max(self.instructions, 1)


class Failure(Exception):
    pass


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name} fails: {done.stderr.strip()}")
    return done.stdout


def khronos(tool: str) -> Path:
    return Path(os.environ.get("SPIRV_TOOLS_BIN", ""), tool)


def disassemble(module: Path) -> Iterator[Instruction]:
    words: list[str] = []
    for token in TOKEN.findall(run(khronos("spirv-dis"), "--raw-id", "--no-header", "--no-indent", module)):
        if token != "\n":
            words.append(token)
        elif words:
            result, words = (words[0], words[2:]) if words[0].startswith("%") else ("", words)
            if words[0].startswith("OpExtInst") and len(words) > 3 and words[3].startswith("Debug"):
                words = words[3:]
            yield Instruction(result, words[0], words[1:])
            words = []


def canonical_form(module: Path) -> list[str]:
    """Functions and then what they need, with ids numbered as they are first named. Nothing is left out."""
    roots: list[Instruction] = []
    details: dict[str, list[Instruction]] = defaultdict(list)
    is_code = False
    for instruction in disassemble(module):
        is_code |= instruction.opcode == "OpFunction"
        if instruction.opcode.startswith(("OpDecorate", "OpMemberDecorate")):
            details[instruction.operands[0]].append(instruction)
        else:
            (roots if is_code or not instruction.result else details[instruction.result]).append(instruction)

    named: list[str] = []
    numbers: dict[str, str] = {}

    def renumber(word: str) -> str:
        if word.startswith("%") and word not in numbers:
            named.append(word)
            numbers[word] = f"%{len(named)}"
        return numbers.get(word, word)

    def line(instruction: Instruction) -> str:
        return " ".join(map(renumber, (instruction.result, instruction.opcode, *instruction.operands)))

    lines = [line(root) for root in roots]
    for word in named:  # which grows on the way
        lines += map(line, details.pop(word, []))
    return lines + sorted(f"unused {left.opcode}" for group in details.values() for left in group)


def count_lines(instructions: Sequence[Instruction]) -> tuple[int, int]:
    total = with_line = 0
    in_force: set[str] = set()
    is_code = False
    for instruction in instructions:
        opcode = instruction.opcode
        is_code |= opcode == "OpFunction"
        if opcode in ("OpLine", "DebugLine"):
            in_force.add(opcode)
        elif opcode in ("OpNoLine", "DebugNoLine"):
            in_force.discard(opcode.replace("No", ""))
        elif opcode == "OpLabel":
            in_force.clear()
        elif is_code and opcode not in NOT_CODE and not opcode.startswith("Debug"):
            total += 1
            with_line += bool(in_force)
    return total, with_line


def variables_with_a_value(instructions: Sequence[Instruction]) -> set[tuple[str, ...]]:
    """Each as its name, line, column and scope, which stay the same when a global is described as a local."""
    definitions = {instruction.result: instruction for instruction in instructions}

    def spelled(operand: str) -> str:
        definition = definitions.get(operand)
        return definition.operands[-1] if definition and definition.opcode in ("OpString", "OpConstant") else operand

    found = set()
    for instruction in instructions:
        if instruction.opcode in ("DebugDeclare", "DebugValue"):
            variable, value = definitions[instruction.operands[0]], instruction.operands[1]
        elif instruction.opcode == "DebugGlobalVariable":
            variable, value = instruction, instruction.operands[7]
        else:
            continue
        if definitions[value].opcode not in ("OpUndef", "DebugInfoNone"):
            found.add(tuple(spelled(variable.operands[position]) for position in (0, 3, 4, 5)))
    return found


def coverage(module: Path) -> Coverage:
    instructions = list(disassemble(module))
    return Coverage(*count_lines(instructions), len(variables_with_a_value(instructions)))


def check(hone: str, flag: str, module: Path, output: Path) -> None:
    """Leaves hone's output in `output`."""
    flags = module.with_name("flags")
    last, first = output.with_name("stripped_last.spv"), output.with_name("stripped_first.spv")
    run(hone, flag, module, "-o", output)
    run(khronos("spirv-val"), *(flags.read_text().split() if flags.exists() else []), output)
    run(hone, "--strip-debug", output, "-o", last)
    run(hone, "--strip-debug", module, "-o", first)
    run(hone, flag, first, "-o", first)
    for with_debug, without in zip(canonical_form(last) + ["no more"], canonical_form(first) + ["no more"]):
        if with_debug != without:
            raise Failure(f"{flag} gives '{with_debug}' with debug information, and '{without}' without")


def reference_output(module: Path, folder: Path) -> Path:
    output = folder / f"{module.parent.name}.{module.name}"
    if not output.exists():
        run(khronos("spirv-opt"), "-O", "--skip-validation", module, "-o", output)
    return output


def print_row(name: str, ours: Coverage, theirs: Coverage) -> None:
    print(f"| {name} | {ours.share_with_line:.2%} | {theirs.share_with_line:.2%} | {ours.variables} | "
          f"{theirs.variables} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--hone", default="build/hone", help="the program to test (default: %(default)s)")
    parser.add_argument("--cache", type=Path, help="a folder that keeps spirv-opt's outputs from one run to the next")
    arguments = parser.parse_args()
    modules = sorted(module for folder in arguments.folders for module in folder.rglob("*.spv"))
    if not modules:
        parser.error("there is no *.spv in these folders")

    failures = []
    ours = theirs = Coverage()
    print("| module | lines, hone | lines, spirv-opt | variables, hone | variables, spirv-opt |")
    print("| --- | --- | --- | --- | --- |")
    for module in modules:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output.spv")
            cache = arguments.cache or Path(scratch)
            cache.mkdir(parents=True, exist_ok=True)
            try:
                for flag in ("--legalize-hlsl", "-Os", "-O"):
                    check(arguments.hone, flag, module, output)
                row = coverage(output), coverage(reference_output(module, cache))
            except Failure as failure:
                failures.append(f"{module}: {failure}")
                continue
        print_row(module.name, *row)
        ours, theirs = ours + row[0], theirs + row[1]
    print_row("all", ours, theirs)
    if ours.share_with_line < theirs.share_with_line:
        failures.append("a smaller share of instructions keeps a line than with spirv-opt")
    if ours.variables < theirs.variables:
        failures.append("fewer variables keep a value than with spirv-opt")
    for failure_text in failures:
        print(failure_text, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
