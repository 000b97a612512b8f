// Removes names, lines, source text and the debug information sets. A string stays if code uses it, as a printf does.
//
//   OpName %x "x";  OpLine %file 3 1;  %x = a + b      =>      %x = a + b
//
// None of these has a meaning when the shader runs.
#include "ir/constants.h"
#include "ir/effects.h"
#include "passes/debug/nonsemantic_extensions.h"
#include "passes/passes.h"

namespace hone {
namespace {

/// Gives `Flag::Localized` to the plain constants and the types that debug information names, be it for a line number
/// or a value. They then go with it, unless something else uses them.
class DebugNeeds {
 public:
  explicit DebugNeeds(Module& module) : module_(module), pending_(module.arena()) {}

  void add(Value value) {
    pending_.push_back(value);
    while (!pending_.empty()) {
      const Value global = pending_.pop_back();
      const Inst& inst = module_[global];
      const bool is_plain_value = (is_constant(inst.op) || inst.op == Op::Undef) && !inst.has(Flag::Decorated);
      if (inst.has(Flag::Localized) || !(is_plain_value || info(inst.op).role == OpRole::Type)) continue;
      module_.add_flags(global, {Flag::Localized});
      pending_.push_back(inst.type);
      pending_.append(inst.ids());
    }
  }

  void add_operands(Value debug) {
    add(module_.type(debug));
    for (const Value operand : module_.operands(debug)) add(operand);
  }

  void add_what_lies_outside_functions() {
    for (Location& location : module_.locations) location.for_each_value([&](Value value) { add(value); });
    for (const Vector<Value>* list : {&module_.globals, &module_.epilogue}) {
      for (const Value global : *list) {
        if (module_.op(global) == Op::DebugInfo) add_operands(global);
      }
    }
  }

  void release_those_that_stay() {
    for (const Value global : module_.globals) {
      if (!is_variable(module_.op(global))) module_.set_flags(global, module_[global].flags - Flags{Flag::Localized});
    }
  }

 private:
  Module& module_;
  Vector<Value> pending_;
};

}  // namespace

void strip_debug(Module& module) {
  note_fired(module, Transformation::StripDebug);
  const bool has_nonsemantic_set = module.debug_import && is_nonsemantic_set(module, module.debug_import);
  DebugNeeds needs(module);
  needs.add_what_lies_outside_functions();
  for (Function* function : module.functions()) {
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) {
        if (!is_debug(module.op(value))) continue;
        needs.add_operands(value);
        function->erase(value);
      }
    }
  }
  module.forget_locations();
  module.locations.truncate(1);
  for (Value value{1}; value.index < module.size(); ++value.index) {
    if (module.is_freed(value) || !module[value].has(Flag::Annotated)) continue;
    module.remove_annotations_if(value,
                                 [](const Inst& inst) { return inst.op == Op::Name || inst.op == Op::MemberName; });
  }
  module.note_change();
  remove_unused_globals(module, {GlobalKind::Debug});
  needs.release_those_that_stay();
  if (has_nonsemantic_set) erase_idle_nonsemantic_extensions(module);
  module.sweep_globals();
}

}  // namespace hone
