#!/usr/bin/env python3
"""Writes hone's manual page and its completions for bash, zsh and fish, from what `hone --help` says."""
import argparse
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROW = re.compile(r"  (-.*?)( \*)?  +(\S.*)")
FLAG = re.compile(r"(-[\w-]+)(?:(=|\[=| )(.*))?")
PATHS = ("FILE", "OUTPUT")


@dataclass
class Flag:
    name: str
    joint: str  # between the name and the value: "=", "[=", " " or nothing
    value: str
    summary: str

    @property
    def stem(self) -> str:
        """What a shell can fill in. A value in lower case is part of the name, as in --loop-unroll=auto."""
        if self.joint != "=":
            return self.name
        return self.name + "=" + (self.value if re.fullmatch("[a-z]+", self.value) else "")


@dataclass
class Row:
    usage: str
    is_in_preset: bool
    summary: str


@dataclass
class Help:
    usages: list[str] = field(default_factory=list)
    paragraphs: list[list[str | Row]] = field(default_factory=list)

    def flags(self) -> list[Flag]:
        rows = [line for paragraph in self.paragraphs for line in paragraph if isinstance(line, Row)]
        return [parse_flag(form, row.summary) for row in rows for form in re.split(r", (?=-)", row.usage)]

    def environments(self) -> list[str]:
        texts = (" ".join(line for line in paragraph if isinstance(line, str)) for paragraph in self.paragraphs)
        return next((text.split()[4:] for text in texts if text.startswith("ENV is one of")), [])


Commands = dict[str, Help]  # by the word that follows "hone"


def parse_flag(form: str, summary: str) -> Flag:
    match = FLAG.fullmatch(form)
    if not match:
        raise SystemExit(f"cannot read the flag {form!r} in the help")
    return Flag(match[1], match[2] or "", match[3] or "", summary)


def parse_line(line: str) -> str | Row:
    match = ROW.fullmatch(line)
    return Row(match[1], bool(match[2]), match[3]) if match else line


def parse_help(text: str) -> Help:
    usages, *paragraphs = text.strip().split("\n\n")
    return Help([line.removeprefix("Usage:").strip() for line in usages.splitlines()],
                [[parse_line(line) for line in paragraph.splitlines()] for paragraph in paragraphs])


def roff(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def manual_lines(command: Help) -> list[str]:
    lines = []
    for paragraph in command.paragraphs:
        first = paragraph[0]
        if isinstance(first, str) and first.endswith(":"):
            title, _, remark = first.rstrip(":)").partition(" (")
            lines += [f".SS {title}"] + ([roff(remark + ".")] if remark else [])
            paragraph = paragraph[1:]
        elif isinstance(first, str):
            lines.append(".PP")
        for line in paragraph:
            if isinstance(line, str):
                lines.append(roff(line))
            else:
                lines += [".TP", rf"\fB{roff(line.usage)}\fR" + " *" * line.is_in_preset, roff(line.summary)]
    return lines


def manual_page(main: Help, commands: Commands, version: str) -> list[str]:
    return [f'.TH HONE 1 "" "{version}" "User Commands"', ".SH NAME", r"hone \- optimize a SPIR-V module",
            ".SH SYNOPSIS", ".nf", *map(roff, main.usages), ".fi",
            ".SH DESCRIPTION", *manual_lines(main),
            *(line for name, each in commands.items() for line in [f".SH HONE {name.upper()}", *manual_lines(each)]),
            ".SH SEE ALSO", r"\fBspirv\-opt\fR, \fBspirv\-val\fR, \fBspirv\-dis\fR"]


def bash_completion(main: Help, commands: Commands) -> list[str]:
    def stems(command: Help) -> str:
        return " ".join(flag.stem for flag in command.flags())

    return [
        "# Bash parts words at each =, and completes file names where nothing else is offered.",
        "_hone() {",
        "  local line=${COMP_LINE:0:COMP_POINT}",
        "  local word=${line##* } choices",
        "  case $line in",
        f"    *--target-env[=\\ ]\"${{word#*=}}\") word=${{word#*=}} choices='{' '.join(main.environments())}' ;;",
        f"    *) choices='{stems(main)}'",
        *(f"       [[ ${{COMP_WORDS[1]}} == {name} ]] && choices='{stems(each)}'" for name, each in commands.items()),
        "       [[ $word == -* ]] || return 0 ;;",
        "  esac",
        '  COMPREPLY=($(compgen -W "$choices" -- "$word"))',
        '  [[ $word == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")',
        '  [[ ${#COMPREPLY[@]} == 1 && -z ${COMPREPLY[0]} ]] && COMPREPLY=()',
        "  [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace",
        "  return 0",
        "}",
        "complete -o default -F _hone hone",
    ]


def fixed_values(command: Help, name: str) -> list[str]:
    """Those that rows of their own give, as --loop-unroll=auto does."""
    return [flag.value for flag in command.flags() if flag.name == name and flag.stem == f"{name}={flag.value}"]


def first_forms(command: Help) -> list[Flag]:
    """One for each name, the one without a value if there is such."""
    by_name: dict[str, Flag] = {}
    for flag in command.flags():
        if flag.name not in by_name or not flag.joint:
            by_name[flag.name] = flag
    return list(by_name.values())


def zsh_arguments(command: Help) -> list[str]:
    specs = []
    for flag in first_forms(command):
        choices = command.environments() if flag.value == "ENV" else fixed_values(command, flag.name)
        action = "_files" if flag.value in PATHS else f"({' '.join(choices)})" if choices else " "
        summary = re.sub(r"([][:\\])", r"\\\1", flag.summary)
        if flag.joint == "[=" or (choices and not flag.joint):
            spec = f"{flag.name}=-[{summary}]::value:{action}"
        elif flag.joint:
            # A long flag takes its value after = or as the next word, and a short one in one way only.
            form = "=" if flag.name.startswith("--") else "=-" if flag.joint == "=" else ""
            spec = f"{flag.name}{form}[{summary}]:value:{action}"
        else:
            spec = f"{flag.name}[{summary}]"
        specs.append("    '*" + spec.replace("'", r"'\''") + "' \\")
    return ["  _arguments -S \\", *specs, "    '*:module:_files'"]


def zsh_completion(main: Help, commands: Commands) -> list[str]:
    choices = {**commands, "*": main}
    cases = [line for name, each in choices.items() for line in [f"{name})", *zsh_arguments(each), ";;"]]
    return ["#compdef hone", "case $words[2] in", *cases, "esac"]


def fish_lines(command: Help, condition: str) -> list[str]:
    lines = []
    for flag in first_forms(command):
        kind = "-l" if flag.name.startswith("--") else "-o"
        choices = command.environments() if flag.value == "ENV" else fixed_values(command, flag.name)
        value = " -r -F" if flag.value in PATHS else " -x" if flag.joint in ("=", " ") else ""
        value += f" -a '{' '.join(choices)}'" if choices else ""
        summary = re.sub(r"(['\\])", r"\\\1", flag.summary)
        lines.append(f"complete -c hone -n '{condition}' {kind} {flag.name.lstrip('-')}{value} -d '{summary}'")
    return lines


def fish_completion(main: Help, commands: Commands) -> list[str]:
    names, has_seen = " ".join(commands), "__fish_seen_subcommand_from "
    return [f"complete -c hone -n 'test (count (commandline -opc)) = 1' -a '{names}'",
            *fish_lines(main, "not " + has_seen + names),
            *(line for name, each in commands.items() for line in fish_lines(each, has_seen + name))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write hone.1, hone.bash, _hone and hone.fish")
    parser.add_argument("--program", required=True, nargs=argparse.REMAINDER,
                        help="hone, after the emulator that a cross build needs to run it")
    arguments = parser.parse_args()

    def ask(*words: str) -> str:
        return subprocess.run([*arguments.program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout

    optimize = parse_help(ask("--help"))
    names = re.findall(r"^hone ([a-z]+)", "\n".join(optimize.usages), re.MULTILINE)
    commands = {name: parse_help(ask(name, "--help")) for name in names}
    files = {
        "hone.1": manual_page(optimize, commands, ask("--version").strip()),
        "hone.bash": bash_completion(optimize, commands),
        "_hone": zsh_completion(optimize, commands),
        "hone.fish": fish_completion(optimize, commands),
    }
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (arguments.folder / name).write_bytes("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main()
