#include "passes/features/memory_operands.h"

#include "ir/builder.h"
#include "passes/features/memory_names.h"

namespace hone {
namespace {

/// Visits the id parameters that the mask calls for, in their order.
template <class Operands, class Visit>
void for_each_id_parameter(Operands& operands, Visit visit) {
  using enum spv::MemoryAccess;
  if (has_bit(operands.mask, MakePointerAvailable)) visit(operands.available_scope);
  if (has_bit(operands.mask, MakePointerVisible)) visit(operands.visible_scope);
  if (has_bit(operands.mask, AliasScopeINTELMask)) visit(operands.alias_scope);
  if (has_bit(operands.mask, NoAliasINTELMask)) visit(operands.no_alias);
}

void set_memory_operands(Function& function, Value access, const MemoryOperands& operands) {
  AccessOperands all(function.module(), access, function.module()[access].ids().size());
  all.first = operands;
  all.write(function, access);
}

}  // namespace

AccessOperands::AccessOperands(const Module& module, Value access, size_t fixed) : fixed_count(fixed) {
  const Inst& inst = module[access];
  size_t next_id = fixed;
  size_t next_literal = 0;
  const auto read = [&] {
    MemoryOperands operands{.mask = inst.literal(next_literal++)};
    if (has_bit(operands.mask, spv::MemoryAccess::Aligned)) operands.alignment = inst.literal(next_literal++);
    for_each_id_parameter(operands, [&](Value& parameter) { parameter = module.operand(access, next_id++); });
    return operands;
  };
  if (!inst.literals().empty()) first = read();
  has_second = next_literal < inst.literals().size();
  second = has_second ? read() : first;
}

void AccessOperands::write(Function& function, Value access) const {
  const Inst& inst = function.module()[access];
  Vector<Value> ids(function.arena());
  Vector<Word> literals(function.arena());
  ids.assign(inst.ids().first(fixed_count));
  const auto append = [&](const MemoryOperands& operands) {
    literals.push_back(operands.mask);
    if (has_bit(operands.mask, spv::MemoryAccess::Aligned)) literals.push_back(operands.alignment);
    for_each_id_parameter(operands, [&](Value parameter) { ids.push_back(parameter); });
  };
  if (first.mask != 0 || has_second) append(first);
  if (has_second) append(second);
  function.rewrite(access, inst.op, ids, literals);
}

Type copied_type(const Module& module, Value copy) {
  const Type target = pointee(module, module.type(module.operand(copy, 0)));
  return target ? target : pointee(module, module.type(module.operand(copy, 1)));
}

SplitCopy split_copy(Function& function, Value copy) {
  const Module& module = function.module();
  const Type type = copied_type(module, copy);
  const bool is_small_aggregate =
      module[type].has(Flag::StorageOnly) && (module.op(type) == Op::TypeStruct || module.op(type) == Op::TypeArray);
  if (module.op(copy) != Op::CopyMemory || !type || is_small_aggregate) {
    throw InputError("the copy to " + describe_memory(module, module.operand(copy, 0)) +
                     " cannot be turned into a load and a store");
  }
  AccessOperands operands(module, copy, 2);
  operands.first.remove(spv::MemoryAccess::MakePointerVisible);
  operands.second.remove(spv::MemoryAccess::MakePointerAvailable);

  Builder builder = Builder::before(function, copy);
  const Value load = builder.emit(Op::Load, type, {module.operand(copy, 1)});
  const Value store = builder.store(module.operand(copy, 0), load);
  set_memory_operands(function, load, operands.second);
  set_memory_operands(function, store, operands.first);
  function.erase(copy);
  return {load, store};
}

Value split_second_result(Function& function, Value value) {
  Module& module = function.module();
  const Value pointer = module.operand(value, 1);
  const Type second = pointee(module, module.type(pointer));
  if (!second) throw InputError("the second result of Modf or Frexp goes through no typed pointer");
  const Type pair = module.intern(Op::TypeStruct, {}, {module.type(value), second});

  Builder builder = Builder::before(function, value);
  const Op op = module.op(value) == Op::GlslModf ? Op::GlslModfStruct : Op::GlslFrexpStruct;
  const Value both = builder.emit(op, pair, {module.operand(value, 0)});
  function.set_flags(both, module[value].flags & obligations);
  const Value store = builder.store(pointer, builder.extract(both, 1));
  if (is_pointer_to(module, module.type(pointer), spv::StorageClass::PhysicalStorageBuffer)) {
    const Inst& scalar = module[scalar_type(module, second)];
    const Word alignment = scalar.literals().empty() ? 1 : scalar.literal(0) / 8;
    set_memory_operands(function, store, {static_cast<Word>(spv::MemoryAccess::Aligned), alignment});
  }
  function.rewrite(value, Op::CompositeExtract, {both}, {0});
  return store;
}

}  // namespace hone
