#include "passes/passes.h"

namespace hone {

void reduce_load_sizes(Function&) {}

}  // namespace hone
