#pragma once

#include "analysis/constructs.h"
#include "analysis/dominance.h"

namespace hone {

class Liveness {
 public:
  Liveness(const Function& /*function*/, const Dominance& /*dominance*/, const Constructs& /*constructs*/) {}

  friend bool operator==(const Liveness&, const Liveness&) = default;
};

}  // namespace hone
