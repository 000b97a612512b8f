"""What a report says about a module."""
import struct
import unittest

from sandbox import AWKWARD_AS_READ, AWKWARD_FILE, Sandbox

UNKNOWN_LOOP = "for (int i = 0; i < n; ++i) colour *= data[i];"
DYNAMIC_ARRAY = "float a[8]; a[0] = x;\na[n] = 2;\ncolour += a[n + 1];"
UNUSED = ("layout(set = 1, binding = 3) uniform sampler2D lost; layout(set = 1, binding = 4) uniform Nameless {int k;};"
          "layout(location = 2, component = 1) in float idle; layout(location = 3) in float used;")


class Measures(Sandbox):
    def test_sizes_are_those_of_the_files(self):
        self.compile(UNKNOWN_LOOP)
        record = self.record("-O")
        self.assertEqual((record["before"]["bytes"], record["after"]["bytes"]),
                         (len(self.read("in.spv")), len(self.read("out.spv"))))
        self.assertGreater(record["microseconds"], 0)
        report = self.load("r.json")
        self.assertEqual(report["version"], 1)
        self.assertEqual(report["totals"], {"modules": 1, "failed": 0,
                                            **{key: record[key] for key in ("microseconds", "before", "after")}})

    def test_instructions_are_counted_by_class_without_debug_information(self):
        for debug in ((), ("-g",), ("-gV",)):
            self.compile("colour = sin(texture(t, vec2(x)).y); atomicAdd(k, 1);",
                         "layout(binding = 1) uniform sampler2D t; layout(binding = 2) buffer B { int k; };", debug)
            before = self.record()["before"]
            self.assertEqual(before["classes"], {"arithmetic": 1, "composite": 2, "memory": 8, "image": 1,
                                                 "synchronization": 1, "control": 4, "other": 0}, debug)
            self.assertEqual(before["instructions"], 17)

    def test_the_peak_counts_scalars(self):
        self.compile("vec4 a = u; vec4 b = v; colour = dot(a, b);",
                     "layout(location = 0) in vec4 u; layout(location = 1) in vec4 v;")
        record = self.record("-O")
        self.assertEqual(record["after"]["peak_live"], 8)
        self.compile("vec4 a = u * v;", "layout(location = 0) in vec4 u; layout(location = 1) in vec4 v;")
        record = self.record("-O")
        self.assertEqual((record["before"]["peak_live"], record["after"]["peak_live"]), (8, 1))

    def test_the_counts_are_those_of_stats(self):
        self.compile("colour = (x + 0.0) * 1.0;" + UNKNOWN_LOOP)
        record = self.record("-O")
        printed = self.hone("-O", "--stats", "in.spv", "-o", "out.spv", "--report=r.json").stderr.split()
        self.assertTrue(record["rules"] and record["transformations"])
        self.assertEqual({**record["transformations"], **{f"rule:{name}": n for name, n in record["rules"].items()}},
                         dict(zip(printed[1::2], map(int, printed[::2]))))

    def test_a_module_that_is_passed_through_has_its_sizes_and_its_warning(self):
        self.compile()
        module = self.read("in.spv")
        (self.folder / "in.spv").write_bytes(module[:-8] + struct.pack("<I", 1 << 16 | 65000) + module[-8:])
        record = self.record("-O")
        self.assertEqual(record["before"], record["after"])
        self.assertEqual(record["after"]["classes"]["other"], 1)
        [warning] = record["warnings"]
        self.assertIn("left unchanged", warning)

    def test_names_survive(self):
        self.compile_with_awkward_names()
        record = self.record("-O", module=self.folder / AWKWARD_FILE)
        self.assertEqual(record["name"], AWKWARD_FILE)
        self.assertEqual(record["removed"]["inputs"][0]["name"], AWKWARD_AS_READ)
        self.assertEqual(record["remarks"][0]["variable"], AWKWARD_AS_READ)


class Interface(Sandbox):
    def test_what_went_is_listed(self):
        self.compile("colour += used;", UNUSED)
        for flags in ([], ["--strip-debug", "--compact-ids"], ["--canonicalize-ids"]):
            self.assertEqual(self.record("-O", *flags)["removed"], {
                "bindings": [{"name": "lost", "set": 1, "binding": 3}, {"name": "Nameless", "set": 1, "binding": 4}],
                "inputs": [{"name": "idle", "location": 2, "component": 1}], "outputs": []})

    def test_what_stays_or_moves_is_not(self):
        self.compile("colour += used + texture(maps[1], vec2(x)).x;",
                     UNUSED + "layout(binding = 5) uniform sampler2D maps[2];")
        for flags in ([], ["--switch-descriptorset=0:7"], ["--descriptor-scalar-replacement"]):
            removed = self.record("-O", "--preserve-bindings", "--preserve-interface", *flags)["removed"]
            self.assertEqual(removed, {"bindings": [], "inputs": [], "outputs": []}, flags)

    def test_a_binding_stays_while_one_of_its_variables_does(self):
        self.compile("", "layout(set = 0, binding = 0) uniform Alias { int k; };")
        self.assertEqual(self.record("-O")["removed"]["bindings"], [])


class Remarks(Sandbox):
    def reasons(self, statements, declarations="", flags=("-O",)):
        self.compile(statements, declarations)
        return [(remark["kind"], remark["reason"]) for remark in self.record(*flags)["remarks"]]

    def test_what_was_unrolled_and_promoted_gets_none(self):
        self.assertEqual(self.reasons("float a[3]; for (int i = 0; i < 3; ++i) a[i] = data[i]; colour = a[1];"), [])

    def test_each_loop_has_its_reason(self):
        body = " colour = sin(colour) * data[i] + cos(x * colour);"
        for loop, reason, words in [("for (int i = 0; i < n; ++i)", "unknown-trip-count", "is not known"),
                                    ("for (int i = 0; i < (n & 255); ++i)", "unknown-trip-count", "up to 255 trips"),
                                    ("for (int i = 0; i < SPEC; ++i)", "specialization-constant", "trip count"),
                                    ("for (int i = 0; i < 100; ++i)", "too-many-trips", "makes 100 trips"),
                                    ("for (int i = 0; i < 20; ++i)", "too-large", "20 trips would be"),
                                    ("[[dont_unroll]] for (int i = 0; i < 1; ++i)", "dont-unroll", "DontUnroll"),
                                    ("[[unroll]] for (int i = 0; i < 900000; ++i)", "limit", "growth")]:
            self.assertEqual(self.reasons(loop + body), [("loop", reason)], loop)
            self.assertIn(words, self.load("r.json")["modules"][0]["remarks"][0]["message"])

    def test_a_test_at_the_bottom_counts_as_in_the_source(self):
        self.compile("int i = 0; do { colour *= data[i]; } while (++i < 100);")
        self.assertIn("makes 100 trips", self.record("-O")["remarks"][0]["message"])

    def test_flags_can_be_the_reason(self):
        code = "float a[2]; a[0] = x; a[1] = x; for (int i = 0; i < 2; ++i) colour *= a[1];"
        self.assertEqual(sorted(self.reasons(code, flags=["--merge-blocks"])),
                         [("array", "not-permitted"), ("loop", "not-permitted")])

    def test_each_array_has_its_reason(self):
        for code, reason in [(DYNAMIC_ARRAY, "dynamic-index"),
                             ("float a[SPEC]; a[0] = x; a[1] = 2; colour = a[SPEC - 1];", "specialization-constant"),
                             ("float a[4]; a[0] = x; a[1] = 2; colour = a[SPEC];", "specialization-constant"),
                             ("float a[] = {1.5, 2.25, 7.1, 9.3, 4.4, 0.7}; colour = a[n];", "constant-table")]:
            self.assertEqual(self.reasons(code), [("array", reason)], code)

    def test_calls_and_globals_keep_arrays_in_memory(self):
        flags = ["--ssa-rewrite", "--convert-local-access-chains", "--private-to-local"]
        self.assertEqual(set(self.reasons("float a[2]; fill(a); colour = a[1];",
                                          "void fill(out float a[2]) { a[1] = x; }", flags)),
                         {("array", "address-used")})
        self.assertEqual(self.reasons("fill(); colour = g[1];", "float g[2]; void fill() { g[1] = x; }", flags),
                         [("array", "global")])

    def test_lines_come_from_either_kind_of_debug_information_even_if_it_is_stripped(self):
        for debug in ("-g", "-gVS"):
            self.compile(UNKNOWN_LOOP.replace(") ", ")\n") + "\n" + DYNAMIC_ARRAY, debug=[debug])
            for flags in ([], ["--strip-debug"], ["--strip-nonsemantic"], ["--out-of-ssa"]):
                remarks = self.record("-O", *flags)["remarks"]
                self.assertEqual([(r["kind"], r["file"], r["line"], r["function"], r.get("variable")) for r in remarks],
                                 [("loop", "s.frag", 10, "main", None), ("array", "s.frag", 13, "main", "a")], flags)

    def test_without_debug_information_there_is_no_line(self):
        self.compile(UNKNOWN_LOOP, debug=["-g0"])
        [remark] = self.record("-O")["remarks"]
        self.assertEqual(set(remark), {"kind", "reason", "message", "copies"})

    def test_inlined_copies_share_one(self):
        self.compile("f(); f(); f();", f"void f() {{ {UNKNOWN_LOOP} }}")
        self.assertEqual([(remark["line"], remark["copies"]) for remark in self.record("-O")["remarks"]], [(6, 3)])


if __name__ == "__main__":
    unittest.main()
