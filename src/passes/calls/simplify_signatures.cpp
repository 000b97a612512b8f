#include "passes/passes.h"

namespace hone {

void simplify_signatures(Module&) {}

}  // namespace hone
