#include "analysis/pressure.h"

#include "ir/effects.h"
#include "ir/speculation.h"
#include "ir/value_map.h"

namespace hone {
namespace {

/// Turns a number for each block into the greatest of each loop, at its header.
void take_maxima_over_loops(const Function& function, const Constructs& constructs, Vector<uint32_t>& numbers) {
  for (const Block* block : reversed(function.blocks())) {
    if (const Block* const loop = constructs[block].loop)
      numbers[loop->index] = std::max(numbers[loop->index], numbers[block->index]);
  }
}

}  // namespace

Vector<uint32_t> estimate_loop_pressure(const Function& function, const Constructs& constructs) {
  Module& module = function.module();
  const size_t count = function.blocks().size();
  Vector<uint32_t> loop_end(function.arena(), count);
  for (uint32_t i = 0; i < count; ++i) loop_end[i] = i + 1;
  take_maxima_over_loops(function, constructs, loop_end);

  Vector<uint32_t> live(function.arena(), count + 1);  // at first, how that differs from the block before
  ValueMap<uint32_t> live_until(module);               // the first block that it is not live into
  Vector<uint32_t> open_loops(function.arena());
  const auto note_use = [&](Value value, const Block* place) {
    const Block* const home = module.block(value);
    if (!home || (home == place && module.op(value) != Op::Phi)) return;
    // A value from outside a loop is needed again in the next trip.
    const uint32_t* const loop = std::ranges::upper_bound(open_loops, home->index);
    const uint32_t end = loop == open_loops.end() ? place->index + 1 : loop_end[*loop];
    const uint32_t start = std::max(live_until[value], home->index + (module.op(value) == Op::Phi ? 0 : 1));
    if (end <= start) return;
    const unsigned scalars = scalar_count(module, module.type(value));
    live[start] += scalars;
    live[end] -= scalars;
    live_until.set(value, end);
  };

  for (const Block* block : function.blocks()) {
    while (!open_loops.empty() && loop_end[open_loops.back()] <= block->index) open_loops.pop_back();
    if (block->is_loop()) open_loops.push_back(block->index);
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op == Op::Phi || is_debug(inst.op)) continue;
      module.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) { note_use(operand, block); });
    }
    for (const Edge edge : block->successors) {
      for (const Value phi : function.phis(edge.block)) note_use(module.operand(phi, edge.position), block);
    }
  }
  for (uint32_t i = 1; i < count; ++i) live[i] += live[i - 1];
  take_maxima_over_loops(function, constructs, live);
  return live;
}

}  // namespace hone
