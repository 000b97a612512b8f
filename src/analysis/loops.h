#pragma once

#include "analysis/constructs.h"
#include "analysis/dominance.h"

namespace hone {

class Loops {
 public:
  Loops(const Function& /*function*/, const Dominance& /*dominance*/, const Constructs& /*constructs*/) {}

  friend bool operator==(const Loops&, const Loops&) = default;
};

}  // namespace hone
