// Many modules in one call.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>

#include "cli/batch/ordered_work.h"
#include "cli/fixture.h"

namespace hone::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Build : public CommandLine {
 protected:
  Build() {
    for (const char* name : {"src/a.spv", "src/lit/b.spv", "src/lit/deep er/ç.SPV"}) write(name, input);
    write("src/notes.txt", "no module");
  }

  /// The files at any depth, sorted.
  Strings files_in(const std::string& folder) const {
    Strings names;
    std::error_code absent;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path(folder), absent)) {
      if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path(folder)));
    }
    std::ranges::sort(names);
    return names;
  }

  const Strings all = {"a.spv", "lit/b.spv", "lit/deep er/ç.SPV"};
};

TEST_F(Build, OfAFolderKeepsItsLayoutAndTakesOnlyModules) {
  EXPECT_TRUE(succeeds_silently(hone({"-O", "src", "-o", "new/out"})));
  EXPECT_EQ(files_in("new/out"), all);
  for (const std::string& name : all) EXPECT_EQ(read("new/out/" + name), optimized());
}

TEST_F(Build, OfFilesKeepsTheLayoutBelowWhatTheyShare) {
  EXPECT_TRUE(succeeds_silently(hone({"-O", "src/a.spv", path("src/lit/../lit/b.spv"), "-o", "both"})));
  EXPECT_THAT(files_in("both"), ElementsAre("a.spv", "lit/b.spv"));
  EXPECT_TRUE(succeeds_silently(hone({"-O", "src/lit/b.spv", "-o", "one/"})));
  EXPECT_THAT(files_in("one"), ElementsAre("b.spv"));
}

TEST_F(Build, OfAListTakesItAsEditorsSaveIt) {
  write("list", "\xEF\xBB\xBF# shaders\r\nsrc/a.spv  \r\n\r\n  src/lit/b.spv\r\n\"src/lit/deep er/ç.SPV\"");
  EXPECT_TRUE(succeeds_silently(hone({"-O", "@list", "-o", "out"})));
  EXPECT_EQ(files_in("out"), all);
  EXPECT_TRUE(fails_with(hone({"-O", "@missing", "-o", "out"}), "missing: cannot read"));
  EXPECT_TRUE(fails_with(hone({"-O", "@in.spv", "-o", "out"}), "in.spv: not a text file of paths"));
}

TEST_F(Build, IsNotWhatAFileWithAnAtSignAsksFor) {
  write("@odd.spv", input);
  EXPECT_TRUE(succeeds_silently(hone({"-O", "@odd.spv", "-o", "out.spv"})));
  EXPECT_EQ(read("out.spv"), optimized());
}

TEST_F(Build, GoesOnAfterBadFilesAndSaysTheSameOnAnyNumberOfThreads) {
  write("src/cut.spv", input.substr(0, 101));
  write("src/lit/empty.spv", "");
  write("1/cut.spv", old_output);
  const Exit alone = hone({"-O", "--stats", "src", "-o", "1", "-j", "1"});
  EXPECT_EQ(alone.status, 1);
  EXPECT_TRUE(contains(alone.err, "error: src/cut.spv: byte 101"));
  EXPECT_TRUE(contains(alone.err, "error: src/lit/empty.spv: byte 0"));
  EXPECT_EQ(read("1/cut.spv"), old_output);

  const Exit together = hone({"-O", "--stats", "src", "-o", "8", "-j8"});
  EXPECT_EQ(together.status, 1);
  EXPECT_EQ(together.err, alone.err);
  EXPECT_EQ(files_in("8"), all);
  for (const std::string& name : all) EXPECT_EQ(read("8/" + name), read("1/" + name));
}

TEST_F(Build, RefusesASharedOutputBeforeItWritesAnything) {
  write("more/lit/b.spv", input);
  EXPECT_TRUE(fails_with(hone({"-O", "src", "more", "-o", "out"}),
                         "'src/lit/b.spv' and 'more/lit/b.spv' would both be written to 'out/lit/b.spv'"));
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

TEST_F(Build, MayReplaceEachModuleByItsOwnOutputOnly) {
  write("src/lit/lit/b.spv", input);
  EXPECT_TRUE(fails_with(hone({"-O", "src/lit", "-o", "src"}),
                         "the output of 'src/lit/lit/b.spv' would replace the input 'src/lit/b.spv'"));
  EXPECT_TRUE(succeeds_silently(hone({"-O", "src", "-o", "src"})));
  EXPECT_EQ(read("src/lit/b.spv"), optimized());
}

TEST_F(Build, SeesThroughLinksInTheOutputFolder) {
  std::filesystem::create_directories(path("out"));
  std::filesystem::create_symlink("../src/lit/b.spv", path("out/a.spv"));
  EXPECT_TRUE(fails_with(hone({"-O", "src", "-o", "out"}),
                         "the output of 'src/a.spv' would replace the input 'src/lit/b.spv'"));
  std::filesystem::create_symlink("a.spv", path("src/alias.spv"));
  EXPECT_TRUE(fails_with(hone({"-O", "src", "-o", "src"}), "'src/a.spv' and 'src/alias.spv' would both be written"));
  EXPECT_EQ(read("src/lit/b.spv"), input);
}

TEST_F(Build, CountsTheFilesBesideAModuleAsOutputs) {
  for (const char* name : {"x", "x.bin"}) write(name, input);
  EXPECT_TRUE(fails_with(hone({"x", "x.bin", "-o", "out", "--interface-map", ".bin"}),
                         "'x' and 'x.bin' would both be written to 'out/x.bin'"));
  EXPECT_TRUE(fails_with(hone({"src", "-o", "out", "--interface-map", ".json", "--report", "out/a.spv.json"}),
                         "--report names an output of 'src/a.spv'"));
  EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Build, LeavesOutItsOwnResultsLinksBackUpAndPipes) {
  std::filesystem::create_directory_symlink("..", path("src/lit/up"));
  ASSERT_EQ(mkfifo(path("src/pipe.spv").c_str(), 0600), 0);
  for (int run = 0; run < 2; ++run) EXPECT_TRUE(succeeds_silently(hone({"src", "-o", "src/out/"})));
  EXPECT_EQ(files_in("src/out"), all);
}

TEST_F(Build, FollowsALinkToAFolderElsewhere) {
  std::filesystem::create_directories(path("linked"));
  std::filesystem::create_directory_symlink("../src/lit/deep er", path("linked/there"));
  EXPECT_TRUE(succeeds_silently(hone({"linked", "-o", "out"})));
  EXPECT_THAT(files_in("out"), ElementsAre("there/ç.SPV"));
}

TEST_F(Build, NeedsModulesAFolderAndThreads) {
  write("bare/notes.txt", "");
  EXPECT_TRUE(fails_with(hone({"bare", "-o", "out"}), "bare: no modules found"));
  EXPECT_TRUE(fails_with(hone({"src"}), "no output: give -o FOLDER"));
  EXPECT_TRUE(fails_with(hone({"src", "-o", "-"}), "'src' holds many modules, so -o must name a folder"));
  EXPECT_TRUE(fails_with(hone({"in.spv", "src/a.spv", "-o", "new.spv"}), "more than one input"));
  EXPECT_TRUE(fails_with(hone({"in.spv", "-", "-o", "out"}), "each of many modules needs a name"));
  EXPECT_TRUE(fails_with(hone({"src", "-o", "out", "-j", "0"}), "-j needs a number above 0, not '0'"));
  EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Build, WritesAMapBesideEachOutput) {
  EXPECT_TRUE(succeeds_silently(hone({"src/lit/deep er", "-o", "out", "--interface-map", ".json"})));
  EXPECT_THAT(files_in("out"), ElementsAre("ç.SPV", "ç.SPV.json"));
  EXPECT_TRUE(fails_with(hone({"src", "-o", "out", "--interface-map", "map.json"}), "with many modules"));
}

TEST_F(Build, HasOneReportThatNamesEachModuleByItsPlace) {
  write("src/empty.spv", "");
  EXPECT_EQ(hone({"-O", "src", "-o", "out", "-j2", "--report", "out/r.json", "--report", "r.html"}).status, 1);
  for (const std::string& report : {read("out/r.json"), read("r.html")}) {
    EXPECT_LT(report.find("\"a.spv\""), report.find("\"byte 0: the input is empty\""));
    EXPECT_LT(report.find("\"byte 0: the input is empty\""), report.find("b.spv\""));
    EXPECT_TRUE(contains(report, "ç.SPV\""));
  }
  write("odd.json", input);
  EXPECT_TRUE(fails_with(hone({"odd.json", "-o", "out/", "--report", "odd.json"}), "--report names the module"));
}

TEST_F(Build, ShowsABarAndASummaryOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "There are no terminals.";
  const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
  write("src/empty.spv", "");
  EXPECT_EQ(hone({"-O", "src", "-o", "out"}, [&] { dup2(screen, STDERR_FILENO); }).status, 1);
  close(screen);

  std::string shown;
  std::array<char, 256> buffer{};
  for (ssize_t count = 0; (count = ::read(terminal, buffer.data(), buffer.size())) > 0;)
    shown.append(buffer.data(), count);
  close(terminal);
  EXPECT_TRUE(contains(shown, "####] 100% 4/4"));
  EXPECT_TRUE(contains(shown, " \rerror: src/empty.spv"));
  EXPECT_TRUE(contains(shown, " \r3 of 4 modules optimized, 1 failed in "));
}

TEST(OrderedWork, FinishesInOrderWithoutRunningFarAheadOfASlowJob) {
  constexpr size_t count = 5000;
  std::atomic<size_t> started = 0;
  size_t started_during_first = 0;
  std::vector<size_t> finished;
  cli::OrderedWork<size_t>(count, [&](size_t job) { finished.push_back(job); }).run(4, [&] {
    return [&](size_t job) {
      ++started;
      if (job == 0) {
        while (started < 1000) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        started_during_first = started;
      }
      return job;
    };
  });
  EXPECT_LE(started_during_first, 1024);
  EXPECT_EQ(finished.size(), count);
  EXPECT_TRUE(std::ranges::is_sorted(finished));
}

TEST(OrderedWork, StopsAtAnExceptionAndThrowsItAgain) {
  size_t finished = 0;
  cli::OrderedWork<size_t> work(5000, [&](size_t job) {
    if (job == 10) throw std::runtime_error("the disk is full");
    ++finished;
  });
  EXPECT_THROW(work.run(1, [] { return [](size_t job) { return job; }; }), std::runtime_error);
  EXPECT_EQ(finished, 10);
}

}  // namespace
}  // namespace hone::testing
