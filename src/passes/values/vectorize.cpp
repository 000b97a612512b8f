#include "passes/passes.h"

namespace hone {

void vectorize(Function&) {}

}  // namespace hone
