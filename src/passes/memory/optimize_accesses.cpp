#include "passes/passes.h"

namespace hone {

void optimize_accesses(Function&, Transformations) {}

}  // namespace hone
