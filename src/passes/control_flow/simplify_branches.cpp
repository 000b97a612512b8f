#include "passes/passes.h"

namespace hone {

void simplify_branches(Function&, Transformations) {}

}  // namespace hone
