// The words in which reports name things.
#pragma once

#include <string>

#include "check/address.h"
#include "check/load/module.h"
#include "check/run/outcome.h"

namespace hone::check {

/// As in `Fragment entry point "main"` or `function "f"`.
std::string describe_entry(const Entry& entry);
/// As in "component 2 of the output at location 0 of invocation 5".
std::string describe_place(const Place& place, const Regions& regions);
std::string describe_value(Cell cell, Scalar scalar);
/// The same, but knows the values that stand for a kind of effect.
std::string describe_observation(const Place& place, Cell cell, Scalar scalar);
/// As in "OpSDiv %7 divides by zero".
std::string describe_loss(const Loss& loss, const Module& module);

}  // namespace hone::check
