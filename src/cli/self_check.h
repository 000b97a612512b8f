// --check: compares hone's result with its input, and finds the transformation behind a difference.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "check/check.h"
#include "hone/hone.h"

namespace hone::cli {

struct Optimizer {
  std::span<const TransformationInfo> transformations;
  std::function<Result(std::span<const uint32_t>, const Options&)> optimize;
};

/// `output` is what `optimizer` made of `input` under `options`. The message of a difference starts with the first
/// transformation that causes one when it is permitted together with those before it. `constant_data` is what
/// `output` expects in `options.constant_buffer`.
check::Report self_check(std::span<const uint32_t> input, std::span<const uint32_t> output, const Options& options,
                         const Optimizer& optimizer, const std::vector<uint8_t>& constant_data = {});

}  // namespace hone::cli
