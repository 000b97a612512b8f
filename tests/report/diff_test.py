"""hone diff."""
import json
import os
import subprocess
import sys
import unittest

from sandbox import SKIPPED, Sandbox


def module(name, instructions=100, size=1000, peak=10, input_size=5000):
    return {"name": name, "microseconds": 10, "before": {"instructions": 500, "bytes": input_size, "peak_live": 4},
            "after": {"instructions": instructions, "bytes": size, "peak_live": peak}}


def report(*modules, **more):
    return json.dumps({"version": 1, "modules": modules, **more}, indent=1)


class Diff(Sandbox):
    def diff(self, old, new):
        for name, text in (("a.json", old), ("b.json", new)):
            (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return self.hone("diff", "a.json", "b.json").stdout

    def test_each_shader_is_in_its_list(self):
        old = report(module("same"), module("a little"), module("a lot"), module("slower"), module("fuller"),
                     module("gone"), module("breaks"), {"name": "mended", "error": "x"}, {"name": "bad", "error": "x"})
        new = report(module("a lot", 50, 600), module("a little", 99, 1004), module("fuller", peak=11), module("same"),
                     module("slower", 120, input_size=5004), module("new", 7), {"name": "breaks", "error": "why"},
                     module("mended"), {"name": "bad", "error": "y"})
        self.assertEqual(self.diff(old, new), """\
Helped (2):
  a lot: instructions 100 -> 50 (-50.00%), bytes 1000 -> 600 (-40.00%)
  a little: instructions 100 -> 99 (-1.00%), bytes 1000 -> 1004 (+0.40%)

Hurt (2):
  slower: instructions 100 -> 120 (+20.00%); the input differs too
  fuller: peak live 10 -> 11 (+10.00%)

Added (1):
  new: 7 instructions

Removed (1):
  gone: 100 instructions

No longer failing (1):
  mended: 100 instructions

Still failing (1):
  bad: y

Newly failing (1):
  breaks: why

Shaders in both builds: 5 (2 helped, 2 hurt, 1 unchanged)
  instructions  500 -> 469 (-6.20%)                down in 2, up in 1
  bytes         5000 -> 4604 (-7.92%)              down in 1, up in 1
  peak live     50 -> 51 (+2.00%)                  down in 0, up in 1
  microseconds  50 -> 50
""")

    def test_it_reads_what_hone_writes(self):
        self.compile("float a = x; colour = a * 1.0;")
        self.hone("in.spv", "-o", "out.spv", "--report=a.json")
        self.hone("-O", self.folder / "in.spv", "-o", "out.spv", "--report=b.json")
        self.assertIn("Helped (1):\n  in.spv: instructions", self.hone("diff", "a.json", "b.json").stdout)
        self.assertIn("Hurt (1):\n  in.spv: instructions", self.hone("diff", "b.json", "a.json").stdout)

    def test_editors_and_shells_may_have_saved_the_file(self):
        text = report(module("é"), later_field={"modules": [1]})
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertIn("1 (0 helped, 0 hurt, 1 unchanged)",
                          self.diff(text, text.replace("\n", "\r\n").encode(encoding)))

    def test_odd_builds(self):
        self.assertEqual(self.diff(report(), report()), "Shaders in both builds: 0 (0 helped, 0 hurt, 0 unchanged)\n")
        self.assertIn("  a??[2J: instructions 0 -> 1\n",
                      self.diff(report(module("a\n\x1b[2J", 0)), report(module("a\n\x1b[2J", 1))))
        twins = report(module("twin", 1), module("twin", 2))
        self.assertIn("2 unchanged", self.diff(twins, twins))

    def test_a_bad_file_is_named_with_its_fault(self):
        (self.folder / "a.json").write_text(report())
        for text, message in [("", "not JSON"), (report(module("a"))[:-9], "not JSON: parse error at line"),
                              ("<!DOCTYPE html>", "this is a page"), ("\x03\x02#\x07", "not JSON"),
                              ("[" * 20000 + "]" * 20000, "not a report of hone's: it has no version"),
                              ('{"version": 1, "entries": []}', "not a report of hone's: it has no list of modules"),
                              ('{"modules": [7], "version": 2}', "the report has version 2"),
                              (report(module("a"), 7), "module 2: 'name' is missing"),
                              (report(module("a", -1)), "module 1: after: 'instructions' is missing or is not a count"),
                              (report({"name": "a"}), "module 1: before: ")]:
            (self.folder / "b.json").write_text(text)
            self.assert_fails(["diff", "a.json", "b.json"], "error: b.json: " + message)
        self.assert_fails(["diff", "none.json", "a.json"], "none.json: cannot read")

    def test_usage(self):
        self.assertIn("Usage: hone diff", self.hone("diff", "--help").stdout)
        self.assert_fails(["diff", "a.json"], "give an old and a new report")
        self.assert_fails(["diff", "--fast", "a.json", "b.json"], "unknown flag '--fast'")


if __name__ == "__main__":
    probe = subprocess.run([os.environ["HONE"], "diff", os.devnull, os.devnull], capture_output=True, text=True)
    if "nlohmann-json3-dev" in probe.stderr:
        print(probe.stderr)
        sys.exit(SKIPPED)
    unittest.main()
