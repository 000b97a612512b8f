// Sparse memory: only the pages that are touched exist, so an array's length costs nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/address.h"

namespace hone::check {

inline constexpr uint64_t page_size = 64;

/// `Page` has a member `Address start`.
template <class Page>
class PageTable {
 public:
  /// The page that holds `address`. It is made if need be, and never moves.
  Page& operator[](Address address) {
    const Address start = address - address % page_size;
    if (recent_ && recent_->start == start) return *recent_;
    if (2 * pages_.size() >= buckets_.size()) grow();
    Page*& bucket = find(start);
    if (!bucket) {
      bucket = pages_.emplace_back(std::make_unique<Page>()).get();
      bucket->start = start;
    }
    recent_ = bucket;
    return *bucket;
  }

  /// In the order of first touch.
  [[nodiscard]] const std::vector<std::unique_ptr<Page>>& pages() const { return pages_; }

 private:
  Page*& find(Address start) {
    const size_t mask = buckets_.size() - 1;
    size_t index = ((start / page_size) ^ (start >> 29)) * 0x9E3779B97F4A7C15 >> 40;
    while (buckets_[index & mask] && buckets_[index & mask]->start != start) ++index;
    return buckets_[index & mask];
  }

  void grow() {
    buckets_.assign(buckets_.empty() ? 64 : 4 * buckets_.size(), nullptr);
    for (const std::unique_ptr<Page>& page : pages_) find(page->start) = page.get();
  }

  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<Page*> buckets_;
  Page* recent_ = nullptr;
};

}  // namespace hone::check
