#include "passes/passes.h"

namespace hone {

void remove_write_only_variables(Module&, ModuleVariables&) {}

}  // namespace hone
