#include "api/scarce_memory.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

thread_local size_t allocations_left = SIZE_MAX;

void* allocate(size_t size) {
  if (allocations_left == 0) return nullptr;
  allocations_left -= 1;
  return std::malloc(std::max<size_t>(size, 1));
}

}  // namespace

hone::testing::ScarceMemory::ScarceMemory(size_t allocations) { allocations_left = allocations; }
hone::testing::ScarceMemory::~ScarceMemory() { allocations_left = SIZE_MAX; }

void* operator new(size_t size) {
  if (void* memory = allocate(size)) return memory;
  throw std::bad_alloc();
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return allocate(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
