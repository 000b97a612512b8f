// Counts events by name.
#pragma once

#include <string_view>

#include "support/vector.h"

namespace hone {

class Tally {
 public:
  struct Row {
    std::string_view name;
    uint64_t count;
  };

  explicit Tally(Arena& arena) : rows_(arena) {}

  /// The name must outlive the tally. A run meets few enough names for a list.
  void add(std::string_view name) {
    Row* const row = std::ranges::find(rows_, name, &Row::name);
    if (row == rows_.end()) return rows_.push_back({name, 1});
    ++row->count;
  }

  /// In the order of their first events.
  std::span<const Row> rows() const { return rows_; }

 private:
  Vector<Row> rows_;
};

}  // namespace hone
