#include "pipeline/legalization.h"

#include "ir/decorations.h"
#include "passes/descriptors/conversions.h"
#include "passes/features/conversions.h"
#include "passes/interface/conversions.h"
#include "passes/legalize/conversions.h"
#include "passes/legalize/legalize.h"
#include "passes/legalize/tags.h"
#include "pipeline/cleaner.h"

namespace hone {
namespace {

// One round for each level of loops, and one for each reference that is derived from a held one and held again.
constexpr unsigned max_unrolling_rounds = 16;
constexpr unsigned max_tagging_rounds = 8;

template <class Visit>
void for_each_shader_body(Module& module, Visit visit) {
  if (!module.has(Feature::Structured)) return;
  for (Function* function : module.functions()) {
    if (function->has_body()) visit(*function);
  }
}

/// The steps that work on one function.
class Legalizer {
 public:
  Legalizer(Function& function, Steps& steps, ReferenceTypes& types, ReferenceTypes& types_with_buffers,
            UnrollBudget& budget)
      : function_(function), steps_(steps), types_(types), types_with_buffers_(types_with_buffers), budget_(budget) {}

  void run() {
    for (unsigned round = 0; round < max_tagging_rounds && find_held_reference(function_, types_); ++round) {
      if (!resolve(types_, Tags::Scope::AllReferences)) break;
    }
    resolve_choices_between_buffers();
    unroll(nullptr);
    steps_.run("remove-undefined-outputs", function_, [&] { remove_undefined_outputs(function_); });
    if (!function_.module().has(Feature::HasHandles)) return;
    steps_.run("repair-image-accesses", function_, [&] {
      attach_texel_pointers(function_);
      make_offsets_constant(function_);
      spread_non_uniform(function_);
    });
  }

 private:
  /// One round. Returns whether it changed anything.
  bool resolve(ReferenceTypes& types, Tags::Scope scope) {
    Tags tags(function_, types, scope);
    bool has_tags = false;
    steps_.run("tag-references", function_, [&] { has_tags = tags.encode(); });
    if (!has_tags) return false;
    note_fired(function_.module(), Transformation::Legalize);
    settle();
    unroll(&tags);
    steps_.run("branch-on-choices", function_, [&] { branch_on_choices(function_, tags); });
    Cleaner(function_, steps_).promote_and_clean();
    return true;
  }

  void resolve_choices_between_buffers() {
    for (unsigned round = 0; round < max_tagging_rounds && BufferChoices(function_, types_with_buffers_).first();
         ++round) {
      if (!resolve(types_with_buffers_, Tags::Scope::ChoicesBetweenBuffers)) break;
    }
  }

  /// Makes constant what can be. A select, unlike a phi, shows what a choice depends on.
  void settle() {
    Cleaner cleaner(function_, steps_);
    cleaner.promote_and_clean();
    steps_.run("split-phis", function_, [&] { split_phis(function_); });
    cleaner.clean();
    steps_.run("propagate-constants", function_, [&] { propagate_constants(function_); });
    cleaner.clean();
    steps_.run("simplify-branches", function_, [&] { simplify_branches(function_, {Transformation::IfConversion}); });
    cleaner.clean();
  }

  void unroll(const Choices* choices) {
    for (unsigned round = 0; round < max_unrolling_rounds; ++round) {
      const uint64_t epoch = function_.epoch();
      steps_.run("unroll-to-resolve", function_, [&] { unroll_to_resolve(function_, choices, budget_); });
      if (function_.epoch() == epoch) return;
      settle();
    }
  }

  Function& function_;
  Steps& steps_;
  ReferenceTypes& types_;
  ReferenceTypes& types_with_buffers_;
  UnrollBudget& budget_;
};

bool has_variable_offset(const Function& function) {
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (wanted_constant_offset(function.module(), value)) return true;
    }
  }
  return false;
}

}  // namespace

void prepare_legalization(Module& module, Steps& steps, const Request& request) {
  if (!module.has(Feature::Structured)) return;
  // Only now can a varying go: whether two stages match must not depend on how much is folded away.
  steps.run("remove-unused-interface-variables", module, [&] { remove_unused_interface_variables(module, request); });
  steps.run("inline-illegal-calls", module, [&] { inline_illegal_calls(module, true); });
  ReferenceTypes types(module);
  for_each_shader_body(module, [&](Function& function) {
    steps.run("detach-locals", function, [&] {
      if (module.has(Feature::HasHandles)) detach_texel_pointers(function, types);
      if (module.glsl_import) detach_interpolants(function);
    });
  });
}

void legalize(Module& module, Steps& steps, const Request& request) {
  if (!module.has(Feature::Structured)) return;
  steps.run("fix-func-call-param", module, [&] { fix_call_arguments(module, request); });
  {
    ReferenceTypes types(module);
    ReferenceTypes types_with_buffers(module, ReferenceTypes::BufferPointers::AreReferences);
    UnrollBudget budget;
    bool has_offset = false;
    for_each_shader_body(module, [&](Function& function) {
      Legalizer(function, steps, types, types_with_buffers, budget).run();
      has_offset = has_offset || (module.has(Feature::HasHandles) && has_variable_offset(function));
    });
    steps.run("unlist-holders", module, [&] { unlist_holders(module, types); });
    if (has_offset)
      request.result.warnings.emplace_back(
          "a texel offset is not constant, which Vulkan allows only with maintenance8");
  }
  steps.run("legalize-multidim-array", module, [&] { legalize_multidim_array(module, request); });
  steps.run("interpolate-fixup", module, [&] { fix_interpolations(module, request); });
  steps.run("invocation-interlock-placement", module, [&] { place_invocation_interlock(module, request); });
  steps.run("remove-unused-interface-variables", module,
            [&] { remove_unused_interface_variables_but_varyings(module, request); });
}

void require_legal(Module& module) {
  // A library's resources come from its callers, and it is legalized again once it is linked.
  const auto is_linked = [&](const Function* each) {
    return !each->has_body() || is_exported(module, each->declaration());
  };
  if (std::ranges::any_of(module.functions(), is_linked)) return;
  ReferenceTypes types(module);
  for_each_shader_body(module, [&](Function& function) { refuse_illegal_code(function, types); });
  if (module.has(Feature::Structured)) refuse_choices_between_buffers(module);
}

}  // namespace hone
