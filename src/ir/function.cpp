#include "ir/function.h"

#include "ir/walks.h"

namespace hone {

Function::Function(Module& module, Value declaration, uint32_t number)
    : module_(module),
      declaration_(declaration),
      number_(number),
      parameters_(module.arena()),
      blocks_(module.arena()),
      erased_(module.arena()) {}

void Function::inherit_leftovers(Function& donor) {
  for (const Value parameter : donor.parameters_) retire(parameter);
  erased_.append(donor.erased_);
  has_stale_operands_ |= donor.has_stale_operands_;
  donor.parameters_.clear();
  donor.erased_.clear();
}

void Function::sweep() {
  if (erased_.empty()) return;
  if (has_stale_operands_) {
    for_each_instruction(*this, [&](Value value) { module_.for_each_operand_or_none(module_[value], [](Value) {}); });
  }
  free_erased();
}

void Function::free_erased() {
  // Backward, so that the free list hands records out in ascending order again.
  for (const Value value : reversed(erased_)) module_.free(value);
  has_stale_operands_ = false;
  module_.unswept_count_ -= erased_.size();
  Vector<Value>(arena()).swap(erased_);
}

void Function::free_body() {
  for (Block* block : reversed(blocks_)) {
    for (Value at = terminator(block); at != block->label;) module_.free(std::exchange(at, module_[at].previous()));
    module_.free(block->label);
    if (block->hints) module_.free(block->hints);
    arena().destroy(block);
  }
  for (const Value parameter : parameters_) module_.free(parameter);
  free_erased();
  blocks_.clear();
  parameters_.clear();
  size_ = 0;
  is_erased_ = true;
  ++flow_epoch_;
}

void Function::renumber(std::span<const Value> moved) {
  declaration_ = moved[declaration_.index];
  for (Value& parameter : parameters_) parameter = moved[parameter.index];
  for (Block* block : blocks_) {
    block->label = moved[block->label.index];
    block->hints = moved[block->hints.index];
  }
  ++epoch_;
}

}  // namespace hone
