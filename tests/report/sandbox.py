"""A folder in which a test compiles shaders and runs hone, as a user would."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77  # the exit status that tells CTest so

# The declarations are on line 6, and the statements start on line 10.
SHADER = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(constant_id = 0) const int SPEC = 4;
layout(set = 0, binding = 0) uniform Parameters {{ int n; float x; float data[512]; }};
layout(location = 0) out float colour;
{declarations}
void main() {{
colour = x;

{statements}
}}
"""

# What would end a string, a script or a comment, or start an element, and bytes that are not UTF-8.
AWKWARD = b"</script><!--<script><img src=x onerror=alert(1)>\"'\\&amp;\n\x1b[2J caf\xc3\xa9 \xff\xed\xa0\x80\xc3"
AWKWARD_AS_READ = AWKWARD[:-5].decode() + AWKWARD[-5:].decode("latin-1")
AWKWARD_FILE = "<!--<script>\"'&amp;é.spv"


class Sandbox(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, variable, *arguments, **options):
        return subprocess.run([os.environ[variable], *map(str, arguments)], cwd=self.folder, capture_output=True,
                              encoding="utf-8", **options)

    def succeed(self, variable, *arguments):
        done = self.run_program(variable, *arguments)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def hone(self, *arguments):
        return self.succeed("HONE", *arguments)

    def assert_fails(self, arguments, message):
        done = self.run_program("HONE", *arguments)
        self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (1, "", 1), done.stderr)
        self.assertIn(message, done.stderr)

    def compile(self, statements="", declarations="", debug=("-g",)):
        (self.folder / "s.frag").write_text(SHADER.format(declarations=declarations, statements=statements))
        self.succeed("GLSLANG", "-V", *debug, "s.frag", "-o", "in.spv")

    def compile_with_awkward_names(self):
        """To AWKWARD_FILE, with AWKWARD as the name of an unused input and of an array."""
        stand_in = "z" * len(AWKWARD)
        self.compile(f"float {stand_in}[8]; {stand_in}[n] = x; colour = {stand_in}[n + 1];",
                     f"layout(location = 1) in float {stand_in};")
        (self.folder / AWKWARD_FILE).write_bytes(self.read("in.spv").replace(stand_in.encode(), AWKWARD))

    def read(self, name):
        return (self.folder / name).read_bytes()

    def load(self, name):
        return json.loads(self.read(name).decode("utf-8"))

    def record(self, *flags, module="in.spv"):
        self.hone(*flags, module, "-o", "out.spv", "--report", "r.json")
        [record] = self.load("r.json")["modules"]
        return record
