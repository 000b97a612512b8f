#include "passes/passes.h"

namespace hone {

void propagate_constants(Function&) {}

}  // namespace hone
