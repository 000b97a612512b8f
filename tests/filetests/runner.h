// Runs one case of a test file.
#pragma once

#include <functional>

#include "filetests/module_builder.h"
#include "filetests/test_file.h"

namespace hone::filetests {

using Optimizer = std::function<Result(const Words&, const Options&)>;

Result optimize_with_hone(const Words& words, const Options& options);

/// Why the case fails, or nothing if it passes. Throws `SyntaxError`.
///
/// The output must be valid, print as expected, and compute the same as the input. Whatever the case runs, -O on its
/// input must be valid and compute the same too.
std::string find_failure(const TestCase& test, const Optimizer& optimize = optimize_with_hone);

}  // namespace hone::filetests
