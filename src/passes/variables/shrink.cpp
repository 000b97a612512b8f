// Drops the vector components and the tail elements of a variable that are not both written and read.
//
//   vec4 a[200];  a[i & 3] = v;  use(a[j & 3].xz)      =>      vec2 a[4];  a[i & 3] = v.xz;  use(a[j & 3].xy)
//
// To store what is never read has no effect, and to read what is never written gives an undefined value. An index out
// of range is worse than that, so an array keeps all that a run-time index can reach, or else the index is clamped.
#include "analysis/cache.h"
#include "analysis/ranges.h"
#include "passes/passes.h"
#include "passes/variables/narrowing.h"

namespace hone {
namespace {

/// How many elements of an array its run-time indices can reach.
struct DynamicReach {
  uint32_t read = 0;
  uint32_t written = 0;
};

Vector<DynamicReach> find_dynamic_reach(Module& module, const Shapes& shapes, const Vector<bool>& is_narrowable) {
  Vector<DynamicReach> reaches(module.arena(), shapes.end());
  std::optional<Ranges> ranges;
  const Function* current = nullptr;
  for (const DynamicIndex& dynamic : shapes.dynamic_indices()) {
    const uint32_t leader = shapes.leader(dynamic.node);
    const uint32_t length = member_count(module, shapes[leader].type);
    uint32_t& reach = dynamic.is_write ? reaches[leader].written : reaches[leader].read;
    if (!is_narrowable[leader] || reach == length) continue;
    const Block* const block = module.block(dynamic.access);
    if (std::exchange(current, block->function) != block->function) {
      ranges.emplace(*block->function, dominance(*block->function));
    }
    // A negative index is out of range as it is, though a driver may take a narrow one for unsigned.
    const IntegerFacts facts = ranges->integer(dynamic.index, block);
    const bool may_wrap = facts.signed_min < 0 && module[module.type(dynamic.index)].literal(0) < 32;
    const int64_t last = may_wrap ? length : facts.signed_max;
    reach = std::max(reach, static_cast<uint32_t>(std::clamp<int64_t>(last, 0, length - 1)) + 1);
  }
  return reaches;
}

Narrowing shrink_array(uint32_t length, const ShapeUse& use, DynamicReach dynamic) {
  const uint32_t needed = std::min({length, std::max(use.read, dynamic.read), std::max(use.written, dynamic.written)});
  if (needed == 0) return {};
  const uint32_t in_range = std::max({needed, dynamic.read, dynamic.written});
  // Stores that nothing reads go to a spare element. In shared memory, accesses that were apart would race there.
  const uint32_t clamped = needed + (dynamic.written > needed ? 1 : 0);
  if (!use.is_shared && clamped <= in_range / 2) return {.kept = clamped, .clamps = true};
  return in_range < length ? Narrowing{.kept = in_range} : Narrowing{};
}

Narrowing shrink_vector(uint32_t width, const ShapeUse& use) {
  const uint32_t all = (1U << width) - 1;
  const uint32_t needed = use.read & use.written & all;
  return needed != 0 && needed != all ? Narrowing{.kept = needed} : Narrowing{};
}

bool may_shrink(const Module& module, const SurveyedVariable& variable) {
  return is_aggregate(module, variable.type) || is_vector(module, variable.type);
}

}  // namespace

void shrink_variables(Module& module, ModuleVariables& variables) {
  if (!variables.refresh()) return;
  Shapes shapes(module, variables, Shapes::Extracts::Followed, may_shrink);
  if (shapes.empty()) return;
  Vector<bool> is_narrowable = find_narrowable(shapes, module.arena());
  // The rows of a shared tile are padded on purpose, so that a column lies in several banks.
  for (uint32_t node = 1; node < shapes.end(); ++node) {
    const ShapeUse& use = shapes.use(node);
    if (shapes[node].kind == ShapeNode::Array && use.is_shared && use.is_in_array) is_narrowable[node] = false;
  }

  const Vector<DynamicReach> reaches = find_dynamic_reach(module, shapes, is_narrowable);
  Vector<Narrowing> plan(module.arena(), shapes.end());
  for (uint32_t node = 1; node < shapes.end(); ++node) {
    if (shapes.leader(node) != node || !is_narrowable[node]) continue;
    const uint32_t count = member_count(module, shapes[node].type);
    if (shapes[node].kind == ShapeNode::Array) plan[node] = shrink_array(count, shapes.use(node), reaches[node]);
    if (shapes[node].kind == ShapeNode::Vector) plan[node] = shrink_vector(count, shapes.use(node));
  }
  narrow_variables(module, variables, shapes, plan, Transformation::ShrinkVariables);
}

}  // namespace hone
