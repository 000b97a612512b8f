"""Shows that CI's checks of the layers and of effort fire when they should, and only then."""

import importlib
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / ".ci"))
effort = importlib.import_module("effort")
layers = importlib.import_module("layers")


def complaints(layer, text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file.cpp"
        path.write_text(text, encoding="utf-8")
        return "\n".join(layers.complaints_about(path, layer))


class Layers(unittest.TestCase):
    def test_a_layer_may_use_itself_and_those_before_it(self):
        text = '#include <array>\n#include "ir/pool.h"\n#include "analysis/cache.h"\n#include "hone/hone.h"\n'
        self.assertEqual(complaints("analysis", text), "")

    def test_a_later_layer_is_named_with_the_line(self):
        self.assertIn("file.cpp:2: 'ir' may not include from 'passes'", complaints("ir", '\n#include "passes/a.h"'))

    def test_the_interpreter_shares_no_code_with_the_optimizer(self):
        self.assertIn("may not include from 'ir'", complaints("check", '#include "ir/pool.h"'))

    def test_only_the_library_is_held_to_standard_headers(self):
        self.assertIn("<unistd.h> is not part of the standard library", complaints("api", "#include <unistd.h>"))
        self.assertEqual(complaints("os", "#include <unistd.h>"), "")

    def test_a_new_folder_needs_a_place(self):
        self.assertIn("'extras' is no layer", complaints("extras", ""))
        self.assertIn("'passes/extras' is no layer", complaints("passes/extras", ""))

    def test_the_folders_within_a_layer_have_an_order_too(self):
        self.assertEqual(complaints("passes/values", '#include "passes/constants/a.h"\n#include "passes/b.h"'), "")
        self.assertIn("may not include from 'passes/values'",
                      complaints("passes/constants", '#include "passes/values/a.h"'))
        self.assertIn("may not include from 'cli'", complaints("cli/batch", '#include "cli/a.h"'))


class Effort(unittest.TestCase):
    def test_noise_passes(self):
        self.assertTrue(effort.compare({"a": 1010, "b": 990}, {"a": 1000, "b": 1000}))

    def test_one_slower_run_fails(self):
        self.assertFalse(effort.compare({"a": 1050, "b": 1000}, {"a": 1000, "b": 1000}))

    def test_a_gain_must_be_recorded(self):
        self.assertFalse(effort.compare({"a": 900}, {"a": 1000}))

    def test_a_run_without_its_twin_fails(self):
        self.assertFalse(effort.compare({"a": 1000, "b": 1000}, {"a": 1000}))
        self.assertFalse(effort.compare({"a": 1000}, {"a": 1000, "b": 1000}))


if __name__ == "__main__":
    unittest.main()
