// The rules that pay only if the instructions that they look into then die, or that an option asks for.
//
//   x * y + x * z    =>    x * (y + z)        where nothing else uses the products
//
// They wait until the other passes have removed all the users that they can.
#include "analysis/cache.h"
#include "passes/algebraic/rewriter.h"
#include "passes/passes.h"

namespace hone {

void apply_late_rules(Function& function, bool fuse_multiply_add) {
  algebra::Occasions occasions = {algebra::Occasion::UsedOnce};
  if (fuse_multiply_add) occasions.add(algebra::Occasion::FuseMultiplyAdd);
  algebra::Rewriter rewriter(function, dominance(function), occasions);
  for (const Block* block : function.blocks()) {
    for (Value value : function.instructions(block)) {
      for (rewriter.start(); value; value = rewriter.next_pending()) {
        if (rewriter.apply(value)) note_fired(function.module(), Transformation::Algebraic);
      }
    }
  }
}

}  // namespace hone
