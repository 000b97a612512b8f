// Finds the values that stay constant around a loop, which no forward walk can.
//
//   x = 1; while (...) { if (x != 1) x = f(); }  use(x)    =>    ...  use(1)
//
// This is Wegman and Zadeck's sparse conditional constant propagation. It assumes that a phi keeps the constant that it
// comes in with, and that a branch on a constant goes one way, and takes back whatever turns out to be wrong. A value
// is given up once at most, so time is linear. Only loops with a phi for which there is hope are looked at, and only
// values that are constant so far have their users listed.
#include "ir/branches.h"
#include "ir/types.h"
#include "ir/users.h"
#include "passes/constants/fold_constants.h"
#include "passes/passes.h"

namespace hone {
namespace {

/// The operations whose result one operand can settle.
bool may_ignore_operand(Op op) {
  return op == Op::IMul || op == Op::BitwiseAnd || op == Op::LogicalAnd || op == Op::LogicalOr || op == Op::Select;
}

/// Whether a few steps lead from a value to something, such as a load, that it cannot be constant without.
bool needs_unknown(const Module& module, Value value) {
  std::array<Value, 12> needed = {value};
  for (size_t next = 0, count = 1; next < count; ++next) {
    const Inst& inst = module[needed[next]];
    if (inst.op == Op::Phi || inst.op == Op::Undef || is_constant(inst.op) || may_ignore_operand(inst.op)) continue;
    if (effect(inst.op) != Effect::Pure) return true;
    for (const Value operand : module.operands(inst)) {
      if (count < needed.size()) needed[count++] = operand;
    }
  }
  return false;
}

/// Whether what comes around a loop to `phi` is a counter's next value, or cannot be known.
bool plainly_varies(const Module& module, Value phi, Value next) {
  const Op op = module.op(next);
  const bool is_sum = op == Op::IAdd || op == Op::FAdd;
  const auto steps = [&](size_t counter, size_t step) {
    return module.operand(next, counter) == phi && splat_bits(module, module.operand(next, step)).value_or(0) != 0;
  };
  if ((is_sum || op == Op::ISub || op == Op::FSub) && (steps(0, 1) || (is_sum && steps(1, 0)))) return true;
  return needs_unknown(module, next);
}

bool may_stay_constant(const Module& module, Value phi, const Block* header) {
  Value start{};
  for (size_t i = 0; i < header->predecessors.size(); ++i) {
    const Value operand = module.operand(phi, i);
    if (is_constant(module.op(operand))) {
      if (start && start != operand) return false;
      start = operand;
    } else if (is_back_edge(header->predecessor(i), header) ? plainly_varies(module, phi, operand)
                                                            : module.op(operand) != Op::Undef) {
      return false;
    }
  }
  return bool(start);
}

/// Works on the blocks from a loop's header to the source of its back edge. All that comes from elsewhere may happen.
class ConstantPropagator {
 public:
  ConstantPropagator(Function& function, uint32_t begin, uint32_t end)
      : function_(function),
        module_(function.module()),
        blocks_(function.blocks().subspan(begin, end - begin)),
        begin_(begin),
        states_(function.arena(), end - begin),
        constants_(module_),
        assumed_(function.arena()),
        users_(module_),
        given_up_(function.arena()),
        new_edges_(function.arena()) {}

  void run() {
    for (const Block* block : blocks_) {
      const auto is_taken = [&](Edge edge) { return can_take(edge); };
      cursor_ = block->index;
      if (std::ranges::any_of(block->predecessors, is_taken)) visit(block);
      drain();
    }
    for (const Value value : assumed_) {
      if (!constants_[value]) continue;
      function_.replace(value, constants_[value]);
      note_fired(module_, Transformation::PropagateConstants);
    }
  }

 private:
  static constexpr uint32_t no_successor = UINT32_MAX;
  static constexpr uint32_t every_successor = UINT32_MAX - 1;

  struct BlockState {
    bool is_reached = false;
    uint32_t taken = no_successor;  // or a position
  };
  bool is_inside(const Block* block) const { return block->index - begin_ < blocks_.size(); }
  BlockState& state(const Block* block) { return states_[block->index - begin_]; }

  bool can_take(Edge in) {
    return !is_inside(in.block) || state(in.block).taken == every_successor || state(in.block).taken == in.position;
  }

  Value constant_of(Value value) const { return is_constant(module_.op(value)) ? value : constants_[value]; }

  void watch(Value operand, Value user) {
    if (!constants_[operand]) return;
    users_.add(operand, user);
  }

  void assume(Value value, Value constant) {
    constants_.set(value, constant);
    assumed_.push_back(value);
  }

  void give_up(Value value) {
    if (!constants_[value]) return;
    constants_.set(value, {});
    given_up_.push_back(value);
  }

  void visit(const Block* block) {
    state(block).is_reached = true;
    for (const Value value : function_.instructions(block)) {
      if (module_.op(value) == Op::Phi) {
        visit_phi(value, block);
      } else if (const Value constant = evaluate(value)) {
        assume(value, constant);
        for (const Value operand : module_[value].ids()) watch(operand, value);
      }
    }
    const Value branch = function_.terminator(block);
    if (block->successors.size() > 1) watch(module_.operand(branch, 0), branch);
    take(block, known_successor(block));
  }

  void visit_phi(Value phi, const Block* block) {
    Value first{};
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
      const Value operand = module_.operand(phi, i);
      // To spare the work on a counter's first trip.
      if (is_back_edge(block->predecessor(i), block) && plainly_varies(module_, phi, operand)) return;
      if (!first && can_take(block->predecessors[i])) first = constant_of(operand);
    }
    if (!first || module_.type(first) != module_.type(phi)) return;
    assume(phi, first);
    for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
      if (can_take(block->predecessors[i])) meet(phi, i);
    }
  }

  /// An undefined operand may be taken to be the constant.
  void meet(Value phi, uint32_t position) {
    const Value operand = module_.operand(phi, position);
    if (!constants_[phi] || module_.op(operand) == Op::Undef) return;
    if (constant_of(operand) != constants_[phi]) return give_up(phi);
    watch(operand, phi);
  }

  Value evaluate(Value value) {
    const Inst& inst = module_[value];
    if (effect(inst.op) != Effect::Pure) return {};
    const std::span<const Value> operands = module_.operands(inst);
    if (!std::ranges::all_of(operands, [&](Value operand) { return bool(constant_of(operand)); })) {
      const Value result = may_ignore_operand(inst.op) ? evaluate_in_part(inst) : Value{};
      return result && module_.type(result) == inst.type ? result : Value{};
    }
    const Value trial = module_.clone(value);
    for (Value& operand : module_.ids_to_fill(trial)) operand = constant_of(operand);
    const Value result = fold_if_constant(module_, trial);
    module_.free(trial);
    return result;
  }

  Value evaluate_in_part(const Inst& inst) const {
    const auto absorbing = [&](uint64_t bits) {
      for (const Value operand : inst.ids()) {
        if (splat_bits(module_, constant_of(operand)) == bits) return constant_of(operand);
      }
      return Value{};
    };
    if (inst.op != Op::Select) return absorbing(inst.op == Op::LogicalOr ? 1 : 0);
    const std::optional<uint64_t> condition = splat_bits(module_, constant_of(inst.id(0)));
    if (condition) return constant_of(inst.id(*condition != 0 ? 1 : 2));
    return constant_of(inst.id(1)) == constant_of(inst.id(2)) ? constant_of(inst.id(1)) : Value{};
  }

  uint32_t known_successor(const Block* block) const {
    if (block->successors.size() < 2) return every_successor;
    const Value branch = function_.terminator(block);
    const Value selector = constant_of(module_.operand(branch, 0));
    const std::optional<uint64_t> bits = scalar_bits(module_, selector);
    return bits ? successor_taken(module_, branch, *bits) : every_successor;
  }

  void take(const Block* block, uint32_t successor) {
    const uint32_t before = std::exchange(state(block).taken, successor);
    for (uint32_t i = 0; i < block->successors.size(); ++i) {
      const Edge edge = block->successors[i];
      const bool is_new = before != every_successor && before != i && (successor == every_successor || successor == i);
      // The walk sees to the blocks that are still ahead of it.
      if (is_new && is_inside(edge.block) && edge.block->index <= cursor_) new_edges_.push_back(edge);
    }
  }

  void drain() {
    while (!given_up_.empty() || !new_edges_.empty()) {
      if (!given_up_.empty()) {
        for (const Value user : users_[given_up_.pop_back()]) revisit(user);
      } else if (const Edge edge = new_edges_.pop_back(); !state(edge.block).is_reached) {
        visit(edge.block);
      } else {
        for (const Value phi : function_.phis(edge.block)) meet(phi, edge.position);
      }
    }
  }

  void revisit(Value user) {
    const Op op = module_.op(user);
    if (is_terminator(op)) return take(module_.block(user), every_successor);
    if (constants_[user] && (op == Op::Phi || evaluate(user) != constants_[user])) give_up(user);
  }

  Function& function_;
  Module& module_;
  std::span<Block* const> blocks_;
  uint32_t begin_;
  uint32_t cursor_ = 0;
  Vector<BlockState> states_;
  ValueMap<Value> constants_;  // none for what varies
  Vector<Value> assumed_;
  Users users_;
  Vector<Value> given_up_;
  Vector<Edge> new_edges_;
};

}  // namespace

void propagate_constants(Function& function) {
  const std::span<Block* const> blocks = function.blocks();
  for (uint32_t index = 1; index < blocks.size();) {
    const Block* const header = blocks[index];
    uint32_t end = index;
    for (const Edge edge : header->predecessors) end = std::max(end, edge.block->index + 1);
    bool has_hope = false;
    if (end != index) {
      for (const Value phi : function.phis(header))
        has_hope = has_hope || may_stay_constant(function.module(), phi, header);
    }
    if (has_hope) ConstantPropagator(function, index, end).run();
    index = has_hope ? end : index + 1;
  }
}

}  // namespace hone
