// Makes instructions at one place in a function. They take the source location of the instruction there.
#pragma once

#include "ir/function.h"
#include "ir/types.h"

namespace hone {

class Builder {
 public:
  static Builder before(Function& function, Value position) { return {function, position}; }

  Value emit(Op op, Type type, Ids ids, Literals literals = {}) {
    return place(module_.create(op, type, ids, literals));
  }

  Value clone(Value original) { return place(module_.clone(original)); }

  Value load(Value pointer) { return emit(Op::Load, pointee(module_, module_.type(pointer)), {pointer}); }
  Value store(Value pointer, Value value) { return emit(Op::Store, {}, {pointer, value}); }
  Value extract(Value composite, Word index) {
    return emit(Op::CompositeExtract, member_type(module_, module_.type(composite), index), {composite}, {index});
  }

 private:
  Builder(Function& function, Value position) : function_(function), module_(function.module()), position_(position) {}

  Value place(Value value) {
    function_.insert(position_, value);
    module_.set_location(value, module_.location(position_));
    return value;
  }

  Function& function_;
  Module& module_;
  Value position_;
};

/// Whether a pointer or handle, which no phi can carry, may be computed a second time wherever its operands reach.
inline bool can_make_again(const Module& module, Value value) {
  const Inst& inst = module[value];
  switch (inst.op) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain:
    case Op::ImageTexelPointer:
    case Op::CopyObject:
    case Op::SampledImage:
    case Op::Image: return true;
    case Op::Load: return is_pointer_to(module, module.type(inst.id(0)), spv::StorageClass::UniformConstant);
    default: return false;
  }
}

/// A phi that takes `operand` from every predecessor.
inline Value add_phi(Function& function, Block* block, Type type, Value operand) {
  Module& module = function.module();
  const Value phi = module.create(Op::Phi, type);
  module.resize_ids(phi, block->predecessors.size());
  std::ranges::fill(module.ids_to_fill(phi), operand);
  function.insert(function.first(block), phi);
  return phi;
}

inline Value add_variable(Function& function, Type type, Value initializer = {}) {
  Module& module = function.module();
  // A constant can have undefined members, but OpUndef is no initializer.
  if (module.op(initializer) == Op::Undef) initializer = {};
  const Value variable =
      module.create(Op::Variable, local_pointer_to(module, type), Ids(&initializer, initializer ? 1 : 0),
                    {static_cast<Word>(spv::StorageClass::Function)});
  function.insert(function.first(function.entry()), variable);
  return variable;
}

}  // namespace hone
