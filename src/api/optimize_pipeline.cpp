// The public API for pipelines: nothing thrown inside gets past here.
#include "hone/pipeline.h"
#include "stages/chain.h"
#include "support/errors.h"

namespace hone {
namespace {

PipelineResult left_unchanged(std::span<const std::span<const uint32_t>> modules, size_t cause, const char* reason) {
  PipelineResult result;
  for (const auto words : modules) result.stages.emplace_back().words.assign(words.begin(), words.end());
  result.stages[cause].warnings = {std::string(reason) + "; all stages are left unchanged"};
  return result;
}

}  // namespace

PipelineResult optimize_pipeline(std::span<const std::span<const uint32_t>> modules, const PipelineOptions& options) {
  PipelineResult result;
  const auto failure = [&](std::string error) {
    return PipelineResult{.error = std::move(error), .faulty_module = result.faulty_module};
  };
  try {
    try {
      stages::optimize_chain(modules, options, result);
      return result;
    } catch (const Unsupported& reason) {
      return left_unchanged(modules, result.faulty_module.value_or(0), reason.what());
    } catch (const InputError& error) {
      return failure(error.what());
    } catch (const InternalError& error) {
      return failure(std::string("internal error: ") + error.what());
    }
  } catch (const std::bad_alloc&) {
    // Short enough to need no allocation.
    return failure("out of memory");
  }
}

}  // namespace hone
