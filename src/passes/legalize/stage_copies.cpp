// An HLSL entry point works on locals, which a wrapper copies from the stage's inputs and to its outputs.
#include "ir/effects.h"
#include "passes/interface/stage_interface.h"
#include "passes/legalize/legalize.h"

namespace hone {

//   InterpolateAtSample(&local)    =>    InterpolateAtSample(load local)
//
// The local can then be promoted, and `fix_interpolations` follows the value to its input.
void detach_interpolants(Function& function) {
  Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (!is_interpolation(module.op(value))) continue;
      const Value pointer = module.operand(value, 0);
      const Type type = module.type(pointer);
      const bool is_copy = is_pointer_to(module, type, spv::StorageClass::Function) ||
                           is_pointer_to(module, type, spv::StorageClass::Private);
      if (is_copy && pointee(module, type) == module.type(value))
        function.set_operand(value, 0, Builder::before(function, value).load(pointer));
    }
  }
}

// The wrapper also copies what the shader never set. Whatever the output holds will do for an undefined value.
void remove_undefined_outputs(Function& function) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op != Op::Store || inst.has(Flag::Volatile) || module.op(module.operand(value, 1)) != Op::Undef)
        continue;
      if (is_pointer_to(module, module.type(module.operand(value, 0)), spv::StorageClass::Output))
        function.erase(value);
    }
  }
}

}  // namespace hone
