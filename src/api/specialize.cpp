// Prepared modules: nothing thrown inside gets past here.
#include "hone/specialize.h"

#include "pipeline/pipeline.h"
#include "specialize/variant.h"

namespace hone {
namespace {

/// Short enough to need no allocation.
Result short_of_memory() { return {.words = {}, .error = "out of memory", .warnings = {}}; }

/// Puts an error in the place of `result` if the work fails.
template <class Work>
void attempt(Result& result, Work work) {
  const auto fail = [&](const char* prefix, const std::exception& cause) {
    result = {.words = {}, .error = std::string(prefix) + cause.what(), .warnings = {}};
  };
  try {
    work();
  } catch (const Unsupported& cause) {
    fail("the module cannot be prepared: ", cause);
  } catch (const InputError& cause) {
    fail("", cause);
  } catch (const InternalError& cause) {
    fail("internal error: ", cause);
  }
}

}  // namespace

struct PreparedModule::Contents {
  Result preparation;
  stencil::Stencil stencil;
};

PreparedModule::PreparedModule(std::span<const uint32_t> words, const Options& options) {
  try {
    auto contents = std::make_shared<Contents>();
    Result& result = contents->preparation;
    // A stencil relies on the writer's order of blocks, and this conversion does nothing but have the writer run.
    Options rewriting = options;
    rewriting.conversions.emplace_back("flatten-decorations");
    attempt(result, [&] {
      Arena arena;
      run_pipeline(arena, words, rewriting, result);
      arena.reset();
      const Preserve preserve{options.preserve_bindings, options.preserve_interface, options.preserve_spec_constants};
      contents->stencil = stencil::cut_stencil(arena, result.words, preserve, options.max_id_bound);
    });
    contents_ = std::move(contents);
  } catch (const std::bad_alloc&) {
    contents_.reset();
  }
}

const Result& PreparedModule::preparation() const {
  static const Result failure = short_of_memory();
  return contents_ ? contents_->preparation : failure;
}

std::span<const SpecializationConstant> PreparedModule::constants() const {
  if (!contents_) return {};
  return contents_->stencil.constants;
}

Result PreparedModule::specialize(const SpecializationInfo& values, Unset unset) const {
  try {
    Result result;
    result.error = preparation().error;
    if (!result.ok()) return result;
    attempt(result, [&] {
      stencil::Variant variant(contents_->stencil);
      set_values(variant, values, unset);
      evaluate(variant);
      mark_live(variant);
      result.words = write_variant(variant);
    });
    return result;
  } catch (const std::bad_alloc&) {
    return short_of_memory();
  }
}

}  // namespace hone
