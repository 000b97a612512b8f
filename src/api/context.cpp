// The public API: nothing thrown inside gets past here.
#include "hone/hone.h"
#include "passes/transformation.h"
#include "pipeline/pipeline.h"
#include "pipeline/plan.h"
#include "support/errors.h"

namespace hone {
namespace {

constexpr auto transformation_infos = [] {
  std::array<TransformationInfo, transformation_table.size()> infos;
  for (size_t i = 0; i < infos.size(); ++i) {
    const TransformationRow& row = transformation_table[i];
    infos[i] = {row.name, row.summary, row.in_performance_preset};
  }
  return infos;
}();

}  // namespace

std::string_view version() { return HONE_VERSION; }

std::span<const TransformationInfo> transformations() { return transformation_infos; }

std::span<const ConversionInfo> conversions() {
  static const auto infos = [] {
    std::vector<ConversionInfo> all;
    for (const Conversion& row : conversion_table()) all.push_back({row.name, row.value, row.summary});
    return all;
  }();
  return infos;
}

struct Context::Memory {
  Arena arena;
};

Context::Context() noexcept = default;
Context::~Context() = default;
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;

Result Context::optimize(std::span<const uint32_t> words, const Options& options) {
  Result result;
  try {
    if (!memory_) memory_ = std::make_unique<Memory>();
    try {
      run_pipeline(memory_->arena, words, options, result);
    } catch (const Unsupported& reason) {
      result = {};
      result.words.assign(words.begin(), words.end());
      result.warnings = {std::string(reason.what()) + "; the module is left unchanged"};
    } catch (const InputError& error) {
      result = {.words = {}, .error = error.what(), .warnings = {}};
    } catch (const InternalError& error) {
      result = {.words = {}, .error = std::string("internal error: ") + error.what(), .warnings = {}};
    }
  } catch (const std::bad_alloc&) {
    memory_.reset();
    // Short enough to need no allocation.
    result = {.words = {}, .error = "out of memory", .warnings = {}};
  }
  return result;
}

}  // namespace hone
