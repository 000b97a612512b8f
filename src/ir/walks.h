// Visiting all code, where the blocks do not matter.
#pragma once

#include "ir/function.h"

namespace hone {

/// The instruction at hand may be erased, and what is put beside it is not visited.
template <class Visit>
void for_each_instruction(const Function& function, Visit visit) {
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) visit(value);
  }
}

template <class Visit>
void for_each_instruction(Module& module, Visit visit) {
  for (Function* function : module.functions()) {
    for_each_instruction(*function, [&](Value value) { visit(*function, value); });
  }
}

}  // namespace hone
