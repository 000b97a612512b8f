// What a stage writes to each lane of its outputs.
#pragma once

#include "stages/side.h"

namespace hone::stages {

struct LaneContents {
  /// The bits that every store writes. Where no store runs the output is undefined, and so may have these bits too.
  std::optional<uint64_t> constant{};
  /// Equal for two lanes that hold the same value whenever the next stage can see them.
  std::vector<uint64_t> history{};
};

class OutputContents {
 public:
  explicit OutputContents(const Side& outputs);

  /// For a plain output.
  LaneContents of(const Varying& output, uint32_t lane) const;

 private:
  const Side& outputs_;
  Module& module_;
  /// For each store, the number of its stretch: code that runs as a whole, with nobody looking at outputs meanwhile.
  ValueMap<uint32_t> stretches_;
};

}  // namespace hone::stages
