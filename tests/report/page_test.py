"""The page, in Chromium."""
import shutil
import sys
import unittest

from browser import Browser
from sandbox import AWKWARD_AS_READ, AWKWARD_FILE, SKIPPED, Sandbox

CHROMIUM = shutil.which("chromium")


class Page(Sandbox):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(CHROMIUM)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        """Each page runs without a fault, and loads nothing but itself."""
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown") + self.browser.seen("Log.entryAdded"), [])
        self.assertEqual([event["request"]["url"] for event in self.browser.seen("Network.requestWillBeSent")],
                         [(self.folder / "r.html").as_uri()])

    def names(self):
        return self.browser.texts("tr.module button")

    def test_one_module_shows_its_details_and_its_names_stay_text(self):
        self.compile_with_awkward_names()
        record = self.record("-O", "--report=r.html", module=AWKWARD_FILE)
        self.browser.open(self.folder / "r.html")
        self.assertEqual(self.names(), [AWKWARD_FILE])
        self.assertEqual(self.browser.texts(".details li"), [
            f"s.frag:10{AWKWARD_AS_READ} in main was not promoted: an index is known only at run time.",
            f"Input {AWKWARD_AS_READ} location 1"])
        self.assertEqual((len(self.browser.texts("script")), self.browser.texts("img")), (2, []))
        self.assertEqual(self.browser.texts("#figures strong")[1], str(record["after"]["instructions"]))
        before, after = self.browser.evaluate("[...document.querySelectorAll('.bars > div:nth-child(2) > .bar')]"
                                              ".slice(0, 2).map(bar => bar.getBoundingClientRect().width)")
        self.assertAlmostEqual(after / before, record["after"]["classes"]["arithmetic"] /
                               record["before"]["classes"]["arithmetic"], places=1)

    def test_thousands_of_modules_can_be_sorted_paged_and_filtered(self):
        self.succeed("WRITE_MANY_RECORDS", 5000, "r.html", "r.json")
        self.browser.open(self.folder / "r.html")
        modules = self.load("r.json")["modules"]
        failed = [module["name"] for module in modules if "error" in module]
        good = [module for module in modules if "error" not in module]
        by_size = [module["name"] for module in sorted(good, key=lambda module: module["after"]["bytes"])]
        self.assertIn("5,000 modules, 5 failed", self.browser.texts("#subtitle")[0])
        self.assertEqual(len(self.browser.texts("#charts section")), 4)
        self.assertEqual(self.names(), (failed + [module["name"] for module in good])[:100])

        self.browser.click("#bytes-after")
        self.assertEqual(self.names(), (failed + by_size[::-1])[:100])
        self.browser.click("#bytes-after")
        self.assertEqual(self.names(), (failed + by_size)[:100])
        self.browser.click("#next")
        self.assertEqual(self.names(), (failed + by_size)[100:200])

        self.browser.click("#filter")
        self.browser.type("M499")
        self.assertEqual(self.names(), ["m4999.spv"] + [name for name in by_size if name.startswith("m499")])
        self.assertEqual(self.browser.texts("#figures p")[-1], "for 10 modules")
        self.browser.click("tr.module")
        self.assertEqual(self.browser.texts("tr.opened"), ["<b>broken</b>"])
        self.browser.click("tr.module")
        self.assertEqual(self.browser.texts("tr.opened"), [])

    def test_an_empty_build_says_so(self):
        self.succeed("WRITE_MANY_RECORDS", 0, "r.html")
        self.browser.open(self.folder / "r.html")
        self.assertEqual(self.browser.texts("#pages"), ["No modules."])


if __name__ == "__main__":
    if not CHROMIUM:
        print("This needs chromium, which scripts/test installs.")
        sys.exit(SKIPPED)
    unittest.main()
