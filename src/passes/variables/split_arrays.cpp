#include "passes/passes.h"

namespace hone {

void split_array_variables(Module&, ModuleVariables&) {}

}  // namespace hone
