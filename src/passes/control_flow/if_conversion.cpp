// Turns cheap ifs into selects, and short-circuit conditions into logic.
//
//   if (c) { x = a + 1 } else { y = -b }  r = phi(x, y)    =>    x = a + 1; y = -b; r = select(c, x, y)
//   if (c) { d = a < b }  r = phi(d, false)                =>    d = a < b; r = c && d
//
// Both arms hold only what is harmless on any path. No invocation leaves them, so all that would have met again at the
// merge simply stay together. Inner ifs go first, and count with their selects toward the cost of the if around them.
#include "passes/control_flow/branches.h"
#include "passes/control_flow/flattener.h"

namespace hone {

void convert_ifs(Function& function) {
  // About what it costs to mask off lanes, skip each arm and restore the mask.
  constexpr unsigned max_work = 12;
  FlowEditor editor(function);
  Flattener flattener(function, editor, Flattener::Guards::None);
  for (Block* block : reversed(function.blocks())) {
    if (const std::optional<Diamond> diamond = flattener.find_diamond(block, max_work)) {
      flattener.flatten(*diamond);
      note_fired(function.module(), Transformation::IfConversion);
    }
  }
  editor.finish();
}

}  // namespace hone
