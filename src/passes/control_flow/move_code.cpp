#include "passes/passes.h"

namespace hone {

void move_code(Function&) {}

}  // namespace hone
