// All the memory of a run. Blocks come in powers of two, and each size has a free list.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#define HONE_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HONE_ADDRESS_SANITIZER 1
#endif
#endif

#ifdef HONE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace hone {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { reset(); }

  /// How much of a block may be used that was asked for with `bytes`.
  static constexpr size_t block_size(size_t bytes) { return size_t{1} << size_class(bytes); }

  void* allocate(size_t bytes) {
    const unsigned log2 = size_class(bytes);
    void* block = free_[log2];
    if (!block) return carve(size_t{1} << log2);
    unpoison(block, size_t{1} << log2);
    std::memcpy(static_cast<void*>(&free_[log2]), block, sizeof(void*));
    return block;
  }

  void release(void* block, size_t bytes) {
    const unsigned log2 = size_class(bytes);
    std::memcpy(block, static_cast<const void*>(&free_[log2]), sizeof(void*));
    free_[log2] = block;
    poison(block, size_t{1} << log2);
  }

  /// Makes an object that holds nothing but arena memory, so that `reset` may skip its destructor.
  template <class T, class... Args>
  T* create(Args&&... args) {
    return new (allocate(sizeof(T))) T(std::forward<Args>(args)...);
  }

  template <class T>
  void destroy(T* object) {
    object->~T();
    release(object, sizeof(T));
  }

  /// Takes back every block at once, and keeps the memory for the next run.
  void reset();

 private:
  struct Chunk {
    std::unique_ptr<std::byte[]> memory;
    size_t size;
  };

  static constexpr size_t smallest_block = 16;
  // Under the sanitizer an unusable gap follows each block, so that an overrun shows.
#ifdef HONE_ADDRESS_SANITIZER
  static constexpr size_t gap = 16;
  static void poison(void* block, size_t bytes) { __asan_poison_memory_region(block, bytes); }
  static void unpoison(void* block, size_t bytes) { __asan_unpoison_memory_region(block, bytes); }
#else
  static constexpr size_t gap = 0;
  static void poison(void* /*block*/, size_t /*bytes*/) {}
  static void unpoison(void* /*block*/, size_t /*bytes*/) {}
#endif

  static constexpr unsigned size_class(size_t bytes) {
    return static_cast<unsigned>(std::bit_width((bytes - 1) | (smallest_block - 1)));
  }

  void* carve(size_t bytes) {
    if (bytes + gap > static_cast<size_t>(end_ - next_)) open_chunk(bytes + gap);
    unpoison(next_, bytes);
    return std::exchange(next_, next_ + bytes + gap);
  }

  void open_chunk(size_t bytes);

  std::array<void*, 65> free_{};
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::vector<Chunk> chunks_;
  size_t chunks_in_use_ = 0;
};

}  // namespace hone
