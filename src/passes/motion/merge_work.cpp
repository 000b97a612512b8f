// Merges equal instructions of which neither dominates the other.
//
//   if (c) use(sin(a)); else other(sin(a));      =>      x = sin(a);  if (c) use(x); else other(x);
//   if (c) use(sin(a));  other(sin(a));          =>      x = sin(a);  if (c) use(x);  other(x);
//
// The survivor goes to the common dominator, and only if every path from there did the work anyway.
// Work that is common to nested arms rises a level at a time.
//
// An if that repeats an earlier one, as two calls of one function do, gives up its results to that one:
//
//   if (c) x = sin(a);  p = phi(0, x);  ...  if (c) y = sin(a);  use(phi(0, y));      =>      ...  use(p);
#include "ir/constants.h"
#include "ir/types.h"
#include "ir/value_map.h"
#include "passes/motion/equal_work.h"
#include "passes/motion/motion.h"
#include "passes/transformation.h"
#include "passes/values/value_table.h"

namespace hone {
namespace {

// How many levels of the dominator tree a scalar may rise for each unit of work that it saves.
constexpr unsigned reach_per_work = 2;

/// Whether a chain chooses among descriptors or push constants at run time, which needs a uniform index.
bool needs_uniform_index(const Module& module, Value chain) {
  const std::span<const Value> operands = module.operands(chain);
  if (std::ranges::all_of(operands.subspan(1), [&](Value index) { return is_constant(module.op(index)); }))
    return false;
  const Type base = module.type(operands[0]);
  if (is_pointer_to(module, base, spv::StorageClass::PushConstant) ||
      is_pointer_to(module, base, spv::StorageClass::UniformConstant))
    return true;
  const Type element = without_arrays(module, pointee(module, base));
  return element != pointee(module, base) && (has_decoration(module, element, spv::Decoration::Block) ||
                                              has_decoration(module, element, spv::Decoration::BufferBlock));
}

/// An index may be uniform in each arm, but not in all of them together.
bool may_depend_on_uniformity(const Module& module, Value value) {
  constexpr uint32_t max_sources = 16;
  Vector<Value> sources(module.arena(), 1, value);
  for (uint32_t i = 0; i < sources.size(); ++i) {
    const Op op = module.op(sources[i]);
    if (op == Op::Variable) continue;
    const bool is_traceable = i == 0 || op == Op::Load || op == Op::Image || op == Op::SampledImage;
    if (is_access_chain(op) ? needs_uniform_index(module, sources[i]) : !is_traceable || i >= max_sources) return true;
    for (const Value operand : module.operands(sources[i])) {
      if (module[module.type(operand)].has(Flag::Opaque)) sources.push_back(operand);
    }
  }
  return false;
}

class WorkMerger {
 public:
  WorkMerger(Function& function, const Regions& regions)
      : function_(function),
        module_(function.module()),
        regions_(regions),
        tree_(regions.tree()),
        classes_(function, tree_),
        previous_equal_(module_),
        opens_block_(module_),
        has_risen_(module_),
        twins_(function.arena()),
        last_arms_(function.arena()) {}

  bool run() {
    for (Block* block : tree_.preorder().subspan(1)) {
      bool is_sure_to_run = true;
      for (const Value value : function_.instructions(block)) {
        is_sure_to_run &= !may_halt(module_.op(value));
        if (!classes_.can_classify(value, block)) continue;
        if (is_sure_to_run) opens_block_.insert(value);
        visit(value, block);
      }
    }
    return has_idled_an_if_;
  }

 private:
  void visit(Value value, const Block* block) {
    const bool is_phi = module_.op(value) == Op::Phi;
    Value& last = classes_.find(value);
    // No later instruction can gain from one that always runs, unless it is dominated.
    if (!last && !is_phi && regions_.start(block) == function_.entry()) return;
    classes_.add(value, last);
    previous_equal_.set(value, last);
    if (is_phi && last && reuse_phi(last, value)) return;
    while (const Value survivor = is_phi ? Value{} : merge_with_previous(value)) value = survivor;
    last = value;
  }

  bool reuse_phi(Value earlier, Value phi) {
    if (!tree_.dominates(module_.block(earlier), module_.block(phi)) || !classes_.are_alike(earlier, phi)) return false;
    function_.replace(phi, earlier);
    note_fired(module_, Transformation::CodeMotion);
    has_idled_an_if_ = true;
    return true;
  }

  /// Returns the instruction that `value` has become, if it has merged.
  Value merge_with_previous(Value value) {
    const Value earlier = previous_equal_[value];
    if (!earlier || !classes_.can_stand_in(earlier, value)) return {};
    Block* const home = module_.block(value);
    Block* const fork = regions_.common_dominator(module_.block(earlier), home);
    twins_.assign(Ids{value, earlier});
    if (fork == module_.block(earlier)) return merge_twins();

    const bool follows_anyway = regions_.start(home) == regions_.start(fork);
    if (!(follows_anyway || find_twin_in_each_arm(fork)) || !is_near(value, fork)) return {};
    const auto opens_arm = [&](Value twin) {
      return opens_block_.contains(twin) && !has_risen_.contains(twin) && tree_.parent(module_.block(twin)) == fork;
    };
    const bool is_speculative = follows_anyway || !std::ranges::all_of(twins_, opens_arm);
    if (!can_speculate(module_, value) && (is_speculative || may_depend_on_uniformity(module_, value))) return {};
    const Value position = fork == home ? module_[value].next() : function_.terminator(fork);
    const Value survivor = merge_twins();
    if (is_speculative) drop_overflow_promises(function_, survivor);
    move_before(function_, position, survivor);
    has_risen_.insert(survivor);
    return survivor;
  }

  /// Extends `twins_` backward from its first, and returns whether each arm of `fork` is sure to run one.
  bool find_twin_in_each_arm(const Block* fork) {
    const auto arm_of = [&](Value twin) {
      const Block* const arm = regions_.start(module_.block(twin));
      return arm->predecessors.size() == 1 && arm->predecessor(0) == fork ? arm : nullptr;
    };
    if (fork->successors.size() < 2 || !arm_of(twins_[0])) return false;
    // Only the last arm looks for the others, which keeps a wide switch linear.
    if (fork->successors.size() > 2 && arm_of(twins_[0]) != last_arm(fork)) return false;
    for (twins_.truncate(1); twins_.size() < fork->successors.size();) {
      const Value twin = previous_equal_[twins_.back()];
      if (!twin || !arm_of(twin) || !classes_.can_stand_in(twin, twins_[0])) return false;
      if (arm_of(twin)->index >= arm_of(twins_.back())->index) return false;
      twins_.push_back(twin);
    }
    return true;
  }

  const Block* last_arm(const Block* fork) {
    if (last_arms_.empty()) {
      last_arms_.resize(function_.blocks().size());
      for (const Block* block : function_.blocks()) {
        if (block->predecessors.size() == 1) last_arms_[block->predecessor(0)->index] = block;
      }
    }
    return last_arms_[fork->index];
  }

  /// The result takes up registers from the fork to its old place, so cheap work is better done again far away.
  bool is_near(Value value, const Block* fork) const {
    const unsigned work = cost(module_, value);
    const uint32_t distance = regions_.depth(module_.block(value)) - regions_.depth(fork);
    return work == 0 || distance <= 1 || distance * scalar_count(module_, module_.type(value)) <= reach_per_work * work;
  }

  Value merge_twins() {
    const Value survivor = twins_.pop_back();
    for (const Value twin : twins_) {
      if (!classes_.are_alike(survivor, twin)) classes_.note_new_flags(survivor);
      function_.set_flags(survivor, merged_flags(module_[survivor].flags, module_[twin].flags));
      function_.replace(twin, survivor);
      note_fired(module_, Transformation::CodeMotion);
    }
    return survivor;
  }

  Function& function_;
  Module& module_;
  const Regions& regions_;
  const Dominance& tree_;
  EqualWork classes_;
  ValueMap<Value> previous_equal_;
  ValueSet opens_block_;  // runs whenever the block that it was found in does
  ValueSet has_risen_;
  Vector<Value> twins_;             // about to merge, the latest first
  Vector<const Block*> last_arms_;  // by the index of a fork; made when first needed
  bool has_idled_an_if_ = false;
};

}  // namespace

bool merge_equal_work(Function& function, const Regions& regions) { return WorkMerger(function, regions).run(); }

}  // namespace hone
