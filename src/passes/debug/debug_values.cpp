#include "passes/debug/debug_values.h"

#include "ir/constants.h"
#include "ir/types.h"

namespace hone {
namespace {

// The OpenCL set has a literal where the other has a constant. In both, Deref is operation 0.
bool is_deref(const Module& module, const Inst& operation) {
  if (!is_debug_global(operation, spv::DebugOp::Operation)) return false;
  if (operation.literals().size() == 2) return operation.literal(1) == 0;
  return operation.ids().size() == 2 && integer_value(module, operation.id(1)) == uint64_t{0};
}

void mark_lost(Function& function, Value debug, bool keeps_type) {
  Module& module = function.module();
  const Inst& inst = module[debug];
  if (inst.has(Flag::Erased)) return;
  const size_t count = inst.ids().size();
  size_t lasting = count;  // how many ids from the front can be named anywhere
  module.for_each_operand(inst, [&](Value operand, uint32_t position) {
    const bool is_fleeting = module.block(operand) || module[operand].has(Flag::Erased);
    if (is_fleeting && position != debug_operand::described) lasting = std::min<size_t>(lasting, position);
  });
  if (inst.op != Op::DebugValue || lasting < debug_operand::indices || declared_memory(module, debug))
    return function.erase(debug);
  // Without an index, all that it could have chosen is lost.
  if (lasting != count) function.rewrite(debug, inst.op, inst.ids().first(lasting), inst.literals());
  const Type type = keeps_type && lasting == count ? module.type(inst.id(debug_operand::described)) : Type{};
  function.set_operand(debug, debug_operand::described, lost_value(module, inst, type));
}

}  // namespace

bool can_describe_values(const Module& module) {
  return module.debug_import && module.extended_set(module.debug_import) != ExtendedSet::DebugInfo;
}

Value declared_memory(const Module& module, Value debug) {
  const Inst& inst = module[debug];
  if (inst.ids().size() <= debug_operand::expression) return {};
  const Inst& expression = module[module.resolve(inst.id(debug_operand::expression))];
  const size_t operations = inst.op == Op::DebugValue ? 1 : 0;
  if (expression.ids().size() != 1 + operations || !is_debug_global(expression, spv::DebugOp::Expression)) return {};
  const bool declares =
      inst.op == Op::DebugValue ? is_deref(module, module[expression.id(1)]) : inst.op == Op::DebugDeclare;
  return declares ? module.operand(debug, debug_operand::described) : Value{};
}

Value lost_value(Module& module, const Inst& debug, Type type) {
  const Type column = module.op(type) == Op::TypeMatrix ? module[type].id(0) : type;
  if (is_scalar_type(module[scalar_type(module, column)]) && can_phi(module, type)) return undef(module, type);
  return module.intern(Op::DebugInfo, debug.type, {debug.id(debug_operand::set)},
                       {static_cast<Word>(spv::DebugOp::InfoNone)});
}

void lose_value(Function& function, Value debug) { mark_lost(function, debug, true); }
void lose_value_with_its_type(Function& function, Value debug) { mark_lost(function, debug, false); }

Value describe_part(Function& function, Value debug, Value position, Value part, Literals path) {
  Module& module = function.module();
  const Inst& inst = module[debug];
  if (inst.ids().size() + path.size() > debug_operand::indices + max_indices) return {};
  Vector<Value> ids(module.arena());
  ids.assign(module.operands(inst));
  ids[debug_operand::described] = part;
  for (const Word index : path) ids.push_back(scalar_constant(module, uint_type(module), index));
  const Value copy = module.create(inst.op, inst.type, ids, inst.literals());
  function.insert(position, copy);
  module.set_location(copy, module.location(debug));
  return copy;
}

}  // namespace hone
