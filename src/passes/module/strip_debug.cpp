// Removes names, lines, source text and the debug information sets. A string stays if code uses it, as a printf does.
#include "ir/effects.h"
#include "passes/passes.h"

namespace hone {

void strip_debug(Module& module) {
  note_fired(module, Transformation::StripDebug);
  for (Function* function : module.functions()) {
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) {
        if (is_debug(module.op(value))) function->erase(value);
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
}

}  // namespace hone
