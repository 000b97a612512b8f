// The forward walk: works out what the values decide, and which blocks are still reached.
//
//   %on = true   %r = Select %on %a %b      =>   %a stands in for %r
//   %n = 0       for (i = 0; i < %n; ...)   =>   the loop is skipped
//
// Definitions come before their uses, so one walk is enough. Nothing is learned around a loop. Float arithmetic is left
// to the driver, so that no mode of the module can matter.
#include <bit>
#include <cmath>

#include "analysis/comparison.h"
#include "ir/constants.h"
#include "passes/constants/operation.h"
#include "specialize/variant.h"

namespace hone::stencil {
namespace {

/// Only for numbers that every device compares alike.
std::optional<uint64_t> compare_floats(const Comparison& comparison, Scalar a, Scalar b) {
  const auto x = std::bit_cast<float>(static_cast<uint32_t>(a.bits));
  const auto y = std::bit_cast<float>(static_cast<uint32_t>(b.bits));
  const auto is_ordinary = [](Scalar scalar, float value) {
    return scalar.width == 32 && (std::isnormal(value) || low_bits(scalar.bits, 31) == 0);
  };
  if (!is_ordinary(a, x) || !is_ordinary(b, y)) return std::nullopt;
  return comparison.holds.has(x < y ? Order::Less : x > y ? Order::Greater : Order::Equal);
}

std::optional<uint64_t> evaluate_scalars(const Node& node, std::span<const Scalar> operands) {
  const Scalar first = operands.front();
  if (node.op == Op::UConvert || (node.op == Op::Bitcast && first.width == node.width)) return first.bits;
  if (node.op == Op::SConvert) return static_cast<uint64_t>(sign_extend(first.bits, first.width));
  const std::optional<Comparison> comparison = comparison_of(node.op);
  if (comparison && comparison->domain == Domain::Float) return compare_floats(*comparison, first, operands.back());
  return evaluate_integer(node.op, operands);
}

/// What one known operand makes of an operation on two.
enum class Shortcut : uint8_t { None, OtherOperand, Zero, One };

Shortcut shortcut_for(Op op, uint64_t known, bool is_second) {
  using enum Shortcut;
  switch (op) {
    case Op::IAdd:
    case Op::BitwiseOr:
    case Op::BitwiseXor: return known == 0 ? OtherOperand : None;
    case Op::ISub:
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic: return is_second && known == 0 ? OtherOperand : None;
    case Op::IMul:
    case Op::LogicalAnd: return known == 0 ? Zero : known == 1 ? OtherOperand : None;
    case Op::LogicalOr: return known == 0 ? OtherOperand : One;
    case Op::BitwiseAnd: return known == 0 ? Zero : None;
    case Op::UDiv:
    case Op::SDiv: return is_second && known == 1 ? OtherOperand : None;
    case Op::UMod: return is_second && known == 1 ? Zero : None;
    case Op::ULessThan: return is_second && known == 0 ? Zero : None;
    default: return None;
  }
}

class Evaluator {
 public:
  explicit Evaluator(Variant& variant) : variant_(variant), stencil_(variant.stencil), facts_(variant.facts) {}

  void run() {
    for (const NodeIndex step : stencil_.global_steps) evaluate(step);
    for (const Routine& routine : stencil_.routines) {
      for (BlockIndex index = routine.first_block; index < routine.end_block; ++index) {
        bool& is_reached = variant_.flows[index].is_reached;
        is_reached |= index == routine.first_block || stencil_.blocks[index].is_rigid;
        if (is_reached) visit(index);
      }
    }
    // Inner ones first.
    for (auto index = static_cast<BlockIndex>(stencil_.blocks.size()); --index != 0;)
      variant_.flows[index].is_dissolved |= is_needless_scope(index);
  }

 private:
  void visit(BlockIndex index) {
    const Block& block = stencil_.blocks[index];
    BlockIndex& only_way = variant_.flows[index].only_way;
    if (block.header == Header::Loop) {
      only_way = leaves_at_once(block) ? block.merge : 0;
    } else {
      for (const NodeIndex step : block.steps) evaluate(step);
      only_way = known_target(block);
    }
    variant_.flows[index].is_dissolved = only_way != 0 && block.folding == Folding::ToJump;
    for (const Use target : stencil_.targets(stencil_.nodes[block.terminator]))
      variant_.flows[only_way != 0 ? only_way : stencil_.block_of(target)].is_reached = true;
  }

  /// A switch without cases, or a loop of one trip, is needed only for as long as something breaks out of it.
  bool is_needless_scope(BlockIndex index) const {
    const Block& scope = stencil_.blocks[index];
    if (!variant_.flows[index].is_reached || !variant_.is_header(index) || scope.folding == Folding::Never)
      return false;
    if (variant_.sole_target(index) == 0 || variant_.flows[scope.continue_target].is_reached) return false;
    return std::ranges::all_of(stencil_.blocks[scope.merge].predecessors, [&](BlockIndex from) {
      if (from == index || !variant_.is_taken(from, scope.merge)) return true;
      BlockIndex around = from;
      while (around != 0 && !variant_.is_header(around)) around = stencil_.blocks[around].construct;
      return around == index && variant_.sole_target(from) != 0;
    });
  }

  /// Evaluates a loop's header for its first trip, and then for all of them if there are more.
  bool leaves_at_once(const Block& header) {
    for (const NodeIndex step : header.steps) evaluate(step);
    if (known_target(header) == header.merge) return true;
    for (const NodeIndex step : header.steps) {
      facts_[step] = stencil_.facts[step];
      if (stencil_.nodes[step].role != Role::Phi) evaluate(step);
    }
    return false;
  }

  BlockIndex known_target(const Block& block) const {
    const Node& branch = stencil_.nodes[block.terminator];
    if (block.folding == Folding::Never || branch.op == Op::Branch) return 0;
    const Fact& selector = facts_[operand(stencil_.uses(branch)[0])];
    if (!selector.is(State::Known)) return 0;
    const std::span<const Use> targets = stencil_.targets(branch);
    if (branch.op == Op::BranchConditional) return stencil_.block_of(targets[selector.bits != 0 ? 0 : 1]);

    const unsigned width = stencil_.nodes[selector.stand_in].width;
    const std::span<const Word> words = stencil_.words_of(branch);
    for (const Use target : targets.subspan(1)) {
      const uint64_t last = words[target.position - 1];
      const uint64_t value = width > 32 ? last << 32 | words[target.position - 2] : last;
      if (low_bits(value, width) == selector.bits) return stencil_.block_of(target);
    }
    return stencil_.block_of(targets.front());
  }

  NodeIndex operand(Use use) const { return facts_[use.node].stand_in; }
  bool is_known(NodeIndex node) const { return facts_[node].is(State::Known); }

  bool are_equal(NodeIndex a, NodeIndex b) const {
    return a == b || (is_known(a) && is_known(b) && facts_[a].bits == facts_[b].bits);
  }

  void replace(NodeIndex node, NodeIndex by) {
    if (stencil_.nodes[node].type != stencil_.nodes[by].type) return;
    if (is_known(by)) return variant_.fold(node, facts_[by].bits);
    facts_[node].stand_in = by;
  }

  void evaluate(NodeIndex index) {
    const Node& node = stencil_.nodes[index];
    const std::span<const Use> uses = stencil_.uses(node);
    switch (node.op) {
      case Op::Phi: return evaluate_phi(index, uses);
      case Op::Select: return evaluate_select(index, operand(uses[0]), operand(uses[1]), operand(uses[2]));
      case Op::CompositeExtract: return evaluate_extract(index, uses[0]);
      case Op::SpecConstantComposite:
        if (std::ranges::all_of(uses, [&](Use member) { return facts_[member.node].is(State::Constant); }))
          facts_[index].states.add(State::Constant);
        return;
      default: return evaluate_operation(index, uses);
    }
  }

  /// Looks only at forward edges.
  void evaluate_phi(NodeIndex phi, std::span<const Use> uses) {
    const BlockIndex block = stencil_.nodes[phi].block;
    NodeIndex only = 0;
    for (size_t i = 0; i < uses.size(); i += 2) {
      const BlockIndex from = stencil_.block_of(uses[i + 1]);
      if (from >= block || !variant_.is_taken(from, block)) continue;
      if (only != 0 && !are_equal(only, operand(uses[i]))) return;
      only = operand(uses[i]);
    }
    if (only != 0) replace(phi, only);
  }

  void evaluate_select(NodeIndex select, NodeIndex condition, NodeIndex if_true, NodeIndex if_false) {
    condition = sole_component(condition);
    if (is_known(condition)) return replace(select, facts_[condition].bits != 0 ? if_true : if_false);
    if (are_equal(if_true, if_false)) replace(select, if_true);
  }

  /// Before SPIR-V 1.4 a choice between vectors repeats its condition for each component.
  NodeIndex sole_component(NodeIndex condition) const {
    const Node& vector = stencil_.nodes[condition];
    const std::span<const Use> parts = stencil_.uses(vector);
    if ((vector.op != Op::CompositeConstruct && vector.op != Op::SpecConstantComposite) || parts.empty())
      return condition;
    const NodeIndex first = operand(parts[0]);
    return std::ranges::all_of(parts, [&](Use part) { return are_equal(operand(part), first); }) ? first : condition;
  }

  void evaluate_extract(NodeIndex extract, Use use) {
    const Node& composite = stencil_.nodes[operand(use)];
    const std::span<const Word> path = stencil_.words_of(stencil_.nodes[extract]).subspan(use.position + 1);
    if (composite.op != Op::SpecConstantComposite && composite.op != Op::ConstantComposite) return;
    if (path.size() == 1 && path[0] < composite.use_count) replace(extract, operand(stencil_.uses(composite)[path[0]]));
  }

  void evaluate_operation(NodeIndex index, std::span<const Use> uses) {
    const Node& node = stencil_.nodes[index];
    std::array<Scalar, ConstantOperation::max_operands> known;  // NOLINT(*-member-init): `count` says how much is set
    size_t count = 0;
    for (const Use use : uses) {
      const NodeIndex source = operand(use);
      if (is_known(source)) known[count++] = {facts_[source].bits, stencil_.nodes[source].width};
    }
    if (count == 0) return;
    if (count == uses.size()) {
      const std::optional<uint64_t> bits = evaluate_scalars(node, {known.data(), count});
      if (bits) variant_.fold(index, low_bits(*bits, node.width));
    } else if (uses.size() == 2) {
      const bool is_second = is_known(operand(uses[1]));
      const Shortcut shortcut = shortcut_for(node.op, known[0].bits, is_second);
      if (shortcut == Shortcut::OtherOperand) return replace(index, operand(uses[is_second ? 0 : 1]));
      if (shortcut != Shortcut::None) variant_.fold(index, shortcut == Shortcut::One ? 1 : 0);
    }
  }

  Variant& variant_;
  const Stencil& stencil_;
  std::vector<Fact>& facts_;
};

}  // namespace

void evaluate(Variant& variant) { Evaluator(variant).run(); }

}  // namespace hone::stencil
