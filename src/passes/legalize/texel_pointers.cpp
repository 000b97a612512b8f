// An atomic on an image takes the address of the image's variable, which in raw HLSL may be a local copy.
//
//   ImageTexelPointer local    =>    ImageTexelPointer (Load local)    ...    ImageTexelPointer (Load global)
//                                                                      =>    ImageTexelPointer global
#include "passes/legalize/legalize.h"

namespace hone {

void detach_texel_pointers(Function& function, ReferenceTypes& types) {
  Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (module.op(value) != Op::ImageTexelPointer) continue;
      const Value pointer = module.operand(value, 0);
      if (types.is_holder(module.type(pointer)))
        function.set_operand(value, 0, Builder::before(function, value).load(pointer));
    }
  }
}

void attach_texel_pointers(Function& function) {
  Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      if (module.op(value) != Op::ImageTexelPointer) continue;
      const Value image = module.operand(value, 0);
      if (!module[module.type(image)].has(Flag::Handle)) continue;
      Value pointer{};
      if (module.op(image) == Op::Load && is_derivation(module, image)) {
        pointer = module.operand(image, 0);
        function.pass_on_non_uniform(image, pointer);
      } else {
        // In a library the image may be a parameter, which only linking resolves.
        pointer = add_variable(function, module.type(image));
        Builder::before(function, value).store(pointer, image);
      }
      function.set_operand(value, 0, pointer);
    }
  }
}

}  // namespace hone
