#include "support/arena.h"

#include <algorithm>

namespace hone {

void Arena::reset() {
  for (size_t i = 0; i < chunks_in_use_; ++i) unpoison(chunks_[i].memory.get(), chunks_[i].size);
  free_.fill(nullptr);
  next_ = end_ = nullptr;
  chunks_in_use_ = 0;
}

void Arena::open_chunk(size_t bytes) {
  // Pages that are never touched cost nothing, so chunks can be generous.
  constexpr size_t usual_size = size_t{1} << 20;
  if (chunks_in_use_ == chunks_.size()) chunks_.push_back({nullptr, 0});
  Chunk& chunk = chunks_[chunks_in_use_];
  if (chunk.size < bytes) {
    const size_t size = std::max(usual_size, bytes + bytes / 2);
    chunk = {std::make_unique_for_overwrite<std::byte[]>(size), size};
  }
  ++chunks_in_use_;
  next_ = chunk.memory.get();
  end_ = next_ + chunk.size;
  poison(next_, chunk.size);
}

}  // namespace hone
