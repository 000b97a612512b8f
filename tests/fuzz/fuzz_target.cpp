// The entry points that libFuzzer calls. scripts/fuzz builds and runs this.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "fuzz/examine.h"
#include "fuzz/mutator.h"

namespace {

// An allocation of exactly this size lets the address sanitizer see a read past the end.
std::vector<uint32_t> words_of(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), data, std::span(words).size_bytes());
  return words;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose the names.
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// libFuzzer finds this one by a weak reference.
[[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                                              unsigned seed) {
  // One mutation in eight is libFuzzer's own, which breaks the framing and tries the constants that hone compares with.
  const auto mutant = seed % 8 == 0 ? std::nullopt : hone::fuzz::mutate(words_of(data, size), seed);
  if (!mutant || std::span(*mutant).size_bytes() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::memcpy(data, mutant->data(), std::span(*mutant).size_bytes());
  return std::span(*mutant).size_bytes();
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::vector<uint32_t> words = words_of(data, size);
  static const bool shows_flags = std::getenv("HONE_FUZZ_SHOW_FLAGS") != nullptr;
  if (shows_flags)
    std::fprintf(stderr, "flags: %s\n", hone::generator::flags_of(hone::fuzz::options_for(words)).c_str());

  // A context of its own makes each finding reproducible from its file.
  auto finding = hone::fuzz::examine(words, hone::generator::hone_optimizer());
  // These take as long again, so each sees one input in eight.
  if (!finding && words.size() % 8 == 0) finding = hone::fuzz::examine_variant(words);
  if (!finding && (words.size() % 16 == 1 || words.size() % 16 == 2)) finding = hone::fuzz::examine_pipeline(words);
  if (finding) {
    std::fprintf(stderr, "finding: %s\n", finding->c_str());
    std::abort();
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
