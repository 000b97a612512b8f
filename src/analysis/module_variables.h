// How the Function, Private and Workgroup variables of a module are used.
#pragma once

#include "ir/function.h"

namespace hone {

class ModuleVariables {
 public:
  explicit ModuleVariables(Module& /*module*/) {}
};

}  // namespace hone
