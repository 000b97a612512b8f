// How a loop counts its trips.
#pragma once

#include <optional>

#include "generator/program.h"

namespace hone::generator {

/// Which count the loop compares with its limit, and where.
enum class Tested : uint8_t { AtTop, NewAtBottom, OldAtBottom };

struct CounterPlan {
  Value initial{};
  Op advance = Op::IAdd;
  Value step{};

  Tested tested = Tested::AtTop;
  Op comparison = Op::SLessThan;
  Value limit{};
  bool limit_first = false;
  bool stops_if_true = false;

  Range range{};                   ///< Of a float counter.
  std::optional<unsigned> most{};  ///< In the body, an integer counter is from 0 to this.
  unsigned depth = 1;              ///< A long loop takes as much time as two nested ones.
};

/// Writes what the plan needs in the block before the loop.
CounterPlan draw_counter(Body& body, bool tests_at_bottom);
/// Compares the counter with a constant that it may well reach.
Value test_some_count(Body& body, const CounterPlan& plan, const Value& count);

}  // namespace hone::generator
