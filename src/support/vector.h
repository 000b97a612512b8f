// A growing array of plain values in an arena: as cheap to make and drop as a local variable.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

#include "support/arena.h"
#include "support/errors.h"
#include "support/inlining.h"

namespace hone {

template <class T>
class Vector {
  static_assert(std::is_trivially_copyable_v<T>);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may well be pointers.
  static constexpr size_t element_size = sizeof(T);

 public:
  explicit Vector(Arena& arena) : arena_(&arena) {}
  Vector(Arena& arena, size_t size, T value = T{}) : arena_(&arena) { resize(size, value); }
  Vector(Vector&& other) noexcept : arena_(other.arena_) { swap(other); }
  Vector& operator=(Vector&& other) noexcept {
    swap(other);
    return *this;
  }
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;
  ~Vector() { release(); }

  uint32_t size() const { return size_; }
  uint32_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }

  T& operator[](size_t index) { return data_[checked(index)]; }
  const T& operator[](size_t index) const { return data_[checked(index)]; }
  T& front() { return (*this)[0]; }
  const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }
  const T& back() const { return (*this)[size_ - 1]; }

  void push_back(T value) {
    if (size_ == capacity_) [[unlikely]]
      grow(size_t{size_} + 1);
    data_[size_++] = value;
  }

  /// For a condition that no branch predictor would learn.
  void push_back_if(bool condition, T value) {
    push_back(value);
    size_ -= condition ? 0 : 1;
  }

  T pop_back() {
    const T last = back();
    --size_;
    return last;
  }

  /// Adds `count` elements for the caller to fill in, and returns the first.
  T* extend(size_t count) {
    reserve(size_ + count);
    size_ += static_cast<uint32_t>(count);
    return end() - count;
  }

  void append(std::span<const T> values) { std::copy(values.begin(), values.end(), extend(values.size())); }

  void assign(std::span<const T> values) {
    clear();
    append(values);
  }

  void resize(size_t size, T value = T{}) {
    reserve(size);
    if (size > size_) std::fill(data_ + size_, data_ + size, value);
    size_ = static_cast<uint32_t>(size);
  }

  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }

  void truncate(size_t size) { size_ = static_cast<uint32_t>(std::min<size_t>(size, size_)); }
  void clear() { size_ = 0; }

  /// Calls `doomed` once for each element, in order.
  template <class Predicate>
  void erase_if(Predicate doomed) {
    uint32_t kept = 0;
    for (const T& value : *this) {
      if (!doomed(value)) data_[kept++] = value;
    }
    size_ = kept;
  }

  void swap(Vector& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(arena_, other.arena_);
  }

  friend bool operator==(const Vector& a, const Vector& b) { return std::ranges::equal(a, b); }

 private:
  size_t checked(size_t index) const {
    expect(index < size_, "an index is out of range");
    return index;
  }

  void release() {
    if (data_) arena_->release(static_cast<void*>(data_), capacity_ * element_size);
  }

  HONE_NEVER_INLINE void grow(size_t capacity) {
    if (capacity > UINT32_MAX / 2) throw std::bad_alloc();
    const size_t bytes = Arena::block_size(capacity * element_size);
    T* const larger = static_cast<T*>(arena_->allocate(bytes));
    if (data_) std::copy(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = static_cast<uint32_t>(bytes / element_size);
  }

  T* data_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
  Arena* arena_;
};

/// For `for (x : reversed(range))`.
template <class Range>
auto reversed(const Range& range) {
  using Iterator = std::reverse_iterator<decltype(range.begin())>;
  struct Reversed {
    Iterator first, last;
    Iterator begin() const { return first; }
    Iterator end() const { return last; }
  };
  return Reversed{Iterator(range.end()), Iterator(range.begin())};
}

}  // namespace hone
