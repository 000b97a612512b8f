#include "passes/passes.h"

namespace hone {

void shrink_variables(Module&, ModuleVariables&) {}

}  // namespace hone
