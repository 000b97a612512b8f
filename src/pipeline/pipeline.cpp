#include "pipeline/pipeline.h"

#include "analysis/cache.h"
#include "analysis/module_variables.h"
#include "binary/reader.h"
#include "binary/writer.h"
#include "passes/calls/inliner.h"
#include "passes/control_flow/unroll.h"
#include "passes/debug/debug_values.h"
#include "passes/features/conversions.h"
#include "passes/globals/merge_globals.h"
#include "passes/legalize/legalize.h"
#include "passes/passes.h"
#include "passes/variables/constant_buffer.h"
#include "passes/variables/private_to_local.h"
#include "pipeline/cleaner.h"
#include "pipeline/legalization.h"
#include "pipeline/plan.h"

namespace hone {
namespace {

using enum Transformation;

// Each round of refinement follows an unrolled loop, a promoted local, or the loss of much code.
constexpr unsigned max_refinements = 4;

/// Tells which functions have changed, or are new, since it was made.
class Epochs {
 public:
  explicit Epochs(Module& module) : by_number_(module.arena()) {
    for (const Function* function : module.functions()) {
      while (by_number_.size() < function->number()) by_number_.push_back(0);
      by_number_.push_back(function->epoch());
    }
  }

  bool has_changed(const Function& function) const {
    return function.number() >= by_number_.size() || by_number_[function.number()] != function.epoch();
  }

 private:
  Vector<uint64_t> by_number_;
};

class Pipeline {
 public:
  Pipeline(Module& module, const Options& options, const Plan& plan, Steps& steps, Result& result)
      : module_(module), options_(options), plan_(plan), permitted_(plan.permitted), steps_(steps), result_(result) {}

  void run() {
    convert(Stage::First);  // while there are names to go by
    if (permits(StripDebug)) steps_.run("strip-debug", module_, [&] { strip_debug(module_); });
    if (permits(Legalize)) prepare_legalization(module_, steps_, request({}));
    optimize_functions();
    for_each_body([&](Function& function) { refine(function); });
    if (permitted_.has_any({InlineSmaller, PropagateArguments, MergeFunctions})) shrink_calls();
    if (permits(Legalize)) and_refine_what_changes([&] { legalize(module_, steps_, request({})); });
    convert(Stage::Middle);
    and_refine_what_changes([&] { optimize_across_functions(); });
    for_each_body([&](Function& function) { finish(function); });
    repair_all_indices();
    convert(Stage::Late);
    remove_globals();
    if (permits(Legalize)) require_legal(module_);
    convert(Stage::Last);
    if (unroll_budget_.refused_hint)
      result_.warnings.emplace_back("some loops were not unrolled, since the module would have grown too large");
    // A checked build compacts every module, so that all tests exercise it.
    if (checked_build || is_mostly_holes()) steps_.run("compact-pool", module_, [&] { module_.compact(); });
  }

 private:
  bool permits(Transformation transformation) const { return permitted_.has(transformation); }

  template <class Visit>
  void for_each_body(Visit visit) {
    for (Function* function : module_.functions()) {
      if (function->has_body()) visit(*function);
    }
  }

  bool is_mostly_holes() const {
    constexpr uint32_t small_pool = 1U << 20;
    return module_.size() > small_pool && module_.live_count() < module_.size() / 8;
  }

  void remove_unreached_functions(const CallGraph& graph) {
    if (!permitted_.has_any({DeadFunctions, DeadCode})) return;
    steps_.run("dead-functions", module_, [&] { remove_dead_functions(module_, graph); });
  }

  void optimize_functions() {
    steps_.run_if({MergeFunctions}, "merge-functions", merge_functions, module_);
    const CallGraph graph(module_);
    remove_unreached_functions(graph);
    Inliner inliner(module_, graph, permitted_);
    if (permits(InlineSmaller)) {
      for (const Function* function : find_illegal_callees(module_)) inliner.require(*function);
    }
    if (permits(WrapKills) && !permitted_.has_any({Inline, InlineSmaller, InlineOpaque}))
      steps_.run("wrap-kills", module_, [&] { inliner.wrap_kills_in_continues(graph); });
    std::optional<PrivateLocalizer> privates;
    if (permits(PrivateToLocal)) privates.emplace(module_);
    if (privates && !privates->has_candidates()) privates.reset();
    for (Function* function : graph.callees_first()) {
      if (inliner.will_move(*function) || !function->has_body()) continue;
      do {
        optimize(*function, graph[*function], inliner, privates);
      } while ((function = inliner.take_stranded()));
    }
    if (inliner.reached_limit() && !std::exchange(has_reached_limit_, true)) {
      result_.warnings.emplace_back(
          "some calls were not inlined, since the module would have grown too large or too deeply nested");
    }
    if (permitted_.has_any({Inline, InlineSmaller, DeadBranches, DeadCode}))
      remove_unreached_functions(CallGraph(module_));
  }

  /// What a call costs, and what it passes, shows only once both its ends are optimized.
  void shrink_calls() {
    for (unsigned round = 0; round < max_refinements && module_.functions().size() > 1; ++round) {
      const Epochs epochs(module_);
      and_clean_what_changes([&] {
        steps_.run_if({PropagateArguments}, "propagate-arguments", propagate_arguments, module_);
        steps_.run_if({SimplifySignatures}, "simplify-signatures", simplify_signatures, module_);
      });
      optimize_functions();
      bool has_changed = false;
      for_each_body([&](Function& function) {
        if (!epochs.has_changed(function)) return;
        has_changed = true;
        refine(function);
      });
      if (!has_changed) return;
    }
  }

  void optimize(Function& function, const CallGraph::Node& role, Inliner& inliner,
                std::optional<PrivateLocalizer>& privates) {
    if (permitted_.has_any({Inline, InlineSmaller, InlineOpaque}) && function.may_call())
      steps_.run("inline", function, [&] { inliner.inline_calls(function); });
    steps_.run_if({MergeReturn}, "merge-returns", merge_returns, function);
    if (privates && role.is_entry_point && role.call_sites == 0 && !role.is_open) {
      steps_.run("private-to-local", function, [&] { privates->localize(function); });
    }
    Cleaner(function, steps_).promote_and_clean();
    if (role.call_sites != 0) steps_.run_if({PureCalls}, "find-call-effect", find_call_effect, function);
    if (permits(InlineSmaller)) steps_.run("weigh-calls", function, [&] { inliner.weigh(function); });
  }

  /// The passes that pay only once all is inlined.
  void refine(Function& function) {
    for (unsigned round = 1; round <= max_refinements; ++round) {
      Cleaner cleaner(function, steps_);
      steps_.run_if({CopyPropagateArrays}, "copy-propagate-arrays", copy_propagate_arrays, function);
      steps_.run_if({ReduceLoadSize}, "reduce-load-sizes", reduce_load_sizes, function);
      steps_.run_if({ForwardLoads, DeadStores}, "optimize-accesses", optimize_accesses, function, permitted_);
      if (!permits(Simplify)) steps_.run_if({PropagateConstants}, "fold-known-values", fold_known_values, function);
      steps_.run_if({PropagateConstants}, "propagate-constants", propagate_constants, function);
      steps_.run_if({PropagateConditions}, "propagate-conditions", propagate_conditions, function);
      // What follows can wait for the last round.
      if (unroll(function) && round < max_refinements) continue;
      steps_.run_if({SplitPhis}, "split-phis", split_phis, function);
      steps_.run_if({DeadInserts, DeadVectorComponents}, "dead-components", remove_dead_components, function,
                    permitted_);
      if (!simplify_branches_and_clean(function, cleaner)) break;
    }
  }

  /// An if that goes can leave the one around it simple. Returns what `Cleaner::clean` does.
  bool simplify_branches_and_clean(Function& function, Cleaner& cleaner) {
    bool has_progress = false;
    for (unsigned round = 0; round < max_refinements; ++round) {
      const uint64_t flow_epoch = function.flow_epoch();
      steps_.run_if({ThreadBranches, MergeIfs, IfConversion, ConditionalDiscard}, "simplify-branches",
                    simplify_branches, function, permitted_);
      has_progress |= cleaner.clean();
      if (has_progress || function.flow_epoch() == flow_epoch) break;
    }
    return has_progress;
  }

  /// Returns whether it unrolled a loop.
  bool unroll(Function& function) {
    const uint64_t epoch = function.epoch();
    steps_.run_if({UnrollHinted, UnrollSmaller, UnrollAll}, "unroll", unroll_loops, function, permitted_,
                  unroll_budget_);
    if (function.epoch() == epoch) return false;
    Cleaner(function, steps_).promote_and_clean();
    return true;
  }

  template <class Passes>
  void and_clean_what_changes(Passes passes) {
    const Epochs epochs(module_);
    passes();
    for_each_body([&](Function& function) {
      if (epochs.has_changed(function)) Cleaner(function, steps_).promote_and_clean();
    });
  }

  template <class Passes>
  void and_refine_what_changes(Passes passes) {
    const Epochs epochs(module_);
    passes();
    for_each_body([&](Function& function) {
      if (!epochs.has_changed(function)) return;
      Cleaner(function, steps_).promote_and_clean();
      refine(function);
    });
  }

  Preserve preserve() const {
    return {options_.preserve_bindings, options_.preserve_interface, options_.preserve_spec_constants};
  }

  Request request(std::string_view value) const { return {value, preserve(), result_}; }

  void convert(Stage stage) {
    for (const PlannedConversion& planned : plan_.conversions) {
      const Conversion& conversion = *planned.conversion;
      if (conversion.stage != stage) continue;
      const auto run = [&] {
        steps_.run(conversion.name, module_, [&] { conversion.run(module_, request(planned.value)); });
      };
      stage == Stage::Middle ? and_refine_what_changes(run) : run();
    }
  }

  void optimize_across_functions() {
    steps_.run_if({SimplifySignatures}, "simplify-signatures", simplify_signatures, module_);
    optimize_variables();
  }

  void optimize_variables() {
    ModuleVariables variables(module_, options_.preserve_interface);
    const auto drop_and_share = [&] {
      steps_.run_if({WriteOnlyVariables, DeadCode}, "write-only-variables", remove_write_only_variables, module_,
                    variables, permitted_);
      steps_.run_if({LargeConstants}, "large-constants", share_large_constants, module_, variables);
    };
    drop_and_share();
    const uint64_t state = variables.module_state();
    steps_.run_if({SplitArrays}, "split-arrays", split_array_variables, module_, variables);
    steps_.run_if({ShrinkVariables}, "shrink-variables", shrink_variables, module_, variables);
    // A piece can be unread or constant where the whole was not.
    if (variables.module_state() != state) drop_and_share();
    if (options_.constant_buffer) {
      steps_.run_if({LargeConstants}, "constant-buffer", move_tables_to_buffer, module_, variables,
                    *options_.constant_buffer, result_);
    }
  }

  void finish(Function& function) {
    Cleaner cleaner(function, steps_);
    steps_.run_if({Algebraic}, "vectorize", vectorize, function);
    steps_.run_if({Algebraic}, "late-rules", apply_late_rules, function, options_.fuse_multiply_add);
    cleaner.clean({ValueNumbering});
    bool has_dead_code = false;
    if (permits(CodeMotion)) steps_.run("move-code", function, [&] { has_dead_code = move_code(function); });
    if (has_dead_code) cleaner.clean({ValueNumbering});
    const uint64_t epoch = function.epoch();
    steps_.run_if({DemoteLoopPhis}, "demote-loop-phis", demote_loop_phis, function);
    if (function.epoch() != epoch) steps_.run_if({DeadCode}, "dead-code", remove_dead_code, function);
    steps_.run_if({OutOfSsa, OutOfSsaAll}, "leave-ssa", leave_ssa, function, permits(OutOfSsaAll));
    steps_.run_if({LowerPhis}, "lower-phis", lower_phis, function);
    if (as_read_.has_changed(function)) {
      steps_.run("place-handles", function, [&] { place_handles(function); });
      if (module_.debug_import) steps_.run("settle-debug-values", function, [&] { settle_debug_values(function); });
    }
    function.sweep();
    drop_analyses(function);
  }

  void repair_all_indices() {
    if (!has_negative_constant(module_)) return;
    for_each_body([&](Function& function) {
      if (as_read_.has_changed(function)) steps_.run("repair-indices", function, [&] { repair_indices(function); });
    });
  }

  void remove_globals() {
    EnumSet<GlobalKind> removable;
    if (permits(DeadCode)) removable.add(GlobalKind::DataType);
    if (permitted_.has_any({DeadCode, DeadConstants})) removable.add(GlobalKind::Constant);
    if (permitted_.has_any({DeadCode, DeadVariables})) removable.add(GlobalKind::Variable);
    if (permitted_.has_any({DeadCode, DeadVariables, PrivateToLocal, WriteOnlyVariables, SplitArrays, ShrinkVariables,
                            LargeConstants})) {
      removable.add(GlobalKind::LocalizedVariable);
    }
    if (!plan_.conversions.empty()) removable.add(GlobalKind::LocalizedVariable);
    if (removable.empty()) return module_.sweep_globals();
    steps_.run("unused-globals", module_, [&] { remove_unused_globals(module_, removable, preserve()); });
  }

  Module& module_;
  const Options& options_;
  const Plan& plan_;
  Transformations permitted_;
  Steps& steps_;
  Result& result_;
  UnrollBudget unroll_budget_;
  bool has_reached_limit_ = false;
  Epochs as_read_{module_};
};

void run_on(Module& module, std::span<const uint32_t> words, const Options& options, const Plan& plan, Result& result) {
  Steps steps(module, options, plan.permitted);
  steps.run("read", module, [&] {
    read_module(words, module, options.max_id_bound);
    merge_twin_types(module);  // the reader merges equal constants
    mark_invariant(module);
  });
  if (plan.is_empty()) return result.words.assign(words.begin(), words.end());
  module.float_modes = find_float_modes(module, options.strict_float);
  Tally tally(module.arena());
  if (options.collect_statistics) module.tally = &tally;
  Pipeline(module, options, plan, steps, result).run();
  steps.run_last("write", [&] {
    if (std::ranges::count(options.conversions, workaround_1209) != 0) avoid_unreachable_merges_in_loops(module);
    result.words = write_module(module, {plan.permitted.has(CompactIds), options.max_id_bound});
  });
  if (plan.permitted.has(CompactIds)) note_fired(module, CompactIds);
  for (const auto& [name, count] : tally.rows()) result.statistics.push_back({std::string(name), count});
  std::ranges::sort(result.statistics, {}, &Statistic::name);
}

}  // namespace

void run_pipeline(Arena& arena, std::span<const uint32_t> words, const Options& options, Result& result) {
  const Plan plan(options);
  for (size_t expected_size = expected_instructions(words);;) {
    arena.reset();
    result = {};
    Module module(arena, expected_size);
    try {
      return run_on(module, words, options, plan, result);
    } catch (const PoolIsFull&) {
      expected_size = module.capacity();
    }
  }
}

}  // namespace hone
