#include "passes/module/merge_globals.h"

#include "analysis/cache.h"

namespace hone {

void finish_merging_globals(Module& module) {
  for (Function* function : module.functions()) {
    function->sweep();
    drop_analyses(*function);
  }
  for (Value value{1}; value.index < module.size(); ++value.index) {
    if (module.is_freed(value)) continue;
    module.set_type(value, module.resolve(module.type(value)));
    for (Value& operand : module.ids_to_fill(value)) operand = module.resolve(operand);
  }
  const auto update = [&](Value& value) { value = module.resolve(value); };
  for (Location& location : module.locations) location.for_each_value(update);
  for (Value* shortcut : {&module.glsl_import, &module.cl_import, &module.debug_import, &module.debug_void})
    update(*shortcut);
  module.sweep_globals();
}

}  // namespace hone
