// The forward walk: folds each instruction, applies the rules, reuses an equal one, and folds branches on constants.
//
//   a = 2 + 3;  b = x * a;  c = x * 5;  if (a > 4) f(b, c);      =>      b = x * 5;  f(b, b);
//
// Definitions come before their uses, so each instruction sees operands that are already final. Only a loop's phi can
// change after its users were seen, and those then go on a worklist. Nothing is freed meanwhile.
//
// What a walk has seen stays as it is until something near it is edited, so a later walk only numbers that.
//
// Edges are only taken away here. The analyses from before the walk then stay true, if less than complete.
#include <optional>

#include "analysis/cache.h"
#include "ir/branches.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "ir/users.h"
#include "passes/algebraic/rewriter.h"
#include "passes/constants/fold_constants.h"
#include "passes/passes.h"
#include "passes/values/fold.h"
#include "passes/values/value_table.h"

namespace hone {
namespace {

/// How many instructions below an edit are looked at again. No pattern is deeper.
constexpr int reach_of_an_edit = 3;

static_assert(Op::InBoundsAccessChain < Op::ConvertFToU && Op::CopyObject < Op::ConvertFToU);

class Simplifier {
 public:
  Simplifier(Function& function, Transformations permitted)
      : function_(function),
        module_(function.module()),
        permitted_(permitted),
        dominance_(dominance(function)),
        constructs_(constructs(function)),
        editor_(function),
        rewriter_(function, dominance_),
        applies_rules_(permitted.has_any({Transformation::Simplify, Transformation::Algebraic})) {
    if (permitted.has(Transformation::ValueNumbering)) table_.emplace(function, dominance_, constructs_);
  }

  Progress run() {
    const uint64_t flow_epoch = function_.flow_epoch();
    for (Block* block : dominance_.preorder()) {
      if (is_cut_off(block)) {
        editor_.disconnect(block);
        continue;
      }
      if (may_be_cut_off(block)) break;
      visited_.push_back(block);
      visit(function_.instructions(block), block);
      if (permitted_.has(Transformation::DeadBranches)) fold_branch(block);
      for (const Edge edge : block->successors) {
        if (is_back_edge(block, edge.block)) revisit_phis(edge.block);
      }
    }
    // A loop may have lost its back edge.
    if (function_.flow_epoch() != flow_epoch)
      std::ranges::for_each(visited_, [&](Block* block) { revisit_phis(block); });
    if (has_stale_users_) revisit_users();
    editor_.finish();
    const bool has_lost_edges = function_.flow_epoch() != flow_epoch;
    return {.is_unsettled = is_unsettled_ || has_stale_users_ || has_lost_edges,
            .may_free_locals = may_free_locals_ || has_lost_edges};
  }

 private:
  bool is_cut_off(const Block* block) const {
    const auto comes_from_below = [&](Edge edge) { return dominance_.dominates(block, edge.block); };
    return block != function_.entry() && std::ranges::all_of(block->predecessors, comes_from_below);
  }

  /// In a kernel a cycle can have several ways in. Whether it has lost them all shows only when the editor finishes.
  bool may_be_cut_off(const Block* block) const {
    const auto comes_from_earlier = [&](Edge edge) { return dominance_.rank(edge.block) < dominance_.rank(block); };
    return block != function_.entry() && std::ranges::none_of(block->predecessors, comes_from_earlier);
  }

  HONE_NEVER_INLINE void visit(InstRange<true> values, Block* block) {
    for (Value value : values) {
      const Inst& inst = module_[value];
      int nearness = 0;
      module_.for_each_operand_or_none(inst, [&](Value operand) { nearness = std::max(nearness, reach_[operand]); });
      if (!inst.type) {
        if (inst.op == Op::Store || inst.op == Op::CopyMemory) simplify_write(value, inst);
        continue;
      }
      // Whether a phi folds also depends on what dominates it.
      if (nearness == 0 && !module_.is_edited(value) && inst.op != Op::Phi) {
        number(value, inst, block);
        continue;
      }
      for (rewriter_.start(); value; value = rewriter_.next_pending()) improve(value, block, nearness);
    }
  }

  /// The operands must be up to date.
  HONE_ALWAYS_INLINE void improve(Value value, Block* block, int nearness) {
    const Inst& inst = module_[value];
    const bool is_chain = is_access_chain(inst.op);
    if (is_chain && is_access_chain(module_.op(inst.id(0))) && permitted_.has(Transformation::CombineAccessChains))
      combine_chains(value, inst);
    if (applies_rules_) {
      if (effect(inst.op) == Effect::Pure || inst.op == Op::Phi) {
        const Value previous = inst.previous();
        const Value simpler = fold(value, inst, block);
        if (inst.previous() != previous) number_between(previous, value, block);
        if (simpler && module_.type(simpler) == inst.type) return replace(value, simpler, folding_name());
      }
      if (rewriter_.apply(value)) return note_fired(module_, folding_name());
    }
    const bool is_edited = module_.is_edited(value);
    if (is_chain && is_edited) may_free_locals_ |= has_constant_index(inst) && is_local(value);
    module_.set_edited(value, false);
    reach_.set(value, is_edited ? reach_of_an_edit : std::max(nearness - 1, 0));
    number(value, inst, block);
  }

  HONE_ALWAYS_INLINE void number(Value value, const Inst& inst, Block* block) {
    const Value equal = table_ ? table_->find_or_add(value, inst, block) : Value{};
    if (equal) replace(value, equal, Transformation::ValueNumbering);
  }

  /// For what a fold has put before the instruction at hand.
  HONE_NEVER_INLINE void number_between(Value previous, Value value, Block* block) {
    for (const Value made : InstRange<true>(module_, module_[previous].next(), value)) {
      module_.operands(made);
      number(made, module_[made], block);
    }
    module_.operands(value);
  }

  /// Simplifying includes the rules.
  Transformation folding_name() const {
    return permitted_.has(Transformation::Simplify) ? Transformation::Simplify : Transformation::Algebraic;
  }

  HONE_NEVER_INLINE void replace(Value value, Value replacement, Transformation cause) {
    may_free_locals_ |= cause != Transformation::ValueNumbering && is_local(value);
    function_.replace(value, replacement);
    note_fired(module_, cause);
  }

  HONE_ALWAYS_INLINE Value fold(Value value, const Inst& inst, Block* block) {
    const bool follows_copies = permitted_.has(Transformation::Simplify);
    if (inst.op == Op::Phi) return follows_copies ? fold_phi(value, block) : Value{};
    if (inst.ids().empty()) return {};
    // A rounding mode is part of what a conversion means, which only the folding of constants knows.
    if (!algebra::has_only_permissions(module_, value))
      return can_fold_decorated(inst) ? fold_constants(module_, value) : Value{};
    // The commonest case takes the fewest tests.
    if (inst.op >= Op::ConvertFToU)
      return module_[inst.type].has(Flag::StorageOnly) ? Value{} : fold_operation(value, inst);
    if (inst.op == Op::CopyObject || is_access_chain(inst.op))
      return follows_copies && inst.ids().size() == 1 ? inst.id(0) : Value{};
    return module_[inst.type].has(Flag::StorageOnly) ? Value{} : fold_composite(value, inst);
  }

  HONE_NEVER_INLINE Value fold_composite(Value value, const Inst& inst) {
    if (inst.op == Op::VectorExtractDynamic || inst.op == Op::VectorInsertDynamic) fix_index(value, inst);
    switch (inst.op) {
      case Op::CompositeExtract: return fold_extract(function_, value);
      case Op::CompositeConstruct:
        return is_vector(module_, inst.type) ? fold_vector(function_, value) : fold_aggregate(function_, value);
      case Op::CompositeInsert:
        return is_vector(module_, inst.type) ? fold_vector(function_, value) : fold_insert(function_, value);
      case Op::VectorShuffle: return is_vector(module_, inst.type) ? fold_vector(function_, value) : Value{};
      default: return fold_operation(value, inst);
    }
  }

  /// In a shader a rounded conversion may feed only a store, and need not have a type that constants can have.
  bool can_fold_decorated(const Inst& inst) const {
    const bool is_conversion = inst.op >= Op::ConvertFToU && inst.op <= Op::FConvert;
    return is_conversion && is_constant(module_.op(inst.id(0))) && !module_[inst.type].has(Flag::StorageOnly);
  }

  HONE_ALWAYS_INLINE Value fold_operation(Value value, const Inst& inst) {
    const auto is_known = [&](Value operand) { return is_constant(module_.op(operand)); };
    const bool are_constants = is_known(inst.id(0)) && std::ranges::all_of(inst.ids(), is_known);
    if (ignores_signedness(inst.op) && skip_sign_casts(function_, value)) note_fired(module_, folding_name());
    const Value folded = are_constants ? fold_constants(module_, value) : Value{};
    return folded || !may_be_copy(inst.op) ? folded : fold_copy(module_, inst);
  }

  void fix_index(Value value, const Inst& inst) {
    const std::optional<uint64_t> index = integer_value(module_, inst.ids().back());
    const Type type = module_.type(inst.id(0));
    if (!index || !is_vector(module_, type) || *index >= member_count(module_, type)) return;
    if (inst.op == Op::VectorExtractDynamic) {
      function_.rewrite(value, Op::CompositeExtract, {inst.id(0)}, {static_cast<Word>(*index)});
    } else {
      function_.rewrite(value, Op::CompositeInsert, {inst.id(1), inst.id(0)}, {static_cast<Word>(*index)});
    }
  }

  /// The one value that a phi can have. An undefined operand may be taken to be that value, where it is in reach.
  Value fold_phi(Value phi, const Block* block) const {
    Value only{};
    Value undefined{};
    for (const Value operand : module_.operands(phi)) {
      if (operand == phi || operand == only) continue;
      if (module_.op(operand) == Op::Undef) {
        undefined = operand;
      } else if (std::exchange(only, operand)) {
        return {};
      }
    }
    if (!only) return undefined;
    const Block* const home = module_.block(only);
    return !undefined || !home || (home != block && dominance_.dominates(home, block)) ? only : Value{};
  }

  void revisit_phis(const Block* block) {
    if (!permitted_.has(Transformation::Simplify)) return;
    for (const Value phi : function_.phis(block)) {
      const Value only = fold_phi(phi, block);
      if (!only || module_.type(only) != module_.type(phi)) continue;
      replace(phi, only, Transformation::Simplify);
      has_stale_users_ = true;
    }
  }

  void revisit_users() {
    table_.reset();  // it takes blocks only in order
    Users users(module_);
    Vector<Value> worklist(module_.arena());
    ValueMap<uint32_t> is_listed(module_);
    const auto list = [&](Value user) {
      if (is_listed[user] == 0) worklist.push_back(user);
      is_listed.set(user, 1);
    };
    for (const Block* block : visited_) {
      for (const Value user : function_.instructions(block)) {
        for (const Value operand : module_[user].ids()) {
          if (module_.is_replaced(operand)) list(user);
          users.add(module_.resolve(operand), user);
        }
      }
    }
    for (uint32_t i = 0; i < worklist.size(); ++i) {
      const Value value = worklist[i];
      is_listed.set(value, 0);
      const uint64_t epoch = function_.epoch();
      if (!module_[value].has(Flag::Erased)) visit({module_, value, module_[value].next()}, module_.block(value));
      if (function_.epoch() == epoch) continue;
      for (const Value user : users[value]) list(user);
    }
  }

  bool is_local(Value pointer) const {
    return is_pointer_to(module_, module_.type(pointer), spv::StorageClass::Function);
  }

  bool has_constant_index(const Inst& chain) const {
    return chain.ids().size() > 1 && is_constant(module_.op(chain.id(1)));
  }

  HONE_NEVER_INLINE void simplify_write(Value value, const Inst& inst) {
    if (inst.has(Flag::Volatile) || !permitted_.has(Transformation::Simplify)) return;
    // What the local held is as good an undefined value as any.
    if (inst.op == Op::Store && module_.op(inst.id(1)) == Op::Undef && is_local(inst.id(0)))
      return function_.erase(value);

    // As a load and a store, a copy no longer keeps a local from being promoted.
    if (inst.op != Op::CopyMemory || !inst.literals().empty() || !(is_local(inst.id(0)) || is_local(inst.id(1))))
      return;
    const Type type = pointee(module_, module_.type(inst.id(0)));
    if (!can_phi(module_, type) || type != pointee(module_, module_.type(inst.id(1)))) return;
    function_.rewrite(value, Op::Store, {inst.id(0), Builder::before(function_, value).load(inst.id(1))});
    may_free_locals_ = is_unsettled_ = true;
  }

  HONE_NEVER_INLINE void combine_chains(Value chain, const Inst& outer) {
    const Value base = outer.id(0);
    const Inst& inner = module_[base];
    if (inner.has(Flag::Decorated) || inner.ids().size() + outer.ids().size() > max_indices) return;
    Vector<Value> operands(module_.arena());
    operands.append(module_.operands(inner));
    operands.append(outer.ids().subspan(1));
    function_.pass_on_non_uniform(base, chain);
    function_.rewrite(chain, inner.op == outer.op ? outer.op : Op::AccessChain, operands);
    note_fired(module_, Transformation::CombineAccessChains);
  }

  /// Where a branch on a constant goes.
  Block* known_target(const Block* block) const {
    const Value branch = function_.terminator(block);
    const Inst& inst = module_[branch];
    if (inst.op != Op::BranchConditional && inst.op != Op::Switch) return nullptr;
    if (block->successors.size() == 1)
      return inst.op == Op::Switch && inst.literals().empty() ? nullptr : block->successor(0);
    const std::optional<uint64_t> bits = scalar_bits(module_, inst.id(0));
    return bits ? block->successor(successor_taken(module_, branch, *bits)) : nullptr;
  }

  /// Whether a loop can do without its back edge. Its continue target is then a plain block, which no `continue`
  /// may lead to.
  bool can_lose_back_edge(Block* loop) const {
    const Block* const target = loop->continue_target;
    if (!target || target == loop || !module_.has(Feature::Structured)) return true;
    if (target->predecessors.size() != 1) return false;
    Block* const before = target->predecessor(0);
    return constructs_.at_end(before).construct == loop &&
           (before->successors.size() == 1 || before->if_true() == loop->merge || before->if_false() == loop->merge);
  }

  void fold_branch(Block* block) {
    Block* const target = known_target(block);
    if (!target) return;
    for (const Edge edge : block->successors) {
      if (edge.block == target) continue;
      if (is_back_edge(block, edge.block) ? !can_lose_back_edge(edge.block) : needs_edge_from(block, edge.block))
        return;
    }
    editor_.fold_branch(block, target);
    note_fired(module_, Transformation::DeadBranches);
  }

  Function& function_;
  Module& module_;
  Transformations permitted_;
  const Dominance& dominance_;
  const Constructs& constructs_;
  FlowEditor editor_;
  algebra::Rewriter rewriter_;
  std::optional<ValueTable> table_;
  Vector<Block*> visited_{module_.arena()};
  ValueMarks<int, reach_of_an_edit> reach_{module_};  // how many instructions below each are near an edit
  bool applies_rules_;
  bool may_free_locals_ = false;
  bool has_stale_users_ = false;
  bool is_unsettled_ = false;
};

}  // namespace

Progress simplify(Function& function, Transformations permitted) { return Simplifier(function, permitted).run(); }

}  // namespace hone
