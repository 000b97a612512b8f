// One timed call of hone. Only plain data crosses this boundary, so that two builds whose C++ APIs differ can still be
// loaded into one process and compared.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hone::bench {

struct SubjectJob {
  const uint32_t* words;
  size_t word_count;
  const char* const* only;  // the transformations to permit, and flags; with none, -O
  size_t only_count;
  const char* step;  // the step to time; if empty, the whole call
};

/// Its pointers last until the next call.
struct SubjectOutcome {
  const uint32_t* words;
  size_t word_count;
  const char* error;    // empty after success
  const char* warning;  // the first one, or empty
  int64_t nanoseconds;
};

using RunSubject = void(const SubjectJob* job, SubjectOutcome* outcome);

/// Its number changes with anything above.
extern "C" [[gnu::visibility("default")]] RunSubject hone_bench_run_1;
inline constexpr const char* subject_entry_point = "hone_bench_run_1";

}  // namespace hone::bench
