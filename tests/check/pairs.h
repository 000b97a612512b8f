// Makes pairs of modules from one text, in which {{a|b}} reads `a` in the original and `b` in the optimized module.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "check/check.h"

namespace hone::check::testing {

using Binary = std::vector<uint32_t>;

/// These throw unless the module is valid. `stage` is a file extension, such as "frag".
Binary compile_glsl(const std::string& stage, const std::string& source, const std::string& environment = "vulkan1.2");
Binary assemble(const std::string& text);

struct Pair {
  Binary original;
  Binary optimized;
  Options options{.steps_per_run = 1'000'000, .total_steps = 4'000'000};
};

Pair glsl(const std::string& stage, const std::string& source);
Pair assembly(const std::string& text);

/// Four invocations, each with its index `i`. There are buffers of uints `u` and floats `f` to read, and `out_u` and
/// `out_f` to write.
Pair compute(const std::string& body, const std::string& declarations = "");
/// It has an input vec2 `uv`, a sampler2D `image` and an output vec4 `color`.
Pair fragment(const std::string& body, const std::string& declarations = "");
/// An exported function of %a and %b that returns %r, all of `type`: bool, u32, u64, f16, f32 or f64. Beside those
/// types there are the constants %u0, %u1, %u32_max, %f0, %f1, %f3 and %true, and the instruction set %std.
Pair shader_function(const std::string& type, const std::string& body, const std::string& annotations = "",
                     const std::string& declarations = "");
/// The same in OpenCL's flavour, which is strict about floats.
Pair kernel_function(const std::string& type, const std::string& body, const std::string& annotations = "",
                     const std::string& declarations = "");

/// Each holds if the verdict is the one named and its message contains `part`.
::testing::AssertionResult agree(const Pair& pair, const std::string& part = "");
::testing::AssertionResult differ(const Pair& pair, const std::string& part = "");
::testing::AssertionResult have_no_verdict(const Pair& pair, const std::string& part);

}  // namespace hone::check::testing
