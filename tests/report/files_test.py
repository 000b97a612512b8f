"""Which files a report touches, and what it takes to write a large one."""
import os
import resource
import subprocess
import unittest

from sandbox import Sandbox


class OneModule(Sandbox):
    def setUp(self):
        super().setUp()
        self.compile("float a[8]; for (int i = 0; i < n; ++i) a[i] = data[i]; colour = a[n / 2];")

    def test_a_report_changes_no_output_and_prints_nothing(self):
        for flags in ([], ["-O"], ["-Os", "--strip-debug", "--compact-ids"]):
            self.hone(*flags, "in.spv", "-o", "plain.spv")
            done = self.hone(*flags, "in.spv", "-o", "out.spv", "--report=r.json", "--report", "r.html")
            self.assertEqual(done.stdout + done.stderr, "")
            self.assertEqual(self.read("out.spv"), self.read("plain.spv"))
            self.assertIn(self.read("r.json"), self.read("r.html"))

    def test_it_replaces_no_other_file(self):
        module = self.read("in.spv")
        (self.folder / "in.json").write_bytes(module)
        (self.folder / "link.html").symlink_to("in.json")
        for arguments, message in [("in.json -o out.spv --report ./in.json", "--report names the input"),
                                   ("in.json -o out.spv --report link.html", "--report names the input"),
                                   ("in.spv -o in.json --report in.json", "--report and -o name the same file"),
                                   ("in.spv -o out.spv --report in.json --interface-map in.json", "the same file"),
                                   ("in.spv -o out.spv --report in.json --report link.html", "the same file"),
                                   ("in.spv -o out.spv --report a.json --report b.json", "two files of one format"),
                                   ("-o out.spv --report in.spv", "ends in .json or .html, not 'in.spv'"),
                                   ("in.spv -o out.spv --report", "--report needs a value")]:
            self.assert_fails(arguments.split(), message)
        self.assertEqual(self.read("in.json"), module)
        self.assertFalse((self.folder / "out.spv").exists())

    def test_a_failure_touches_no_file(self):
        (self.folder / "r.json").write_text("old")
        (self.folder / "cut.spv").write_bytes(self.read("in.spv")[:-8])
        before = sorted(self.folder.iterdir())
        self.assert_fails("-O cut.spv -o out.spv --report r.json".split(), "cut.spv: ")
        self.assert_fails("-O in.spv -o no/out.spv --report r.json".split(), "no/out.spv: cannot write")
        self.assert_fails("-O in.spv -o out.spv --report r.json --report no/r.html".split(), "no/r.html: cannot write")
        self.assertEqual((self.read("r.json"), sorted(self.folder.iterdir())), (b"old", before))


class ManyModules(Sandbox):
    def test_an_empty_build_has_a_report(self):
        self.succeed("WRITE_MANY_RECORDS", 0, "r.json")
        self.assertEqual(self.load("r.json")["modules"], [])

    def test_records_keep_their_order_and_add_up(self):
        self.succeed("WRITE_MANY_RECORDS", 6000, "r.json", "r.html")
        report = self.load("r.json")
        self.assertEqual([module["name"] for module in report["modules"]], [f"m{n}.spv" for n in range(6000)])
        self.assertEqual(report["modules"][999], {"name": "m999.spv", "error": "<b>broken</b>"})
        totals = report["totals"]
        self.assertEqual((totals["modules"], totals["failed"]), (6000, 6))
        self.assertEqual(totals["after"]["bytes"], sum(m["after"]["bytes"] for m in report["modules"] if "after" in m))
        self.assertIn(self.read("r.json"), self.read("r.html"))

    def test_trouble_with_the_temporary_file_is_named_and_keeps_the_old_report(self):
        (self.folder / "r.json").write_text("old")
        done = self.run_program("WRITE_MANY_RECORDS", 6000, "r.json", env={**os.environ, "TMPDIR": "missing"})
        self.assertEqual((done.returncode, self.read("r.json")), (1, b"old"))
        self.assertIn("r.json: cannot write a temporary file: No such file", done.stderr)

    @unittest.skipIf(os.environ["SANITIZED"] == "1", "the sanitizers reserve memory of their own")
    def test_a_report_can_be_larger_than_memory(self):
        limit = 16 << 20
        subprocess.run([os.environ["WRITE_MANY_RECORDS"], "100000", "r.json"], cwd=self.folder, check=True,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
        self.assertGreater((self.folder / "r.json").stat().st_size, 2 * limit)


if __name__ == "__main__":
    unittest.main()
