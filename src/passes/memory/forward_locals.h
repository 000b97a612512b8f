#pragma once

#include "passes/passes.h"

namespace hone {

void forward_locals(Function& function, Transformations permitted);

}  // namespace hone
