#include "passes/lowering/storage.h"

#include "ir/decorations.h"
#include "ir/effects.h"

namespace hone {
namespace {

bool can_copy_logically(const Module& module) { return module.version >= spirv_version(1, 4); }

bool is_struct_or_array(const Module& module, Type type) {
  return module.op(type) == Op::TypeStruct || module.op(type) == Op::TypeArray;
}

bool belongs_to_an_interface(const Module& module, Type type) {
  return has_decoration(module, type, spv::Decoration::ArrayStride) ||
         has_decoration(module, type, spv::Decoration::Block) ||
         any_member_has(module, type, spv::Decoration::Offset) ||
         any_member_has(module, type, spv::Decoration::BuiltIn);
}

}  // namespace

bool Storage::can_hold(Value value) const {
  const Inst& inst = module_[value];
  if (!module_.block(value) || !can_phi(module_, inst.type) || is_variable(inst.op) || is_debug(inst.op)) return false;
  // A rounded conversion may feed nothing but its own store.
  if (has_decoration(module_, value, spv::Decoration::FPRoundingMode) && module_.has(Feature::Structured)) return false;
  return can_copy_logically(module_) ||
         !any_member_has(module_, without_arrays(module_, inst.type), spv::Decoration::BuiltIn);
}

Value Storage::add_variable_for(Value value) {
  const Type type = module_.type(value);
  const Value variable = add_variable(function_, plain_type(type));
  function_.set_flags(variable, module_[value].flags & Flags{Flag::RelaxedPrecision});
  if (is_pointer_to(module_, without_arrays(module_, type), spv::StorageClass::PhysicalStorageBuffer))
    decorate(module_, variable, spv::Decoration::AliasedPointer);
  return variable;
}

Value Storage::load(Value position, Value variable, Value value) {
  Builder builder = Builder::before(function_, position);
  Value result = builder.load(variable);
  if (module_.type(result) != module_.type(value))
    result = builder.emit(Op::CopyLogical, module_.type(value), {result});
  function_.set_flags(result, module_[value].flags & Flags{Flag::RelaxedPrecision, Flag::NonUniform});
  return result;
}

void Storage::store(Value position, Value variable, Value value) {
  Builder builder = Builder::before(function_, position);
  const Type type = pointee(module_, module_.type(variable));
  builder.store(variable, module_.type(value) == type ? value : builder.emit(Op::CopyLogical, type, {value}));
}

Value Storage::end_of(const Block* block) const {
  const Value terminator = function_.terminator(block);
  // This hint is about the branch that follows it.
  const Value previous = module_[terminator].previous();
  return module_.op(previous) == Op::LoopControlINTEL ? previous : terminator;
}

/// A local may not have offsets or strides in later versions of SPIR-V. It then gets a twin of the type without them.
Type Storage::plain_type(Type type) {
  if (!is_struct_or_array(module_, type) || !can_copy_logically(module_)) return type;
  Vector<Type> pending(function_.arena(), 1, type);
  while (!pending.empty()) {
    const Type whole = pending.back();
    const uint32_t count = pending.size();
    if (!plain_types_[whole]) {
      for (const Value part : module_[whole].ids()) {
        if (is_struct_or_array(module_, part) && !plain_types_[part]) pending.push_back(part);
      }
      if (pending.size() != count) continue;
      plain_types_.set(whole, copy_without_layout(whole));
    }
    pending.pop_back();
  }
  return plain_types_[type];
}

/// The type itself if it has no layout. Its parts must have their plain types.
Type Storage::copy_without_layout(Type type) {
  Vector<Value> parts(function_.arena());
  for (const Value part : module_[type].ids()) parts.push_back(plain_types_[part] ? plain_types_[part] : part);
  if (std::ranges::equal(parts, module_[type].ids()) && !belongs_to_an_interface(module_, type)) return type;
  return module_.intern(module_.op(type), {}, parts);
}

}  // namespace hone
