#include "passes/passes.h"

namespace hone {

void share_large_constants(Module&, ModuleVariables&) {}

}  // namespace hone
