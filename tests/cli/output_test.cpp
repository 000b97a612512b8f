#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "cli/fixture.h"

namespace hone::testing {
namespace {

class Output : public CommandLine {
 protected:
  Exit copy_to(const std::string& name, const std::function<void()>& prepare = {}) const {
    return hone({"in.spv", "-o", name}, prepare);
  }

  /// See faulty_disk.cpp.
  Exit copy_with_fault(const char* fault, bool unnamed_files) const {
    return copy_to("out.spv", [&] {
      setenv("LD_PRELOAD", HONE_FAULTY_DISK, 1);
      setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
      setenv("FAULT", fault, 1);
      if (!unnamed_files) setenv("NO_TMPFILE", "1", 1);
    });
  }

  struct stat status(const std::string& name) const {
    struct stat result{};
    EXPECT_EQ(lstat(path(name).c_str(), &result), 0) << name;
    return result;
  }

  void make_link(const std::string& name, const std::string& target) const {
    ASSERT_EQ(symlink(target.c_str(), path(name).c_str()), 0);
  }

  bool has_no_strays() const { return list() == Strings{"in.spv", "out.spv"}; }
};

/// Makes even root obey a file's permissions.
void obey_permissions() { prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); }

std::string read_and_close(int descriptor, size_t size) {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t count = ::read(descriptor, &bytes[done], size - done);
    if (count <= 0) break;
    done += static_cast<size_t>(count);
  }
  close(descriptor);
  return bytes;
}

TEST_F(Output, MayBeTheInput) {
  ASSERT_TRUE(succeeds_silently(hone({"-O", "in.spv", "-o", "in.spv"})));
  EXPECT_EQ(read("in.spv"), optimized());
  EXPECT_TRUE(has_no_strays());
}

TEST_F(Output, LeavesAReaderOfTheOldFileUndisturbed) {
  const int reader = open(path("out.spv").c_str(), O_RDONLY);
  EXPECT_TRUE(succeeds_silently(copy_to("out.spv")));
  EXPECT_EQ(read_and_close(reader, old_output.size()), old_output);
  EXPECT_EQ(read("out.spv"), input);
}

TEST_F(Output, ThatIsNewFollowsTheUmask) {
  ASSERT_TRUE(succeeds_silently(copy_to("new.spv", [] { umask(027); })));
  EXPECT_EQ(status("new.spv").st_mode & 0777, 0640);
}

TEST_F(Output, KeepsItsPermissions) {
  chmod(path("out.spv").c_str(), 0764);
  ASSERT_TRUE(succeeds_silently(copy_to("out.spv", [] { umask(077); })));
  EXPECT_EQ(status("out.spv").st_mode & 0777, 0764);
}

TEST_F(Output, KeepsItsOwner) {
  if (chown(path("out.spv").c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only root can give a file away";
  ASSERT_TRUE(succeeds_silently(copy_to("out.spv")));
  EXPECT_EQ(status("out.spv").st_uid, 1234);
  EXPECT_EQ(status("out.spv").st_gid, 5678);
}

TEST_F(Output, MayHaveTheLongestName) {
  const std::string name(255, 'n');
  ASSERT_TRUE(succeeds_silently(copy_to(name)));
  EXPECT_EQ(read(name), input);
}

TEST_F(Output, StepsAroundALeftoverOfTheSameProcessId) {
  const auto leave_leftover = [&] { write(".hone-" + std::to_string(getpid()) + "-0", "leftover"); };
  ASSERT_TRUE(succeeds_silently(copy_to("out.spv", leave_leftover)));
  EXPECT_EQ(read("out.spv"), input);
  EXPECT_EQ(read(list().front()), "leftover");
}

TEST_F(Output, FollowsAChainOfLinks) {
  write("folder/file", "");
  make_link("first", path("folder/second"));
  make_link("folder/second", "../out.spv");
  ASSERT_TRUE(succeeds_silently(copy_to("first")));
  EXPECT_EQ(read("out.spv"), input);
  EXPECT_TRUE(S_ISLNK(status("first").st_mode));
  EXPECT_TRUE(S_ISLNK(status("folder/second").st_mode));
}

TEST_F(Output, CreatesTheTargetOfADanglingLink) {
  make_link("link", "target");
  ASSERT_TRUE(succeeds_silently(copy_to("link")));
  EXPECT_EQ(read("target"), input);
}

TEST_F(Output, ThroughALinkToAnOpenFileReachesItsHolder) {
  make_link("stdout", "/proc/self/fd/1");
  EXPECT_EQ(copy_to("stdout").out, input);
}

TEST_F(Output, ToANamedPipeIsWrittenDirectly) {
  const std::string small = to_bytes(samples::fragment_shader());  // fits the pipe's buffer
  write("in.spv", small);
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  const int reader = open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  EXPECT_TRUE(succeeds_silently(copy_to("pipe")));
  EXPECT_EQ(read_and_close(reader, small.size()), small);
  EXPECT_TRUE(S_ISFIFO(status("pipe").st_mode));
}

TEST_F(Output, ToADeviceIsWrittenDirectly) {
  const std::string small = to_bytes(samples::fragment_shader());
  write("in.spv", small);
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "there are no pseudo-terminals";
  const std::string device = ptsname(terminal);
  const int keep_alive = open(device.c_str(), O_RDWR | O_NOCTTY);
  termios raw{};
  cfmakeraw(&raw);
  tcsetattr(keep_alive, TCSANOW, &raw);

  ASSERT_TRUE(succeeds_silently(copy_to(device)));
  EXPECT_EQ(read_and_close(terminal, small.size()), small);
  close(keep_alive);
}

TEST_F(Output, ToAClosedPipeIsAnError) {
  const Exit exit = copy_to("-", [] {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) std::abort();
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
  });
  EXPECT_TRUE(fails_with(exit, "<stdout>: cannot write: Broken pipe"));
}

TEST_F(Output, ToAnImpossiblePlaceIsNamed) {
  make_link("loop", "loop");
  EXPECT_TRUE(fails_with(copy_to("absent/out.spv"), "absent/out.spv: cannot write: No such file"));
  EXPECT_TRUE(fails_with(copy_to("out.spv/out.spv"), "out.spv/out.spv: cannot write: Not a directory"));
  EXPECT_TRUE(fails_with(copy_to("."), ".: cannot write: Is a directory"));
  EXPECT_TRUE(fails_with(copy_to("loop"), "loop: cannot write: Too many levels of symbolic links"));
}

TEST_F(Output, InAReadOnlyFolderStaysWhole) {
  chmod(path(".").c_str(), 0500);
  EXPECT_TRUE(fails_with(copy_to("out.spv", obey_permissions), "out.spv: cannot write: Permission denied"));
}

TEST_F(Output, ThatIsReadOnlyStaysWhole) {
  chmod(path("out.spv").c_str(), 0400);
  EXPECT_TRUE(fails_with(copy_to("out.spv", obey_permissions), "out.spv: cannot write: Permission denied"));
}

TEST_F(Output, PastALimitOnFileSizeStaysWhole) {
  const Exit exit = copy_to("out.spv", [] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
  });
  EXPECT_TRUE(fails_with(exit, "out.spv: cannot write: File too large"));
  EXPECT_TRUE(has_no_strays());
}

TEST_F(Output, OnAFullDiskStaysWhole) {
  for (const bool unnamed_files : {true, false}) {
    EXPECT_TRUE(fails_with(copy_with_fault("full", unnamed_files), "out.spv: cannot write: No space left"));
    EXPECT_TRUE(has_no_strays());
  }
}

TEST_F(Output, SurvivesShortAndInterruptedWrites) {
  for (const bool unnamed_files : {true, false}) {
    write("out.spv", old_output);
    EXPECT_TRUE(succeeds_silently(copy_with_fault("short", unnamed_files)));
    EXPECT_EQ(read("out.spv"), input);
    EXPECT_TRUE(has_no_strays());
  }
}

TEST_F(Output, StaysWholeAfterAKillInMidWrite) {
  for (const bool unnamed_files : {true, false}) {
    EXPECT_EQ(copy_with_fault("kill", unnamed_files).status, -SIGKILL);
    EXPECT_EQ(read("out.spv"), old_output);
  }
}

TEST_F(Output, HasNoStrayAfterAKillWhereFilesCanBeUnnamed) {
  const int probe = open(path(".").c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (probe < 0) GTEST_SKIP() << "the temporary folder's file system has no O_TMPFILE";
  close(probe);
  EXPECT_EQ(copy_with_fault("kill", true).status, -SIGKILL);
  EXPECT_TRUE(has_no_strays());
}

TEST_F(Output, IsFinishedBeforeASignalThatCanWait) {
  EXPECT_EQ(copy_with_fault("term", false).status, -SIGTERM);
  EXPECT_EQ(read("out.spv"), input);
  EXPECT_TRUE(has_no_strays());
}

}  // namespace
}  // namespace hone::testing
