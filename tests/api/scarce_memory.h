// Makes operator new fail on demand, in the program that links this.
#pragma once

#include <cstddef>

namespace hone::testing {

/// While one lives, this thread may allocate only so many more times.
class ScarceMemory {
 public:
  explicit ScarceMemory(size_t allocations);
  ~ScarceMemory();
  ScarceMemory(const ScarceMemory&) = delete;
  ScarceMemory& operator=(const ScarceMemory&) = delete;
};

}  // namespace hone::testing
