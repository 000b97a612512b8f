// From words to words: which passes run, and in what order.
#pragma once

#include "hone/hone.h"
#include "support/arena.h"

namespace hone {

/// Fills in the words and the warnings. Throws one of the errors of support/errors.h, or `std::bad_alloc`.
void run_pipeline(Arena& arena, std::span<const uint32_t> words, const Options& options, Result& result);

}  // namespace hone
