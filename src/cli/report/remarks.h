// Looks at the loops and arrays that are left in an optimized module, and says why each is still there.
#pragma once

#include "cli/report/record.h"
#include "ir/function.h"
#include "ir/names.h"
#include "passes/transformation.h"

namespace hone::cli {

struct Explanation {
  std::string_view reason;
  std::string message;
};

/// With the line and the function of the instruction `at`.
Remark remark_at(const Module& module, Value at, std::string_view kind, Explanation why);

/// Whether freezing the specialization constants would make a constant of `value`, as far as a short search tells.
bool follows_from_spec_constants(const Module& module, Value value);

void add_loop_remarks(Module& module, Transformations permitted, std::vector<Remark>& remarks);
void add_array_remarks(Module& module, Transformations permitted, std::vector<Remark>& remarks);

}  // namespace hone::cli
