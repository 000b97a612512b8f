#include "analysis/soundness.h"

namespace hone {
namespace {

const char* edge_fault(const Constructs& constructs, const Block* from, const Nesting& start, const Block* to) {
  if (is_back_edge(from, to)) {
    const bool closes_loop = to == start.loop && start.in_continue;
    return closes_loop ? nullptr : "branches back from outside a continue construct";
  }
  if (to->continue_of && to->continue_of != to) {
    if (to->merge_of) return "branches to a block that is both a merge and a continue target";
    return to->continue_of == start.loop && !start.in_continue ? nullptr : "branches to another loop's continue target";
  }
  if (const Block* const header = to->merge_of) {
    const bool may_leave = header == start.construct || header == start.loop || header == start.switch_header;
    return may_leave ? nullptr : "branches to the merge of a construct that it may not leave";
  }
  return constructs[to] == start ? nullptr : "branches into another construct";
}

/// A branch needs no merge if one of its ways leaves the construct, or joins another arm or case of it.
bool forks_without_merge(const Block* block, const Nesting& start) {
  if (block->successors.size() < 2 || block->header == Header::Selection) return false;
  const auto is_accounted_for = [&](Edge edge) {
    if (edge.block->is_exit() || is_back_edge(block, edge.block)) return true;
    return start.construct != block && std::ranges::count(edge.block->predecessors, start.construct, &Edge::block) != 0;
  };
  return block->successors.size() > 2 || std::ranges::none_of(block->successors, is_accounted_for);
}

const char* header_fault(const Block* header) {
  if (header->merge && is_back_edge(header, header->merge)) return "has a merge that comes before it";
  if (header->continue_target && header->continue_target->index < header->index) {
    return "has a continue target that comes before it";
  }
  const auto back_edges =
      std::ranges::count_if(header->predecessors, [&](Edge edge) { return is_back_edge(edge.block, header); });
  return back_edges > 1 ? "has more than one back edge" : nullptr;
}

}  // namespace

std::optional<StructureFault> find_structure_fault(const Function& function, const Constructs& constructs) {
  if (!function.module().has(Feature::Structured)) return std::nullopt;
  for (Block* block : function.blocks()) {
    if (const char* cause = block->is_header() ? header_fault(block) : nullptr) return StructureFault{block, cause};
    const Nesting start = constructs.at_end(block);
    if (forks_without_merge(block, start)) return StructureFault{block, "branches two ways without a merge"};
    for (const Edge edge : block->successors) {
      if (const char* cause = edge_fault(constructs, block, start, edge.block)) return StructureFault{block, cause};
    }
  }
  return std::nullopt;
}

std::optional<DominanceFault> find_dominance_fault(const Function& function, const Dominance& dominance) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value user : function.instructions(block)) {
      const Inst& inst = module[user];
      const std::span<const Value> operands = module.operands(inst);
      for (size_t i = 0; i < operands.size(); ++i) {
        const Block* const home = module.block(operands[i]);
        const Block* const place = inst.op == Op::Phi ? block->predecessor(i) : block;
        if (!home || home == place) continue;
        if (module[operands[i]].has(Flag::Erased) || !dominance.dominates(home, place)) {
          return DominanceFault{user, operands[i]};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace hone
