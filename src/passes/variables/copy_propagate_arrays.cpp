#include "passes/passes.h"

namespace hone {

void copy_propagate_arrays(Function&) {}

}  // namespace hone
