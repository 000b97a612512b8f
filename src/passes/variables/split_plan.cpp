#include "passes/variables/split_plan.h"

namespace hone {
namespace {

// A load, store or copy of the whole becomes one for each piece.
constexpr uint32_t max_pieces_moved = 32;
// The columns of a constant are new constants, however few distinct rows it has.
constexpr uint32_t max_weight_transposed = 4096;

}  // namespace

SplitPlan::SplitPlan(Module& module, const ModuleVariables& variables, const Shapes& shapes)
    : module_(module),
      shapes_(shapes),
      is_split_(module.arena(), shapes.end()),
      has_split_(module.arena(), shapes.end()),
      pieces_(module.arena(), shapes.end(), 1) {
  for (uint32_t node = 1; node < shapes.end(); ++node) {
    const ShapeUse& use = shapes.use(node);
    is_split_[shapes.leader(node)] = shapes[node].is_aggregate() && use.is_indexed && !use.is_dynamic && !use.is_pinned;
  }
  decide();
  if (!splits_anything()) return;
  stay_within_limits(variables);
  // What was kept whole for the sake of one variable is so in the others that share it. That raises no new objection.
  decide();
}

void SplitPlan::decide() {
  for (uint32_t node = shapes_.end() - 1; node > 0; --node) {
    count_pieces(node);
    if (has_split(node) && must_stay_whole(node)) keep_whole(node);
  }
}

void SplitPlan::count_pieces(uint32_t node) {
  const ShapeNode& shape = shapes_[node];
  bool has_split_below = false;
  uint64_t pieces = 0;
  for (uint32_t member = node + 1; member < node + shape.size; member += shapes_[member].size) {
    has_split_below |= has_split(member);
    pieces += pieces_[member];
  }
  // On its own, a struct is a matter for scalar replacement.
  if (shape.kind == ShapeNode::Struct && !has_split_below && !shapes_.use(node).is_in_array)
    is_split_[shapes_.leader(node)] = false;
  if (shape.kind == ShapeNode::Array && is_split(node)) pieces *= member_count(module_, shape.type);
  has_split_[node] = has_split_below || is_split(node);
  pieces_[node] = has_split(node) ? static_cast<uint32_t>(std::min<uint64_t>(pieces, UINT32_MAX)) : 1;
}

bool SplitPlan::must_stay_whole(uint32_t node) const {
  const ShapeUse& use = shapes_.use(node);
  if (use.is_moved_whole && pieces_[node] > max_pieces_moved) return true;
  if (is_split(node)) return false;
  return shapes_[node].kind == ShapeNode::Struct || use.is_loaded_whole || use.is_stored_whole ||
         (use.is_filled && shapes_[node].weight > max_weight_transposed);
}

void SplitPlan::keep_whole(uint32_t node) {
  for (uint32_t at = node; at < node + shapes_[node].size; ++at) {
    is_split_[shapes_.leader(at)] = has_split_[at] = false;
    pieces_[at] = 1;
  }
}

void SplitPlan::stay_within_limits(const ModuleVariables& variables) {
  uint64_t room = variables.room();
  for (uint32_t i = 0; i < variables.all().size(); ++i) {
    const uint32_t root = shapes_.root(i);
    if (!has_split(root)) continue;
    uint64_t touched = 0;
    variables.for_each_access(variables.all()[i], [&](const VariableAccess& access) {
      if (access.kind == VariableAccess::Read || access.kind == VariableAccess::Write)
        touched += pieces_[shapes_.place(access).node];
    });
    const uint64_t needed = std::min<uint64_t>(touched, pieces_[root]);
    if (needed <= room) {
      room -= needed;
    } else {
      keep_whole(root);
    }
  }
}

}  // namespace hone
