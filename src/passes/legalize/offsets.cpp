// A front end writes Offset where it cannot see that a texel offset is constant. But for gathers, Vulkan takes only
// ConstOffset without maintenance8.
//
//   sample(t, p, Offset (1, 0))      =>      sample(t, p, ConstOffset (1, 0))
#include "passes/legalize/image_operands.h"
#include "passes/legalize/legalize.h"

namespace hone {
namespace {

Value image_operand(const Module& module, Value value, spv::ImageOperands which) {
  const Inst& inst = module[value];
  return has_bit(image_operand_mask(inst), which) ? module.operand(value, image_operand_position(inst, which))
                                                  : Value{};
}

bool is_known_offset(const Module& module, Value offset) { return info(module.op(offset)).role == OpRole::Constant; }

}  // namespace

Value wanted_constant_offset(const Module& module, Value value) {
  using enum spv::ImageOperands;
  const Inst& inst = module[value];
  if (image_operand_mask(inst) == 0) return {};
  for (const spv::ImageOperands which : {ConstOffset, ConstOffsets, Offset}) {
    const Value offset = image_operand(module, value, which);
    if (offset && !is_known_offset(module, offset) && !(which == Offset && is_gather(inst.op))) return offset;
  }
  return {};
}

void make_offsets_constant(Function& function) {
  using enum spv::ImageOperands;
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      const Value offset = image_operand(module, value, Offset);
      if (!offset || !is_known_offset(module, offset) || has_bit(inst.literal(0), ConstOffset)) continue;
      function.rewrite(value, inst.op, inst.ids(), {inst.literal(0) ^ Word(Offset) ^ Word(ConstOffset)});
    }
  }
}

}  // namespace hone
