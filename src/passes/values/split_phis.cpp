// Turns a phi that is only taken apart into phis of the members in use.
//
//   s = phi(a, t);  t = insert(x, s, 1);  y = extract(s, 1);      =>      y = phi(extract(a, 1), x);
//
// The inserts between such phis go with them. Members that are composites themselves get their turn next.
#include "ir/types.h"
#include "passes/passes.h"
#include "passes/values/webs.h"

namespace hone {
namespace {

// Each level of nesting takes a walk. Deeper ones are left for the next time that the pass runs.
constexpr unsigned max_levels_split = 8;

/// A phi of vectors or matrices can only get shorter by it if some operand is put together from its members.
bool may_pay_to_split(const Module& module, Value phi) {
  const Type type = module.type(phi);
  const Op kind = module.op(type);
  if (kind == Op::TypeStruct || kind == Op::TypeArray) return can_phi(module, type);
  if ((kind != Op::TypeVector && kind != Op::TypeMatrix) || !can_phi(module, type)) return false;
  return std::ranges::any_of(module.operands(phi), [&](Value operand) {
    return module.op(operand) == Op::CompositeConstruct || module.op(operand) == Op::CompositeInsert;
  });
}

bool has_phi_to_split(const Function& function) {
  for (const Block* block : function.blocks()) {
    if (block->predecessors.size() < 2) continue;
    for (const Value phi : function.phis(block)) {
      if (may_pay_to_split(function.module(), phi)) return true;
    }
  }
  return false;
}

/// The phis of composites, and the inserts into them.
Vector<Value> phis_and_inserts(Function& function) {
  Module& module = function.module();
  Vector<Value> nodes(function.arena());
  ValueSet is_node(module);
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      const bool joins = inst.op == Op::Phi
                             ? member_count(module, inst.type) != 0 && can_phi(module, inst.type)
                             : inst.op == Op::CompositeInsert && is_node.contains(module.operand(value, 1));
      if (!joins) continue;
      is_node.insert(value);
      nodes.push_back(value);
    }
  }
  return nodes;
}

}  // namespace

void split_phis(Function& function) {
  for (unsigned level = 0; level < max_levels_split && has_phi_to_split(function); ++level) {
    if (!take_webs_apart(function, phis_and_inserts(function), nullptr, Transformation::SplitPhis)) break;
  }
}

}  // namespace hone
