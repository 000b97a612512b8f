// From IR to words.
#pragma once

#include <vector>

#include "ir/module.h"

namespace hone {

struct WriteOptions {
  bool compact_ids = false;  // otherwise what was read keeps its id, unless that would pass `max_id_bound`
  Word max_id_bound = universal_id_bound;
};

/// Uses the module up: it gains the blocks and ids that SPIR-V needs, and is no longer valid IR.
std::vector<Word> write_module(Module& module, const WriteOptions& options);

}  // namespace hone
