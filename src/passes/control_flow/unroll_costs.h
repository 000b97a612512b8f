// Whether a loop is worth unrolling when nobody asked for that.
#pragma once

#include "analysis/loops.h"
#include "ir/value_map.h"

namespace hone {

/// Whether the count of trips is one that unrolling considers, whatever the loop's size.
bool has_few_enough_trips(const Loop& loop, bool is_hinted);

/// Sizes are about the instructions that would be written once blocks are merged, without debug instructions. Only
/// loops with few enough trips may be asked about.
class UnrollCosts {
 public:
  UnrollCosts(Function& function, const Loops& loops, const ValueSet* chosen);

  uint64_t size(const Loop& loop) const { return size_before_[loop.end] - size_before_[loop.header->index]; }
  bool pays(const Loop& loop);
  bool shrinks(const Loop& loop);

 private:
  struct Estimate {
    uint64_t size = 0;
    bool frees_array = false;
  };

  bool is_considered(const Loop& loop) const;
  void measure(const Loop& outermost);
  uint32_t size_of(Value value, const Block* block) const;
  uint32_t folding_level(Value value) const;
  bool folds_in(const Loop& loop, Value value) const { return folding_level(value) > loop.header->index; }
  Estimate estimate(const Loop& loop);
  bool frees_array(const Loop& loop, Value chain);
  void find_freed_arrays();

  Function& function_;
  Module& module_;
  const Loops& loops_;
  const ValueSet* chosen_;        // the labels of loops that count as hinted, if any
  Vector<uint32_t> size_before_;  // by block; sums only what `measure` has seen
  /// For a value that unrolling makes constant, one more than the header's index of the outermost loop that it takes.
  ValueMap<uint32_t> levels_;
  ValueMap<uint32_t> is_freed_;  // for each local, whether unrolling can make all its indices constant
  bool knows_freed_arrays_ = false;
};

}  // namespace hone
