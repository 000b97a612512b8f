// --check: compares hone's result with its input, and finds the flag behind a difference.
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

/// `output` is what `optimizer` made of `input` under `options`, which name what they permit in place of a preset.
/// The message of a difference starts with the first transformation, or else conversion, that causes one together with
/// those before it. A difference that a conversion makes on purpose gives no verdict.
check::Report self_check(std::span<const uint32_t> input, const Result& output, const Options& options,
                         const Optimizer& optimizer);

}  // namespace hone::cli
