// Moves work down into the branch that uses it.
//
//   x = sin(a);  if (c) use(x);      =>      if (c) { x = sin(a); use(x); }
//
// An instruction then runs on some of the paths that it ran on before, so it need not be safe to speculate. It never
// enters a loop, and it leaves one if only the last trip's result is used.
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/debug/salvage.h"
#include "passes/motion/motion.h"
#include "passes/motion/move_plan.h"
#include "passes/transformation.h"

namespace hone {
namespace {

// Less work does not pay for the branch around it, which a driver could otherwise flatten.
constexpr int64_t min_sunk_work = 8;
constexpr int64_t sunk_work_per_register = 4;
constexpr unsigned max_loops_around_use = 16;

class Sinker {
 public:
  Sinker(Function& function, const Regions& regions)
      : function_(function),
        module_(function.module()),
        regions_(regions),
        stays_(module_),
        latest_(module_),
        last_fixed_use_(module_),
        plan_(module_),
        debug_(function.arena()) {}

  void run() {
    for (Block* block : reversed(function_.blocks())) {
      for (const Edge edge : block->successors) {
        for (const Value phi : function_.phis(edge.block)) note_use(module_.operand(phi, edge.position), block, true);
      }
      for (const Value value : function_.instructions_backward(block)) visit(value, block);
    }
    if (plan_.moves().empty()) return;
    weigh();
    Vector<Value> tops(function_.arena(), function_.blocks().size());
    for (const MovePlan::Move& move : plan_.moves()) {
      const MovePlan::Balance balance = plan_.balance(move);
      if (balance.work < std::max(min_sunk_work, balance.registers * sunk_work_per_register)) continue;
      Value& top = tops[move.target->index];
      move_before(function_, top ? top : function_.body(move.target), move.value);
      top = move.value;
      note_fired(module_, Transformation::CodeMotion);
    }
    for (const Value value : debug_) repair_debug(value);
  }

 private:
  void visit(Value value, Block* block) {
    const Inst& inst = module_[value];
    if (inst.op == Op::Phi) return;
    if (is_debug(inst.op)) return debug_.push_back(value);
    Block* const target = choose_target(value, block);
    if (target) plan_.add(value, target);
    Block* const place = target ? target : block;
    module_.for_each_operand_or_none(inst, [&](Value operand) { note_use(operand, place, !target); });
    // Shaders take derivatives in divergent code, and get away with it while the whole quad has the operands.
    if (effect(inst.op) != Effect::Derivative) return;
    for (const Value operand : inst.ids()) stays_.insert(operand);
  }

  HONE_ALWAYS_INLINE void note_use(Value value, Block* place, bool is_fixed) {
    const Block* const home = module_.block(value);
    stays_.insert(home == place ? value : Value{});
    if (home && home != place) note_distant_use(value, place, is_fixed);
  }

  HONE_NEVER_INLINE void note_distant_use(Value value, Block* place, bool is_fixed) {
    if (is_fixed && last_fixed_use_[value] == 0) last_fixed_use_.set(value, place->index + 1);
    const uint32_t latest = latest_[value];
    if (latest != 0) place = regions_.common_dominator(function_.blocks()[latest - 1], place);
    latest_.set(value, place->index + 1);
  }

  /// Null unless the instruction would run less often there.
  Block* choose_target(Value value, const Block* home) const {
    if (stays_.contains(value) || latest_[value] <= home->index + 1) return nullptr;
    Block* latest = function_.blocks()[latest_[value] - 1];
    for (unsigned loops = 0; regions_.loop(latest) && regions_.loop(latest)->index > home->index; ++loops) {
      if (loops == max_loops_around_use) return nullptr;
      latest = regions_.tree().parent(regions_.loop(latest));
    }
    const bool leaves_loop = regions_.loop(latest) != regions_.loop(home);
    Block* const start = regions_.start(latest);
    Block* const target = start->index > home->index ? start : leaves_loop ? latest : nullptr;
    // Nearly every trip ends in the continue construct, however many ways lead there.
    if (!target || target->continue_of || !can_move(module_, value)) return nullptr;
    return leaves_loop && names_resource(module_[value]) ? nullptr : target;
  }

  /// The index of a descriptor may be uniform in each trip, but not among invocations that left after different ones.
  bool names_resource(const Inst& inst) const {
    return std::ranges::any_of(inst.ids(), [&](Value id) { return module_[module_.type(id)].has(Flag::Opaque); });
  }

  // A group stops holding the results that others use, and starts to hold the operands that were dead by then.
  void weigh() {
    for (const MovePlan::Move& move : plan_.moves()) {
      for (const Value operand : module_[move.value].ids()) {
        if (const MovePlan::Move* const source = plan_.find(operand)) plan_.join(*source, move);
      }
    }
    ValueMap<uint32_t> held_for(module_);
    for (const MovePlan::Move& move : plan_.moves()) {
      MovePlan::Balance& balance = plan_.balance(move);
      balance.work += cost(module_, move.value);
      if (last_fixed_use_[move.value] != 0) balance.registers -= scalar_count(module_, module_.type(move.value));
      const uint32_t group = plan_.leader(move) + 1;
      for (const Value operand : module_[move.value].ids()) {
        const bool is_live_anyway = !module_.block(operand) || last_fixed_use_[operand] > move.target->index;
        if (is_live_anyway || plan_.find(operand) || held_for[operand] == group) continue;
        held_for.set(operand, group);
        balance.registers += scalar_count(module_, module_.type(operand));
      }
    }
  }

  void repair_debug(Value debug) {
    const Block* const place = module_.block(debug);
    Salvager(function_, [&](Value operand) {
      const Block* const home = module_.block(operand);
      return home && home != place && !regions_.tree().dominates(home, place);
    }).repair(debug);
  }

  Function& function_;
  Module& module_;
  const Regions& regions_;
  ValueSet stays_;  // has a use in its own block, or by a derivative
  // Both hold the index of a block plus one, or zero before the first use in another block.
  ValueMap<uint32_t> latest_;          // dominates all uses, if those that plan to move do
  ValueMap<uint32_t> last_fixed_use_;  // by an instruction that stays
  MovePlan plan_;
  Vector<Value> debug_;
};

}  // namespace

void sink_into_branches(Function& function, const Regions& regions) { Sinker(function, regions).run(); }

}  // namespace hone
