// Uses what a branch has tested, wherever only one of its edges leads.
//
//   if (a < b && c) { use(c); if (a >= b) x }    =>    if (a < b && c) { use(true); if (false) x }
//   if (n != 4) return;  use(n)                  =>    if (n != 4) return;  use(4)
//   if (c) {} else {}  use(phi(true, false))     =>    if (c) {} else {}  use(c)
//
// Each invocation there has taken that edge since it last computed the values. Floats that compare equal can differ in
// the sign of zero, so only integers are replaced. Folding the constants is left to simplifying.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/value_map.h"
#include "passes/control_flow/conditions.h"
#include "passes/passes.h"

namespace hone {
namespace {

constexpr uint32_t max_parts_learned = 16;  // for one edge, since many branches can share one long condition

class ConditionPropagator {
 public:
  explicit ConditionPropagator(Function& function)
      : function_(function),
        module_(function.module()),
        dominance_(dominance(function)),
        facts_(function.arena(), 1),
        fact_about_(module_),
        comparisons_(function.arena(), function.blocks().size() / 2),
        parts_(function.arena()),
        sole_case_(function.arena()) {}

  void run() {
    for (Block* block : dominance_.preorder()) {
      if (outermost_ && !dominance_.dominates(outermost_, block)) outermost_ = nullptr;
      if (const Block* const fork = dominance_.parent(block); fork && fork->successors.size() > 1) {
        if (block->predecessors.size() == 2) replace_flags(block, fork);
        if (is_only_way_in(dominance_, fork, block)) learn_from_edge(fork, block);
      }
      if (outermost_) apply_facts(block);
      if (module_.op(function_.terminator(block)) == Op::Switch) find_sole_cases(block);
    }
  }

 private:
  /// What something is known to be, in all that `scope` dominates. The walk never comes back to a scope that it has
  /// left, so a newer fact can take the place of an older one.
  struct Fact {
    const Block* scope = nullptr;
    uint64_t bits = 0;
  };

  struct KnownComparison {
    Predicate predicate;
    uint32_t fact = 0;  // about the predicate without its negation

    explicit operator bool() const { return fact != 0; }
  };

  std::optional<uint64_t> recall(uint32_t fact, const Block* place) const {
    if (fact == 0 || !dominance_.dominates(facts_[fact].scope, place)) return std::nullopt;
    return facts_[fact].bits;
  }

  uint32_t add_fact(const Block* scope, uint64_t bits) {
    if (!outermost_) outermost_ = scope;
    facts_.push_back({scope, bits});
    return facts_.size() - 1;
  }

  /// Returns whether that is news.
  bool learn_value(Value value, uint64_t bits, const Block* scope) {
    const Op op = module_.op(value);
    if (is_constant(op) || op == Op::Undef || recall(fact_about_[value], scope)) return false;
    fact_about_.set(value, add_fact(scope, bits));
    return true;
  }

  KnownComparison& find_comparison(const Predicate& asked) {
    const auto [low, high] = std::minmax(asked.left.index, asked.right.index);
    return comparisons_.find(mix_hash(mix_hash(0, low), high),
                             [&](const KnownComparison& known) { return known.predicate.asks_the_same(asked); });
  }

  void learn_comparison(const Predicate& predicate, bool holds, const Block* scope) {
    KnownComparison& known = find_comparison(predicate);
    if (!recall(known.fact, scope)) known = {predicate, add_fact(scope, holds ? 1 : 0)};
    if (!predicate.equates_bits() || !holds) return;
    if (const auto bits = integer_value(module_, predicate.right)) learn_value(predicate.left, *bits, scope);
    if (const auto bits = integer_value(module_, predicate.left)) learn_value(predicate.right, *bits, scope);
  }

  void learn_condition(Value condition, bool way, const Block* scope) {
    parts_.assign(std::array{Part{condition, way}});
    for (uint32_t i = 0; i < std::min(parts_.size(), max_parts_learned); ++i) {
      const auto [value, holds] = parts_[i];
      if (module_.type(value) != module_.type(condition) || !learn_value(value, holds ? 1 : 0, scope)) continue;
      const Op op = module_.op(value);
      const std::span<const Value> operands = module_.operands(value);
      if (op == Op::LogicalNot) {
        parts_.push_back({operands[0], !holds});
      } else if (op == (holds ? Op::LogicalAnd : Op::LogicalOr)) {
        for (const Value operand : operands) parts_.push_back({operand, holds});
      } else if (op == Op::Select) {
        learn_from_select(operands, holds);
      } else if (const Predicate predicate = predicate_of(module_, value); predicate.comparison) {
        learn_comparison(predicate, holds != predicate.is_negated, scope);
      }
    }
  }

  /// A select cannot have chosen the opposite constant. This is how `&&` and `||` look where poison may occur.
  void learn_from_select(std::span<const Value> operands, bool holds) {
    for (const bool way : {true, false}) {
      if (module_.op(operands[way ? 2 : 1]) != (holds ? Op::ConstantFalse : Op::ConstantTrue)) continue;
      parts_.push_back({operands[0], way});
      parts_.push_back({operands[way ? 1 : 2], holds});
    }
  }

  void learn_from_edge(const Block* fork, const Block* block) {
    if (const Value condition = branch_condition(function_, fork)) {
      learn_condition(condition, block == fork->if_true(), block);
    } else if (!sole_case_.empty() && sole_case_[block->index].count == 1) {
      learn_value(module_.operand(function_.terminator(fork), 0), sole_case_[block->index].bits, block);
    }
  }

  void find_sole_cases(const Block* block) {
    const Value branch = function_.terminator(block);
    const std::span<const Word> words = module_[branch].literals();
    const size_t stride = switch_case_words(module_, branch);
    sole_case_.resize(function_.blocks().size());
    for (size_t i = 0; i < words.size(); i += stride) {
      const Word position = words[i + stride - 1];
      if (position == 0) continue;
      Case& target = sole_case_[block->successor(position)->index];
      target = {uint64_t{stride > 2 ? words[i + 1] : 0} << 32 | words[i], target.count + 1};
    }
  }

  /// Finds a condition under its other spellings too.
  std::optional<uint64_t> recall_condition(Value condition, const Block* place) {
    if (module_.op(module_.type(condition)) != Op::TypeBool) return std::nullopt;
    const Predicate asked = predicate_of(module_, condition);
    const auto bits = recall(asked.comparison ? find_comparison(asked).fact : fact_about_[asked.left], place);
    return bits ? std::optional(*bits ^ (asked.is_negated ? 1U : 0U)) : std::nullopt;
  }

  static bool takes_conditions(Op op) {
    return op == Op::BranchConditional || op == Op::Select || op == Op::LogicalAnd || op == Op::LogicalOr;
  }

  void apply_facts(const Block* block) {
    for (const Value user : InstRange<true>(module_, function_.body(block), block->label)) {
      const Inst& inst = module_[user];
      const bool is_logic = takes_conditions(inst.op);
      if (!is_logic && !fact_about_.has_operand_of(module_, inst)) continue;
      module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
        std::optional<uint64_t> bits = recall(fact_about_[operand], block);
        if (!bits && is_logic) bits = recall_condition(operand, block);
        if (bits && !is_debug(inst.op)) substitute(user, position, *bits);
      });
    }
    // A constant in the place of an integer would cost a move, and hide a counter from the analysis of loops.
    for (const Edge edge : block->successors) {
      for (const Value phi : function_.phis(edge.block)) {
        if (module_.op(module_.type(phi)) != Op::TypeBool) continue;
        if (const auto bits = recall_condition(module_.operand(phi, edge.position), block)) {
          substitute(phi, edge.position, *bits);
        }
      }
    }
  }

  void substitute(Value user, uint32_t position, uint64_t bits) {
    // Some stages must index their outputs by the invocation's id, even where that is known.
    if (is_pointer_to(module_, module_.type(user), spv::StorageClass::Output)) return;
    const Type type = module_.type(module_.operand(user, position));
    const Value constant = module_[type].has(Flag::StorageOnly) ? Value{} : scalar_constant(module_, type, bits);
    if (!constant) return;
    function_.set_operand(user, position, constant);
    note_fired(module_, Transformation::PropagateConditions);
  }

  /// Replaces the phis that only record which way `fork` went.
  void replace_flags(Block* block, const Block* fork) {
    if (!function_.has_phis(block)) return;
    const Value condition = branch_condition(function_, fork);
    if (!condition || is_back_edge(block->predecessor(0), block) || is_back_edge(block->predecessor(1), block)) return;
    const std::optional<bool> first = way_taken(dominance_, fork, block, 0);
    const std::optional<bool> second = way_taken(dominance_, fork, block, 1);
    if (!first || !second || *first == *second) return;

    const Type type = module_.type(condition);
    const Value body = function_.body(block);
    Value negation{};
    for (const Value phi : function_.phis(block)) {
      if (module_.op(phi) != Op::Phi) break;
      if (module_.type(phi) != type) continue;
      const auto truth = [&](bool way) {
        const Value operand = module_.operand(phi, way == *first ? 0 : 1);
        return operand == condition ? std::optional<uint64_t>(way ? 1 : 0) : scalar_bits(module_, operand);
      };
      if (!truth(true) || !truth(false) || truth(true) == truth(false)) continue;
      const bool is_opposite = truth(true) == 0U;
      if (is_opposite && !negation) negation = Builder::before(function_, body).emit(Op::LogicalNot, type, {condition});
      function_.replace(phi, is_opposite ? negation : condition);
      note_fired(module_, Transformation::PropagateConditions);
    }
  }

  struct Part {
    Value value;
    bool holds;
  };

  struct Case {
    uint64_t bits = 0;
    uint32_t count = 0;
  };

  Function& function_;
  Module& module_;
  const Dominance& dominance_;
  Vector<Fact> facts_;  // the first is none
  ValueMap<uint32_t> fact_about_;
  HashTable<KnownComparison> comparisons_;
  const Block* outermost_ = nullptr;  // of the scopes that the walk is in
  Vector<Part> parts_;
  Vector<Case> sole_case_;  // by the index of a case's target; empty until there is a switch
};

}  // namespace

void propagate_conditions(Function& function) {
  if (function.blocks().size() > 1) ConditionPropagator(function).run();
}

}  // namespace hone
