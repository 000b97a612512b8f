"""Finds the GLSL and HLSL sources in some folders, and says how to compile and validate each."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = {".vert", ".tesc", ".tese", ".geom", ".frag", ".comp", ".task", ".mesh", ".hlsl",
            ".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall"}


def files_in(paths: Iterable[Path], suffixes: set[str]) -> list[Path]:
    return [file for path in paths for file in sorted([path, *path.rglob("*")]) if file.suffix in suffixes]


@dataclass(frozen=True)
class Source:
    """A line `// compile: ARGUMENTS` in it is for glslang, and `// validate: ARGUMENTS` for spirv-val."""

    path: Path

    def directive(self, name: str) -> list[str]:
        text = self.path.read_text(encoding="utf-8", errors="replace")
        found = re.search(rf"^(?://|;) *{name}:(.*)", text, re.MULTILINE)
        return shlex.split(found[1]) if found else []

    def compile_arguments(self) -> list[str]:
        """Without any that chooses an optimization."""
        return [word for word in self.directive("compile") or ["-V"] if not word.startswith("-O")]

    def validate_arguments(self) -> list[str]:
        own = self.directive("validate")
        if any(word.startswith("--target-env") for word in own):
            return own
        return ["--target-env", next((word for word in self.compile_arguments() if word.startswith("vulkan")),
                                     "vulkan1.0"), *own]


def sources_in(paths: Iterable[Path]) -> list[Source]:
    return [Source(path) for path in files_in(paths, SUFFIXES)]
