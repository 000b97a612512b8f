#include "ir/flow_editor.h"

#include "ir/builder.h"
#include "ir/constants.h"

namespace hone {

Block* FlowEditor::add_block(Value label) {
  Block* const block = function_.arena().create<Block>(function_, function_.arena());
  block->label = label ? label : module_.create(Op::Label, {});
  block->index = function_.blocks_.size();
  module_.start_ring(block->label);
  module_.set_block(block->label, block);
  function_.blocks_.push_back(block);
  note_change();
  return block;
}

uint32_t FlowEditor::add_edge(Block* from, Block* to) {
  const uint32_t position = to->predecessors.size();
  to->predecessors.push_back({from, from->successors.size()});
  from->successors.push_back({to, position});
  for (Value phi = function_.first(to); module_.op(phi) == Op::Phi; phi = module_[phi].next()) {
    module_.resize_ids(phi, position + 1);
    function_.set_operand(phi, position, undef(module_, module_.type(phi)));
  }
  note_change();
  return position;
}

// The last predecessor takes the place of the removed one, so that a wide merge costs no more than a narrow one.
void FlowEditor::remove_predecessor(Block* block, uint32_t position) {
  const Edge last = block->predecessors.pop_back();
  const uint32_t remaining = block->predecessors.size();
  if (position != remaining) {
    block->predecessors[position] = last;
    last.block->successors[last.position].position = position;
  }
  for (Value phi = function_.first(block); module_.op(phi) == Op::Phi; phi = module_[phi].next()) {
    function_.set_operand(phi, position, module_[phi].id(remaining));
    module_.resize_ids(phi, remaining);
  }
  note_change();
}

void FlowEditor::set_merge(Block* header, Block* merge) {
  if (header->merge) header->merge->merge_of = nullptr;
  header->merge = merge;
  if (merge) merge->merge_of = header;
  note_change();
}

void FlowEditor::make_selection(Block* header, Block* merge) {
  header->header = Header::Selection;
  set_merge(header, merge);
}

void FlowEditor::make_loop(Block* header, Block* merge, Block* continue_target) {
  header->header = Header::Loop;
  set_merge(header, merge);
  if (header->continue_target) header->continue_target->continue_of = nullptr;
  header->continue_target = continue_target;
  if (continue_target) continue_target->continue_of = header;
}

void FlowEditor::make_switch_scope(Block* header, Block* merge) {
  set_terminator(header, Op::Switch, {scalar_constant(module_, uint_type(module_), 0)});
  make_selection(header, merge);
}

void FlowEditor::clear_header(Block* header) {
  make_loop(header, nullptr, nullptr);
  header->header = Header::None;
  if (header->hints) module_.free(std::exchange(header->hints, {}));
}

void FlowEditor::move_header(Block* from, Block* to) {
  const Header kind = from->header;
  Block* const merge = from->merge;
  Block* const continue_target = from->continue_target;
  to->hints = std::exchange(from->hints, {});
  clear_header(from);
  make_loop(to, merge, continue_target);
  to->header = kind;
}

void FlowEditor::set_terminator(Block* block, Op op, Ids ids) {
  function_.rewrite(function_.terminator(block), op, ids);
}

Block* FlowEditor::take_blocks(Function& donor) {
  Block* const entry = donor.entry();
  for (Block* block : donor.blocks_) {
    block->function = &function_;
    block->index = function_.blocks_.size();
    function_.blocks_.push_back(block);
  }
  donor.blocks_.clear();
  function_.size_ += std::exchange(donor.size_, 0);
  function_.may_call_ |= donor.may_call_;
  ++donor.flow_epoch_;
  note_change();
  return entry;
}

Vector<Block*> FlowEditor::copy_shape(const Function& original) {
  Vector<Block*> copies(function_.arena(), original.blocks().size());
  for (Block*& copy : copies) copy = add_block();
  const auto copy_of = [&](const Block* block) { return block ? copies[block->index] : nullptr; };
  for (const Block* block : original.blocks()) {
    Block* const copy = copy_of(block);
    for (const Edge edge : block->predecessors) copy->predecessors.push_back({copy_of(edge.block), edge.position});
    for (const Edge edge : block->successors) copy->successors.push_back({copy_of(edge.block), edge.position});
    if (!block->is_header()) continue;
    make_loop(copy, copy_of(block->merge), copy_of(block->continue_target));
    copy->header = block->header;
    if (block->hints) copy->hints = module_.clone(block->hints);
  }
  return copies;
}

void FlowEditor::disconnect(Block* block) {
  while (!block->successors.empty()) {
    const Edge edge = block->successors.back();
    remove_predecessor(edge.block, edge.position);
    block->successors.pop_back();
  }
}

uint32_t FlowEditor::jump(Block* from, Block* to) {
  disconnect(from);
  set_terminator(from, Op::Branch);
  return add_edge(from, to);
}

uint32_t FlowEditor::add_exit(Block* from, Value condition, Block* if_true) {
  const uint32_t position = add_edge(from, if_true);
  set_condition(from, condition);
  swap_targets(from);
  return position;
}

void FlowEditor::set_condition(Block* block, Value condition) {
  // What lies in a switch is told from what lies in an if.
  if (is_switch(function_, block)) note_change();
  set_terminator(block, Op::BranchConditional, {condition});
}

void FlowEditor::renumber_successors(Block* block) {
  for (uint32_t i = 0; i < block->successors.size(); ++i) {
    block->successor(i)->predecessors[block->successors[i].position].position = i;
  }
  note_change();
}

void FlowEditor::swap_targets(Block* block) {
  std::swap(block->successors[0], block->successors[1]);
  renumber_successors(block);
  const Value branch = function_.terminator(block);
  const Inst& inst = module_[branch];
  if (inst.literals().size() == 2) function_.rewrite(branch, inst.op, inst.ids(), {inst.literal(1), inst.literal(0)});
}

void FlowEditor::divert(Block* block, uint32_t position, Block* to, Ids operands) {
  const Edge in = block->predecessors[position];
  remove_predecessor(block, position);
  const uint32_t arrival = to->predecessors.size();
  to->predecessors.push_back(in);
  in.block->successors[in.position] = {to, arrival};
  const Value* operand = operands.data();
  for (const Value phi : function_.phis(to)) {
    module_.resize_ids(phi, arrival + 1);
    function_.set_operand(phi, arrival, *operand++);
  }
}

void FlowEditor::remove_cases(Block* block, const Vector<bool>& is_dropped) {
  Vector<uint32_t> new_position(function_.arena(), block->successors.size());
  uint32_t kept = 1;
  for (uint32_t i = 1; i < block->successors.size(); ++i) {
    const Edge edge = block->successors[i];
    if (is_dropped[i]) {
      remove_predecessor(edge.block, edge.position);
    } else {
      new_position[i] = kept;
      block->successors[kept++] = edge;
    }
  }
  block->successors.truncate(kept);
  renumber_successors(block);

  const Value branch = function_.terminator(block);
  const Inst& inst = module_[branch];
  const size_t stride = switch_case_words(module_, branch);
  Vector<Word> cases(function_.arena());
  for (size_t i = 0; i < inst.literals().size(); i += stride) {
    const uint32_t position = new_position[inst.literal(i + stride - 1)];
    if (position == 0) continue;
    cases.append(inst.literals().subspan(i, stride - 1));
    cases.push_back(position);
  }
  function_.rewrite(branch, Op::Switch, inst.ids(), cases);
}

void FlowEditor::fold_branch(Block* block, Block* kept) {
  Edge kept_edge{};
  for (const Edge edge : block->successors) {
    if (edge.block == kept) {
      kept_edge = edge;
      continue;
    }
    if (edge.block->is_loop() && is_back_edge(block, edge.block)) make_loop(edge.block, edge.block->merge, nullptr);
    remove_predecessor(edge.block, edge.position);
  }
  block->successors.truncate(1);
  block->successors[0] = kept_edge;
  kept->predecessors[kept_edge.position].position = 0;
  // Breaks may still need a switch. `finish` finds out.
  if (block->is_header() && is_switch(function_, block)) {
    make_switch_scope(block, block->merge);
  } else {
    set_terminator(block, Op::Branch);
  }
  note_change();
}

void FlowEditor::remove_construct(Block* header) {
  Block* const merge = header->merge;
  clear_header(header);
  jump(header, merge);
}

void FlowEditor::move_successors(Block* from, Block* to) {
  to->successors.swap(from->successors);
  from->successors.clear();
  for (const Edge edge : to->successors) edge.block->predecessors[edge.position].block = to;
  note_change();
}

void FlowEditor::move_instructions(Value first, Block* from, Block* to) {
  for (const Value value : InstRange<true>(module_, first, from->label)) {
    function_.take(value);
    function_.append(to, value);
  }
}

Block* FlowEditor::split_before(Value position) {
  Block* const head = module_.block(position);
  Block* const tail = add_block();
  move_instructions(position, head, tail);
  move_successors(head, tail);
  // A selection is headed by its branch, and a loop by the target of its back edge.
  if (head->header == Header::Selection) move_header(head, tail);
  if (head->continue_target == head) make_loop(head, head->merge, tail);
  const Value branch = module_.create(Op::Branch, {});
  module_.set_location(branch, module_.location(position));
  function_.append(head, branch);
  add_edge(head, tail);
  return tail;
}

Block* FlowEditor::split_merge(Block* merge) {
  Vector<uint32_t> positions(function_.arena());
  for (uint32_t i = 0; i < merge->predecessors.size(); ++i) {
    if (!merge->is_loop() || !is_back_edge(merge->predecessor(i), merge)) positions.push_back(i);
  }
  Block* const front = add_block();
  function_.append(front, module_.create(Op::Branch, {}));
  for (const uint32_t position : positions) front->predecessors.push_back(merge->predecessors[position]);

  const uint32_t from_front = add_edge(front, merge);
  for (const Value phi : function_.phis(merge)) {
    const Value part = add_phi(function_, front, module_.type(phi), {});
    for (uint32_t i = 0; i < positions.size(); ++i) function_.set_operand(part, i, module_[phi].id(positions[i]));
    function_.set_flags(part, module_[phi].flags & (obligations | permissions));
    function_.set_operand(phi, from_front, part);
  }
  for (const uint32_t position : reversed(positions)) remove_predecessor(merge, position);
  for (uint32_t i = 0; i < positions.size(); ++i) {
    front->predecessor(i)->successors[front->predecessors[i].position] = {front, i};
  }
  set_merge(merge->merge_of, front);
  return front;
}

void FlowEditor::absorb_successor(Block* block) {
  Block* const next = block->successor(0);
  for (const Value phi : function_.phis(next)) function_.replace(phi, module_[phi].id(0));
  function_.erase(function_.terminator(block));
  move_instructions(function_.first(next), next, block);
  move_successors(next, block);
  next->predecessors.clear();
  if (next->is_header()) move_header(next, block);
  if (Block* const loop = next->continue_of) make_loop(loop, loop->merge, block);
}

void FlowEditor::bypass(Block* block) {
  while (!block->predecessors.empty()) {
    const Edge in = block->predecessors.pop_back();
    const Edge out = block->successors.pop_back();
    in.block->successors[in.position] = out;
    out.block->predecessors[out.position] = in;
  }
  note_change();
}

void FlowEditor::destroy(Block* block) {
  if (block->is_header()) clear_header(block);
  if (block->merge_of) block->merge_of->merge = nullptr;
  if (block->continue_of) block->continue_of->continue_target = nullptr;
  for (const Value value : function_.instructions(block)) function_.erase(value);
  function_.retire(block->label);
  function_.arena().destroy(block);
}

}  // namespace hone
