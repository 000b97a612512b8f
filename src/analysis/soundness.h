// The two rules of SPIR-V that every pass leans on. The reader checks them, and checked builds do after each pass.
#pragma once

#include <optional>

#include "analysis/constructs.h"
#include "analysis/dominance.h"

namespace hone {

struct StructureFault {
  const Block* block;
  const char* cause;  // completes "the block ..."
};

/// Where a function of a shader breaks the rules of structured control flow, if it does.
std::optional<StructureFault> find_structure_fault(const Function& function, const Constructs& constructs);

struct DominanceFault {
  Value user;
  Value operand;
};

/// A use that a definition in another block does not dominate, if there is one.
std::optional<DominanceFault> find_dominance_fault(const Function& function, const Dominance& dominance);

}  // namespace hone
