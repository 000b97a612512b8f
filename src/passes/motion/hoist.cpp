// Moves work that is the same in every trip out of its loop.
//
//   loop { r += sin(a); }      =>      x = sin(a);  loop { r += x; }
//
// Only what each completed trip does is moved, so at worst a loop that is left at once pays for one trip. What cannot
// be speculated moves only from the header, which always runs. A result then takes up registers throughout the loop,
// and the fuller they are, the more work it must save.
#include "analysis/cache.h"
#include "analysis/pressure.h"
#include "passes/motion/motion.h"
#include "passes/motion/move_plan.h"
#include "passes/transformation.h"

namespace hone {
namespace {

constexpr unsigned max_loops_left = 16;

/// The work that one more register must save in each trip, where `scalars` are live.
int64_t price_of_register(int64_t scalars) {
  constexpr int64_t roomy = 32;    // a GPU runs as many invocations as it can
  constexpr int64_t crowded = 96;  // it is about to spill
  return scalars <= roomy ? 1 : scalars <= crowded ? 4 : 32;
}

class Hoister {
 public:
  Hoister(Function& function, const Regions& regions)
      : function_(function),
        module_(function.module()),
        regions_(regions),
        plan_(module_),
        is_output_(module_),
        is_input_(module_),
        is_speculative_(module_) {}

  void run() {
    for (Block* block : function_.blocks()) {
      if (regions_.loop(block)) visit(block);
    }
    if (!form_groups()) return;
    const Vector<bool> pays = choose_groups();
    for (const MovePlan::Move& move : plan_.moves()) {
      if (!move.target || !pays[plan_.leader(move)]) continue;
      if (is_speculative_.contains(move.value)) drop_overflow_promises(function_, move.value);
      move_before(function_, function_.terminator(move.target), move.value);
      note_fired(module_, Transformation::CodeMotion);
    }
  }

 private:
  void visit(Block* block) {
    bool is_sure_to_run = block == regions_.loop(block);
    const bool can_leave = way_out(block) != nullptr;
    for (const Value value : function_.instructions(block)) {
      const Inst& inst = module_[value];
      if (is_debug(inst.op)) continue;
      is_sure_to_run &= !may_halt(inst.op);
      uint32_t earliest = 0;
      module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) {
        const MovePlan::Move* const move = plan_.find(operand);
        if (const Block* const place = move ? move->target : module_.block(operand))
          earliest = std::max(earliest, place->index);
      });
      const bool is_invariant = can_leave && earliest < regions_.loop(block)->index && can_move(module_, value);
      if (is_invariant && can_speculate(module_, value)) {
        plan_.add(value, outermost_target(block, earliest));
        is_speculative_.insert(value);
      } else if (is_invariant && is_sure_to_run) {
        plan_.add(value, way_out(block));
      } else {
        for (const Value operand : inst.ids()) is_output_.insert(operand);
      }
    }
  }

  /// The block before the loop around `block`, if each trip runs `block` before it repeats.
  Block* way_out(const Block* block) const {
    const Block* const loop = regions_.loop(block);
    if (!loop || !regions_.tree().dominates(block, loop->continue_target)) return nullptr;
    return Regions::sole_way_into(loop);
  }

  Block* outermost_target(const Block* block, uint32_t earliest) const {
    Block* target = way_out(block);
    for (unsigned loops = 1; loops < max_loops_left; ++loops) {
      Block* const further = way_out(target);
      if (!further || further->index < earliest) break;
      target = further;
    }
    return target;
  }

  /// Gives up the moves of mere names, such as members and pointers, unless real work takes them along. Returns
  /// whether any move is left.
  bool form_groups() {
    bool has_work = false;
    for (MovePlan::Move& move : reversed(plan_.moves())) {
      const Inst& inst = module_[move.value];
      const bool is_work = !module_[inst.type].has(Flag::Opaque) && cost(module_, move.value) != 0;
      if (!is_work && !is_input_.contains(move.value)) move.target = nullptr;
      has_work |= is_work;
      for (const Value operand : inst.ids()) {
        const MovePlan::Move* const source = plan_.find(operand);
        if (!source) continue;
        (move.target ? is_input_ : is_output_).insert(operand);
        if (move.target) plan_.join(*source, move);
      }
    }
    return has_work;
  }

  /// By the leader of each group.
  Vector<bool> choose_groups() {
    const std::span<const MovePlan::Move> moves = plan_.moves();
    for (const MovePlan::Move& move : moves) {
      if (!move.target) continue;
      MovePlan::Balance& balance = plan_.balance(move);
      balance.work += cost(module_, move.value);
      if (is_output_.contains(move.value) || !is_input_.contains(move.value))
        balance.registers += scalar_count(module_, module_.type(move.value));
    }
    Vector<uint32_t> pressure = estimate_loop_pressure(function_, constructs(function_));
    Vector<bool> pays(function_.arena(), moves.size());
    for (uint32_t i = 0; i < moves.size(); ++i) {
      if (!moves[i].target || plan_.leader(moves[i]) != i) continue;
      const auto [work, registers] = moves[i].balance;
      uint32_t& live = pressure[moves[i].target->successor(0)->index];
      pays[i] = work >= registers * price_of_register(live + registers);
      if (pays[i]) live += static_cast<uint32_t>(registers);
    }
    return pays;
  }

  Function& function_;
  Module& module_;
  const Regions& regions_;
  MovePlan plan_;
  ValueSet is_output_;  // used by an instruction that stays in a loop
  ValueSet is_input_;   // used by one that moves
  ValueSet is_speculative_;
};

}  // namespace

void hoist_from_loops(Function& function, const Regions& regions) { Hoister(function, regions).run(); }

}  // namespace hone
