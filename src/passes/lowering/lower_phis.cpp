#include "passes/passes.h"

namespace hone {

void lower_phis(Function&) {}

}  // namespace hone
