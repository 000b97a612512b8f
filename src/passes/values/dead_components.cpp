#include "passes/passes.h"

namespace hone {

void remove_dead_components(Function&, Transformations) {}

}  // namespace hone
