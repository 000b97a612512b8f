#!/usr/bin/env python3
"""Compiles every GLSL and HLSL source in some folders with an unmodified glslang that runs on hone, with -O and -Os.

Each output must be valid. glslang ignores a failure of its optimizer, so each must also be, byte for byte, what the
hone program makes of glslang's unoptimized output, given the flags that the library says it ran.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from shader_sources import Source, sources_in


class Failure(Exception):
    pass


def run(*command: str | Path, **environment: str) -> str:
    """Returns its standard error."""
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False,
                            env=os.environ | environment)
    if result.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed: {(result.stdout + result.stderr).strip()}")
    return result.stderr


def preloading(library: Path) -> dict[str, str]:
    """A sanitized build needs its runtime loaded first, and must not report glslang's leaks."""
    runtime = re.findall(r"=> (\S*libasan\S*)", subprocess.check_output(["ldd", library], text=True))
    return {"LD_PRELOAD": ":".join([*runtime, str(library)]), "ASAN_OPTIONS": "detect_leaks=0", "HONE_TRACE": "1"}


@dataclass(frozen=True)
class Checker:
    tools: Path
    hone: Path
    environment: dict[str, str]

    def text_of(self, module: Path) -> bytes:
        """Without glslang's command line, which debug information records."""
        text = subprocess.check_output([self.tools / "spirv-dis", "--raw-id", module])
        return re.sub(rb'OpString ".* -o .*"', b"OpString", text)

    def check(self, source: Source, folder: Path) -> None:
        glslang: list[str | Path] = [self.tools / "glslangValidator", *source.compile_arguments(), source.path]
        raw, output, expected = (folder / name for name in ("raw.spv", "output.spv", "expected.spv"))
        run(*glslang, "-Od", "-o", raw)
        for level in ("-O", "-Os"):
            messages = run(*glslang, level, "-o", output, **self.environment)
            runs = re.findall(r"^hone: (.*): \d+ words became \d+$", messages, re.MULTILINE)
            if len(runs) != 1 or level not in runs[0].split():
                raise Failure(f"hone did not run {level}: {messages.strip()}")
            run(self.tools / "spirv-val", *source.validate_arguments(), output)
            run(self.hone, *runs[0].split(), raw, "-o", expected)
            if self.text_of(output) != self.text_of(expected):
                raise Failure(f"the output is not that of hone {runs[0]}")

    def complaint(self, source: Source) -> str | None:
        try:
            with tempfile.TemporaryDirectory() as folder:
                self.check(source, Path(folder))
        except Failure as failure:
            return f"{source.path}: {failure}"
        return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="sources, or folders of them")
    parser.add_argument("--build", type=Path, default=Path("build"), help="holds hone and compat/")
    parser.add_argument("--tools", type=Path, default=Path(os.environ.get("SPIRV_TOOLS_BIN", ".tools/khronos/bin")),
                        help="holds spirv-val, spirv-dis, and a glslangValidator that loads its optimizer as a library")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    build = args.build.resolve()
    checker = Checker(args.tools, build / "hone", preloading(build / "compat" / "libSPIRV-Tools-opt.so"))
    sources = sources_in(args.paths)
    if not sources:
        parser.error("there are no sources")
    with ThreadPoolExecutor(args.jobs) as pool:
        complaints = [complaint for complaint in pool.map(checker.complaint, sources) if complaint]
    print(*complaints, f"glslang on hone: {len(sources) - len(complaints)} passed, {len(complaints)} failed", sep="\n")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
