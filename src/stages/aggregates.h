// Takes blocks, structs, arrays and matrices apart on both sides, so that each part can have a fate of its own.
#pragma once

#include <functional>

#include "stages/side.h"

namespace hone::stages {

/// Splits the outputs that `is_wanted` picks, and their inputs, as far down as no run-time index chooses among the
/// parts. Each part keeps its location. Returns whether it split any.
bool split_aggregates(Module& producer, Module& consumer, const std::function<bool(const Varying&)>& is_wanted,
                      Result& produced, Result& consumed);

}  // namespace hone::stages
