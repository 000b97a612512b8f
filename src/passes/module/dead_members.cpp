// Removes the members of structs that nothing reads or addresses.
//
//   struct { a: Offset 0, b: Offset 16, c: Offset 32 }, c used   =>   struct { c: Offset 32 }
//
// What stays keeps its offset, and arrays keep their strides, so the application fills a block as before. A struct
// stays whole if another stage, another module or an instruction that is not understood here can see it.
#include "passes/debug/debug_values.h"
#include "passes/module/conversions.h"
#include "passes/module/member_uses.h"

namespace hone {
namespace {

class MemberRemover {
 public:
  MemberRemover(Module& module, const MemberUses& uses) : module_(module), uses_(uses), changing_(module) {}

  // Types change last, since the old indices are read against them.
  void run() {
    const auto is_changing = [&](Value part) { return changing_[part] != 0; };
    for (const Value global : module_.globals) {
      const Inst& inst = module_[global];
      if (info(inst.op).role != OpRole::Type) continue;
      if (uses_.shrinks(global) || std::ranges::any_of(inst.ids(), is_changing)) changing_.set(global, 1);
    }
    for (const Value value : uses_.dependents()) update(*module_.block(value)->function, value);
    for (Function* function : module_.functions()) function->sweep();

    for (const Value global : module_.globals) {
      const Inst& inst = module_[global];
      const bool is_list = inst.op == Op::ConstantComposite || inst.op == Op::SpecConstantComposite;
      if (is_list && uses_.shrinks(inst.type)) module_.rewrite(global, inst.op, survivors(inst.type, global), {});
    }
    for (const Value global : module_.globals) {
      if (module_.op(global) == Op::TypeStruct && uses_.shrinks(global)) shrink(global);
    }
    module_.note_change();
  }

 private:
  void update(Function& function, Value value) {
    const Inst& inst = module_[value];
    if (is_debug(inst.op)) {
      // A debugger would read the value by the type that the source has.
      const auto is_changing = [&](Value operand) { return changing_[module_.type(operand)] != 0; };
      if (std::ranges::any_of(module_.operands(inst), is_changing)) lose_value(function, value);
    } else if (inst.op == Op::CompositeConstruct) {
      if (uses_.shrinks(inst.type)) function.rewrite(value, inst.op, survivors(inst.type, value));
    } else {
      update_path(function, value);
    }
  }

  void update_path(Function& function, Value value) {
    const Inst& inst = module_[value];
    bool leads_nowhere = false;
    for_each_member_step(module_, value, [&](Type type, uint32_t member, size_t position) {
      if (!uses_.shrinks(type)) return;
      const std::optional<uint32_t> index = uses_.new_index(type, member);
      leads_nowhere |= !index;
      if (!index || index == member) return;
      if (!indexes_by_literals(inst.op))
        return function.set_operand(value, position, scalar_constant(module_, module_.type(inst.id(position)), *index));
      Vector<Word> indices(module_.arena());
      indices.assign(inst.literals());
      indices[position] = *index;
      function.rewrite(value, inst.op, inst.ids(), indices);
    });
    // Only an insert names a member without using it.
    if (leads_nowhere) function.replace(value, inst.id(1));
  }

  /// Of the operands of `list`, which has one for each member of `type`.
  std::span<const Value> survivors(Type type, Value list) {
    survivors_.clear();
    module_.for_each_operand(module_[list], [&](Value operand, uint32_t member) {
      if (uses_.new_index(type, member)) survivors_.push_back(operand);
    });
    return survivors_;
  }

  void shrink(Type type) {
    module_.remove_annotations_if(type, [&](const Inst& annotation) {
      return is_about_member(annotation.op) && !uses_.new_index(type, annotation.literal(0));
    });
    module_.for_each_annotation(type, [&](Value annotation) {
      if (!is_about_member(module_.op(annotation))) return;
      Word& member = module_.literals_to_fill(annotation).front();
      member = uses_.new_index(type, member).value_or(0);
    });
    module_.rewrite(type, Op::TypeStruct, survivors(type, type), {});
  }

  static bool is_about_member(Op op) {
    return op == Op::MemberName || op == Op::MemberDecorate || op == Op::MemberDecorateString ||
           op == Op::MemberDecorateIdEXT;
  }

  Module& module_;
  const MemberUses& uses_;
  ValueMap<uint32_t> changing_;  // the types that shrink, hold one that does, or point to one
  Vector<Value> survivors_{module_.arena()};
};

}  // namespace

void eliminate_dead_members(Module& module, const Request& /*request*/) {
  // A kernel's layout is implicit, so that each member decides where the next one lies.
  if (module.has(Feature::Kernel) || module.has(Feature::PhysicalPointers)) return;
  module.sweep_globals();
  const MemberUses uses(module);
  if (uses.has_unused_members()) MemberRemover(module, uses).run();
}

}  // namespace hone
