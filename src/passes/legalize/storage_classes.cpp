// DXC types every pointer parameter as a pointer to a local, whatever it passes. Once the call is inlined:
//
//   p = AccessChain ptr<Function, T> shared 1    =>    p = AccessChain ptr<Workgroup, T> shared 1
//
// A buffer's structs and arrays have a layout, and so are other types than a local's. Loads and stores convert.
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/legalize/legalize.h"
#include "passes/memory/layout_twins.h"

namespace hone {
namespace {

constexpr unsigned max_members_converted = 1024;

/// None if the indices lead nowhere.
Type type_reached(const Module& module, Type type, std::span<const Value> indices) {
  for (const Value index : indices) {
    const Inst& inst = module[type];
    if (inst.op == Op::TypeStruct) {
      type = member_type(module, type, integer_value(module, index).value_or(UINT64_MAX));
    } else if (inst.op != Op::TypePointer && !inst.ids().empty() && info(module.op(inst.id(0))).role == OpRole::Type) {
      type = inst.id(0);
    } else {
      return {};
    }
  }
  return type;
}

class PointerRetyper {
 public:
  explicit PointerRetyper(Function& function) : function_(function), module_(function.module()) {}

  void run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) visit(value, module_[value]);
    }
  }

 private:
  void visit(Value value, const Inst& inst) {
    switch (inst.op) {
      case Op::AccessChain:
      case Op::InBoundsAccessChain: return retype_chain(value, inst);
      case Op::CopyObject:
      case Op::Select:
      case Op::Phi: return retype_copy(value, inst);
      case Op::Load: return convert_load(value, inst);
      case Op::Store: return convert_store(value);
      default: return;
    }
  }

  void retype_chain(Value chain, const Inst& inst) {
    const std::span<const Value> operands = module_.operands(inst);
    const Type base = module_.type(operands[0]);
    if (!module_[base].has(Flag::Opaque) || !pointee(module_, base) || !pointee(module_, inst.type)) return;
    const Word storage = module_[base].literal(0);
    const Type reached = type_reached(module_, pointee(module_, base), operands.subspan(1));
    if (!reached || (reached == pointee(module_, inst.type) && storage == module_[inst.type].literal(0))) return;
    function_.set_type(chain, module_.intern(Op::TypePointer, {}, {reached}, {storage}));
  }

  /// In a loop a phi's later operands follow from the phi itself, so those that come before it decide.
  void retype_copy(Value value, const Inst& inst) {
    if (!pointee(module_, inst.type)) return;
    const std::span<const Value> operands = module_.operands(inst);
    const Block* const block = module_.block(value);
    const auto is_missing = [&](Value id) { return module_.op(id) == Op::Undef || module_.op(id) == Op::ConstantNull; };
    const size_t first = inst.op == Op::Select ? 1 : 0;
    Type type{};
    for (size_t i = first; i < operands.size(); ++i) {
      if (is_missing(operands[i]) || (inst.op == Op::Phi && is_back_edge(block->predecessor(i), block))) continue;
      if (type && type != module_.type(operands[i])) return;
      type = module_.type(operands[i]);
    }
    if (type == inst.type || !pointee(module_, type)) return;
    function_.set_type(value, type);
    for (size_t i = first; i < operands.size(); ++i) {
      if (is_missing(operands[i])) function_.set_operand(value, i, module_.intern(module_.op(operands[i]), type));
    }
  }

  bool are_twins(Type from, Type to) const {
    unsigned budget = max_members_converted;
    return from != to && can_convert_layout(module_, from, to, budget);
  }

  void convert_load(Value load, const Inst& inst) {
    const Type stored = pointee(module_, module_.type(module_.operand(load, 0)));
    if (!are_twins(stored, inst.type)) return;
    Builder builder = Builder::before(function_, load);
    const Value copy = builder.clone(load);
    function_.set_type(copy, stored);
    function_.replace(load, convert_layout(module_, builder, copy, inst.type));
  }

  void convert_store(Value store) {
    const Value object = module_.operand(store, 1);
    const Type stored = pointee(module_, module_.type(module_.operand(store, 0)));
    if (!are_twins(module_.type(object), stored)) return;
    Builder builder = Builder::before(function_, store);
    function_.set_operand(store, 1, convert_layout(module_, builder, object, stored));
  }

  Function& function_;
  Module& module_;
};

}  // namespace

void retype_pointers(Function& function) { PointerRetyper(function).run(); }

}  // namespace hone
