#include "passes/passes.h"

namespace hone {

void split_phis(Function&) {}

}  // namespace hone
