// Marks the instructions that an Invariant output depends on.
//
//   invariant out p;  p = m * v;      =>      p = exact(m * v);
//
// Another shader has to get the same bits from the same expression, whatever else it computes. So no liberty may be
// taken with any of them. The search errs toward marking: it ignores the order of stores, and takes in every branch.
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/users.h"
#include "passes/passes.h"

namespace hone {
namespace {

class InvariantMarker {
 public:
  explicit InvariantMarker(Module& module) : module_(module), reached_(module), sources_(module) {}

  void run() {
    for (const Value global : module_.globals) {
      if (is_variable(module_.op(global)) && is_invariant(global)) reach(global);
    }
    for (const Function* function : module_.functions()) survey(*function);
    while (!pending_.empty()) {
      const Value value = pending_.pop_back();
      for (const Value source : sources_[value]) reach(source);
      const Block* const block = module_.block(value);
      if (!block) continue;
      for (const Value operand : module_.operands(value)) reach(operand);
      if (module_[value].type) block->function->set_flags(value, module_[value].flags | Flags{Flag::Invariant});
    }
  }

 private:
  bool is_invariant(Value variable) const {
    const Type type = without_arrays(module_, pointee(module_, module_.type(variable)));
    return has_decoration(module_, variable, spv::Decoration::Invariant) ||
           any_member_has(module_, type, spv::Decoration::Invariant);
  }

  void survey(const Function& function) {
    const Value declaration = function.declaration();
    // A parameter comes from the calls, and a call gives whatever its callee returns or writes through one.
    for (const Value parameter : function.parameters()) {
      sources_.add(parameter, declaration);
      sources_.add(declaration, parameter);
    }
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        const Inst& inst = module_[value];
        if (inst.op == Op::BranchConditional || inst.op == Op::Switch) reach(value);
        if (inst.op == Op::ReturnValue) sources_.add(declaration, value);
        if (inst.op == Op::FunctionCall) sources_.add(inst.id(0), value);
        if (effect(inst.op) == Effect::Unknown) note_writes(value);
      }
    }
  }

  void note_writes(Value writer) {
    for (const Value operand : module_.operands(writer)) {
      const Op type = module_.op(module_.type(operand));
      if (type != Op::TypePointer && type != Op::TypeUntypedPointerKHR) continue;
      const Value root = root_pointer(module_, operand);
      sources_.add(root, writer);
      if (!is_variable(module_.op(root)) && module_.op(root) != Op::FunctionParameter) reach(writer);
    }
  }

  void reach(Value value) {
    if (reached_.insert(value)) pending_.push_back(value);
  }

  Module& module_;
  ValueSet reached_;
  Users sources_;  // what each value depends on besides its operands
  Vector<Value> pending_{module_.arena()};
};

}  // namespace

void mark_invariant(Module& module) {
  if (module.has(Feature::HasInvariant)) InvariantMarker(module).run();
}

}  // namespace hone
