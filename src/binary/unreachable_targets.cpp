#include "binary/unreachable_targets.h"

#include "analysis/cache.h"
#include "ir/flow_editor.h"

namespace hone {
namespace {

bool lacks_target(const Block* block) {
  return block->is_header() && (!block->merge || (block->is_loop() && !block->continue_target));
}

bool has_back_edge(const Block* loop) {
  return std::ranges::any_of(loop->predecessors, [&](Edge edge) { return is_back_edge(edge.block, loop); });
}

/// Where an unreachable merge leads. In a continue construct every path, taken or not, must end at the back edge.
Block* way_on(const Nesting& nesting) {
  if (!nesting.in_any_continue) return nullptr;
  Block* const around = nesting.construct;
  if (!around->is_loop() || !nesting.in_continue) return around->merge;
  return has_back_edge(around) ? nullptr : around;
}

}  // namespace

void add_unreachable_targets(Function& function) {
  Vector<Block*> headers(function.arena());
  for (Block* block : function.blocks()) {
    if (lacks_target(block)) headers.push_back(block);
  }
  if (headers.empty()) return;

  const Constructs& nestings = constructs(function);
  FlowEditor editor(function);
  const auto add_block_leading_to = [&](Block* successor) {
    Block* const block = editor.add_block();
    function.append(block, function.module().create(Op::Unreachable, {}));
    if (successor) editor.jump(block, successor);
    return block;
  };
  for (Block* header : headers) {
    if (header->is_loop() && !header->continue_target)
      editor.make_loop(header, header->merge, add_block_leading_to(header));
    if (!header->merge) editor.set_merge(header, add_block_leading_to(way_on(nestings[header])));
  }
}

}  // namespace hone
