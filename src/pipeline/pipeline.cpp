#include "pipeline/pipeline.h"

#include "analysis/cache.h"
#include "analysis/module_variables.h"
#include "binary/reader.h"
#include "binary/writer.h"
#include "passes/calls/inliner.h"
#include "passes/control_flow/unroll.h"
#include "passes/passes.h"
#include "passes/variables/constant_buffer.h"
#include "passes/variables/private_to_local.h"
#include "pipeline/steps.h"

namespace hone {
namespace {

using enum Transformation;

// Real code settles in two or three rounds. The bound keeps time linear for code that yields one more find in each.
constexpr unsigned max_rounds = 8;
constexpr unsigned max_refinements = 4;

// Splitting can double a nested type's copies at each level.
constexpr uint64_t base_split_budget = 4096;
constexpr uint64_t split_budget_per_instruction = 16;

Transformations permitted_by(const Options& options) {
  Transformations permitted;
  for (const TransformationRow& row : transformation_table) {
    if (options.preset == Preset::Performance && row.in_performance_preset) permitted.add(row.transformation);
  }
  if (options.fuse_multiply_add) permitted.add(Algebraic);
  for (const std::string& name : options.transformations) {
    const auto row = std::ranges::find(transformation_table, name, &TransformationRow::name);
    if (row == transformation_table.end()) throw InputError("there is no transformation named '" + name + "'");
    permitted.add(row->transformation);
  }
  if (options.constant_buffer) permitted.add(LargeConstants);
  return permitted;
}

class Pipeline {
 public:
  Pipeline(Module& module, const Options& options, Transformations permitted, Steps& steps, Result& result)
      : module_(module), options_(options), permitted_(permitted), steps_(steps), result_(result) {}

  void run() {
    for (const Function* function : module_.functions()) epochs_as_read_.push_back(function->epoch());
    if (permits(StripDebug)) steps_.run("strip-debug", module_, [&] { strip_debug(module_); });
    optimize_functions();
    if (permitted_.has_any({Inline, DeadBranches, DeadCode})) remove_unreached_functions(CallGraph(module_));
    for_each_body([&](Function& function) { refine(function); });
    optimize_across_functions();
    for_each_body([&](Function& function) { finish(function); });
    remove_globals();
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

  /// Runs `pass` on a function or the module, if any of the transformations is permitted.
  template <class Unit, class Pass, class... Arguments>
  void step(Transformations any_of, std::string_view name, Pass pass, Unit& unit, Arguments&&... arguments) {
    if (permitted_.has_any(any_of)) steps_.run(name, unit, [&] { pass(unit, arguments...); });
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
    const CallGraph graph(module_);
    remove_unreached_functions(graph);
    Inliner inliner(module_, graph, permitted_);
    PrivateLocalizer privates(module_);
    for (Function* function : graph.callees_first()) {
      if (inliner.will_move(*function) || !function->has_body()) continue;
      do {
        optimize(*function, graph[*function], inliner, privates);
      } while ((function = inliner.take_stranded()));
    }
    if (inliner.reached_limit()) {
      result_.warnings.emplace_back(
          "some calls were not inlined, since the module would have grown too large or too deeply nested");
    }
  }

  void optimize(Function& function, const CallGraph::Node& role, Inliner& inliner, PrivateLocalizer& privates) {
    if (permits(Inline) && function.may_call()) steps_.run("inline", function, [&] { inliner.inline_calls(function); });
    if (permits(MergeReturn)) steps_.run("merge-returns", function, [&] { merge_returns(function); });
    if (permits(PrivateToLocal) && role.is_entry_point && role.call_sites == 0 && !role.is_open) {
      steps_.run("private-to-local", function, [&] { privates.localize(function); });
    }

    settle(function);
  }

  /// The passes that pay only once all is inlined. Each group leaves work for `settle`.
  void refine(Function& function) {
    for (unsigned round = 0; round < max_refinements; ++round) {
      const uint64_t epoch = function.epoch();
      settle_after(function, [&] {
        step({CopyPropagateArrays}, "copy-propagate-arrays", copy_propagate_arrays, function);
        step({ReduceLoadSize}, "reduce-load-sizes", reduce_load_sizes, function);
        step({ForwardLoads, DeadStores}, "optimize-accesses", optimize_accesses, function, permitted_);
        step({PropagateConstants}, "propagate-constants", propagate_constants, function);
        step({PropagateConditions}, "propagate-conditions", propagate_conditions, function);
      });
      settle_after(function, [&] {
        step({UnrollHinted, UnrollAll}, "unroll", unroll_loops, function, permits(UnrollAll), unroll_budget_);
      });
      settle_after(function, [&] {
        step({SplitPhis}, "split-phis", split_phis, function);
        step({DeadInserts, DeadVectorComponents}, "dead-components", remove_dead_components, function, permitted_);
        step({ThreadBranches, MergeIfs, IfConversion, ConditionalDiscard}, "simplify-branches", simplify_branches,
             function, permitted_);
      });
      if (function.epoch() == epoch) break;
    }
  }

  void optimize_across_functions() {
    Vector<uint64_t> epochs(module_.arena());
    for_each_body([&](const Function& function) { epochs.push_back(function.epoch()); });
    step({SimplifySignatures}, "simplify-signatures", simplify_signatures, module_);
    optimize_variables();
    const uint64_t* epoch = epochs.begin();
    for_each_body([&](Function& function) {
      if (function.epoch() == *epoch++) return;
      settle(function);
      refine(function);
    });
  }

  void optimize_variables() {
    ModuleVariables variables(module_, options_.preserve_interface);
    const auto drop_and_share = [&] {
      step({WriteOnlyVariables}, "write-only-variables", remove_write_only_variables, module_, variables);
      step({LargeConstants}, "large-constants", share_large_constants, module_, variables);
    };
    drop_and_share();
    const uint64_t state = variables.module_state();
    step({SplitArrays}, "split-arrays", split_array_variables, module_, variables);
    step({ShrinkVariables}, "shrink-variables", shrink_variables, module_, variables);
    // A piece can be unread or constant where the whole was not.
    if (variables.module_state() != state) drop_and_share();
    if (options_.constant_buffer) {
      step({LargeConstants}, "constant-buffer", move_tables_to_buffer, module_, variables, *options_.constant_buffer,
           result_);
    }
  }

  void finish(Function& function) {
    settle_after(function, [&] {
      step({Algebraic}, "vectorize", vectorize, function);
      step({Algebraic}, "late-rules", apply_late_rules, function, options_.fuse_multiply_add);
    });
    bool has_dead_code = false;
    if (permits(CodeMotion)) steps_.run("move-code", function, [&] { has_dead_code = move_code(function); });
    if (has_dead_code) settle(function);
    const uint64_t epoch = function.epoch();
    step({DemoteLoopPhis}, "demote-loop-phis", demote_loop_phis, function);
    if (function.epoch() != epoch) step({DeadCode}, "dead-code", remove_dead_code, function);
    step({OutOfSsa, OutOfSsaAll}, "leave-ssa", leave_ssa, function, permits(OutOfSsaAll));
    step({LowerPhis}, "lower-phis", lower_phis, function);
    if (function.epoch() != epochs_as_read_[function.number()]) {
      steps_.run("place-handles", function, [&] { place_handles(function); });
      steps_.run("repair-indices", function, [&] { repair_indices(function); });
    }
    function.sweep();
    drop_analyses(function);
  }

  template <class Passes>
  void settle_after(Function& function, Passes passes) {
    const uint64_t epoch = function.epoch();
    passes();
    if (function.epoch() != epoch) settle(function);
  }

  /// Promotes and cleans until that finds nothing more.
  void settle(Function& function) {
    split_budget_ = base_split_budget + split_budget_per_instruction * function.size();
    // Cleaning can make an index constant or an address plain, and so free more variables.
    promote_variables(function);
    for (unsigned round = 0; round < max_rounds; ++round) {
      const uint64_t epoch = function.epoch();
      const bool is_unsettled = clean(function);
      if (function.epoch() == epoch || !(promote_variables(function) || is_unsettled)) break;
    }
    function.sweep();
  }

  /// Returns whether it changed anything.
  bool promote_variables(Function& function) {
    if (!function.has_variables()) return false;
    const uint64_t epoch = function.epoch();
    const bool promotes_members = permits(PromoteLocals) && permits(ConvertAccessChains);
    if (permits(SplitLocals))
      steps_.run("split-locals", function, [&] { split_locals(function, promotes_members, split_budget_); });
    if (permits(PromoteLocals)) {
      steps_.run("promote-locals", function, [&] { promote_locals(function, promotes_members); });
    } else if (permits(ConvertAccessChains)) {
      steps_.run("convert-access-chains", function, [&] { convert_local_access_chains(function); });
    }
    return function.epoch() != epoch;
  }

  /// Returns whether cleaning once more could find more.
  bool clean(Function& function) {
    bool is_unsettled = false;
    if (permitted_.has_any({Simplify, Algebraic, CombineAccessChains, DeadBranches, ValueNumbering})) {
      steps_.run("simplify", function, [&] { is_unsettled = simplify(function, permitted_); });
    }
    if (permits(DeadCode)) steps_.run("dead-code", function, [&] { remove_dead_code(function); });
    if (permitted_.has_any({MergeBlocks, BypassEmptyBlocks})) {
      steps_.run("merge-blocks", function, [&] { merge_blocks(function, permitted_); });
    }
    return is_unsettled;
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
    if (removable.empty()) return module_.sweep_globals();
    const Preserve preserve{options_.preserve_bindings, options_.preserve_interface, options_.preserve_spec_constants};
    steps_.run("unused-globals", module_, [&] { remove_unused_globals(module_, removable, preserve); });
  }

  Module& module_;
  const Options& options_;
  Transformations permitted_;
  Steps& steps_;
  Result& result_;
  UnrollBudget unroll_budget_;
  uint64_t split_budget_ = 0;                         // what is left for the function at hand
  Vector<uint64_t> epochs_as_read_{module_.arena()};  // by the number of each function
};

}  // namespace

void run_pipeline(Arena& arena, std::span<const uint32_t> words, const Options& options, Result& result) {
  const Transformations permitted = permitted_by(options);
  Module module(arena, expected_instructions(words));
  Steps steps(module, options);
  steps.run("read", module, [&] {
    read_module(words, module, options.max_id_bound);
    mark_invariant(module);
  });
  if (permitted.empty()) return result.words.assign(words.begin(), words.end());
  module.float_modes = find_float_modes(module, options.strict_float);
  Tally tally(arena);
  if (options.collect_statistics) module.tally = &tally;
  Pipeline(module, options, permitted, steps, result).run();
  steps.run_last("write",
                 [&] { result.words = write_module(module, {permitted.has(CompactIds), options.max_id_bound}); });
  for (const auto& [name, count] : tally.rows()) result.statistics.push_back({std::string(name), count});
  std::ranges::sort(result.statistics, {}, &Statistic::name);
}

}  // namespace hone
