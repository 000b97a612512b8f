#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "cli/fixture.h"

namespace hone::testing {
namespace {

constexpr off_t size_limit = off_t{256} << 20;

class Input : public CommandLine {
 protected:
  Exit optimize(const std::string& bytes) const {
    write("in.spv", bytes);
    return hone({"-O", "in.spv", "-o", "out.spv"});
  }
};

/// Makes standard input a pipe that is fed `bytes` so many times, or until nobody reads it.
void pipe_in(const std::string& bytes, size_t times) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::abort();
  if (fork() == 0) {
    close(ends[0]);
    while (times-- > 0 && ::write(ends[1], bytes.data(), bytes.size()) > 0) continue;
    std::_Exit(0);
  }
  dup2(ends[0], STDIN_FILENO);
  close(ends[1]);
}

std::string swapped(std::string bytes) {
  for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
  return bytes;
}

TEST_F(Input, ComesFromAPipeWithADashOrNoName) {
  EXPECT_EQ(hone({"-O", "-", "-o", "-"}, [&] { pipe_in(input, 1); }).out, optimized());
  EXPECT_EQ(hone({"-O", "-o", "-"}, [&] { pipe_in(input, 1); }).out, optimized());
}

TEST_F(Input, ComesFromARedirectedFile) {
  EXPECT_EQ(hone({"-o", "-"}, [] { dup2(open("in.spv", O_RDONLY), STDIN_FILENO); }).out, input);
}

TEST_F(Input, InTheOtherByteOrderGivesOutputInThatOrder) {
  ASSERT_TRUE(succeeds_silently(optimize(swapped(input))));
  EXPECT_EQ(read("out.spv"), swapped(optimized()));
}

TEST_F(Input, ThatCannotBeReadIsNamed) {
  write("folder/file", "");
  EXPECT_TRUE(fails_with(hone({"absent.spv", "-o", "out.spv"}), "absent.spv: cannot read: No such file"));
  EXPECT_TRUE(fails_with(hone({"folder", "-o", "out.spv"}), "'folder' holds many modules, so -o must name a folder"));
}

TEST_F(Input, ThatIsEmptyIsRefused) {
  EXPECT_TRUE(fails_with(optimize(""), "in.spv: byte 0: the input is empty"));
  EXPECT_TRUE(fails_with(hone({"-o", "out.spv"}), "<stdin>: byte 0: the input is empty"));
}

TEST_F(Input, ThatIsOtherTextIsRefused) {
  for (const char* text : {"#", "Open the door.\n", "1, 2, 3, 4\n", "\xFF\xFE"}) {
    EXPECT_TRUE(fails_with(optimize(text), "in.spv: byte 0: not a SPIR-V binary"));
  }
}

TEST_F(Input, CutWithinAWordIsRefused) {
  EXPECT_TRUE(fails_with(optimize(input.substr(0, 1001)), "in.spv: byte 1001: the input ends in the middle of a word"));
}

TEST_F(Input, CutBetweenWordsGetsTheLibrarysError) {
  for (const size_t size : {size_t{4}, size_t{16}, size_t{1000}, input.size() - 4}) {
    const std::string cut = input.substr(0, size);
    const std::string error = Context().optimize(to_words(cut)).error;
    EXPECT_TRUE(fails_with(optimize(cut), "in.spv: " + error + "\n")) << size;
  }
}

TEST_F(Input, WithAnUndefinedIdIsRefusedEvenWithoutValidation) {
  write("in.spv", to_bytes(samples::fragment_shader("", "", "OpStore %out %undefined")));
  EXPECT_TRUE(fails_with(hone({"--skip-validation", "in.spv", "-o", "out.spv"}), "in.spv: "));
}

TEST_F(Input, ThatIsBadMakesNoOutputFile) {
  write("in.spv", "not SPIR-V");
  EXPECT_EQ(hone({"in.spv", "-o", "new.spv"}).status, 1);
  EXPECT_EQ(list(), (Strings{"in.spv", "out.spv"}));
}

TEST_F(Input, WithANewerOpcodeComesBackUnchangedWithAWarning) {
  const std::string bytes = to_bytes(samples::shader_from_the_future());
  const Exit exit = optimize(bytes);
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(exit.err.starts_with("warning: in.spv: ")) << exit.err;
  EXPECT_TRUE(contains(exit.err, "65000"));
  EXPECT_EQ(read("out.spv"), bytes);
}

TEST_F(Input, PastTheLimitIsRefused) {
  write("huge.spv", "");
  ASSERT_EQ(truncate(path("huge.spv").c_str(), size_limit + 1), 0);
  EXPECT_TRUE(fails_with(hone({"huge.spv", "-o", "out.spv"}), "huge.spv: larger than the limit of 256 MiB"));
  ASSERT_EQ(truncate(path("huge.spv").c_str(), size_limit), 0);
  EXPECT_TRUE(fails_with(hone({"huge.spv", "-o", "out.spv"}), "huge.spv: byte 0: not a SPIR-V binary"));
}

TEST_F(Input, WithoutAnEndIsRefused) {
  const Exit exit = hone({"-o", "out.spv"}, [&] { pipe_in(input, SIZE_MAX); });
  EXPECT_TRUE(fails_with(exit, "<stdin>: larger than the limit of 256 MiB"));
}

#if !HONE_SANITIZED  // the address sanitizer cannot start under a limit on address space
TEST_F(Input, ThatExhaustsMemoryIsAnError) {
  ASSERT_EQ(truncate(path("in.spv").c_str(), size_limit), 0);
  const Exit exit = hone({"in.spv", "-o", "out.spv"}, [] {
    const rlimit limit{size_limit / 2, size_limit / 2};
    setrlimit(RLIMIT_AS, &limit);
  });
  EXPECT_TRUE(fails_with(exit, "out of memory"));
}
#endif

}  // namespace
}  // namespace hone::testing
