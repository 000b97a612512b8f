// The optimizer under test, which a test of the tests can replace with a wrong one, and the options to try it with.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "generator/random.h"
#include "hone/hone.h"

namespace hone::generator {

using Optimizer = std::function<Result(std::span<const uint32_t>, const Options&)>;

/// hone itself, with one context for all calls.
Optimizer hone_optimizer();

/// No preset, and some of the transformations.
Options random_list(Random& random);
/// As on hone's command line.
std::string flags_of(const Options& options);

}  // namespace hone::generator
