#include "passes/lowering/parallel_copy.h"

namespace hone {

void ParallelCopy::add(Value to, Value from, Value value) {
  if (to == from || writers_[to] != 0) return;
  copies_.push_back({to, from, value});
  writers_.set(to, copies_.size());
  if (from) readers_.set(from, readers_[from] + 1);
}

void ParallelCopy::emit_before(Value position) {
  for (uint32_t i = copies_.size(); i-- > 0;) {
    if (readers_[copies_[i].to] == 0) ready_.push_back(i);
  }
  emit_ready(position);
  for (Copy& copy : copies_) {
    if (!copy.to) continue;
    read(copy, position);
    emit_ready(position);
  }
  copies_.clear();
  writers_.clear();
}

void ParallelCopy::read(Copy& copy, Value position) {
  const Value from = std::exchange(copy.from, {});
  if (!from) return;
  copy.value = storage_.load(position, from, copy.value);
  readers_.set(from, readers_[from] - 1);
  if (readers_[from] == 0 && writers_[from] != 0) ready_.push_back(writers_[from] - 1);
}

void ParallelCopy::emit_ready(Value position) {
  while (!ready_.empty()) {
    Copy& copy = copies_[ready_.pop_back()];
    read(copy, position);
    storage_.store(position, std::exchange(copy.to, {}), copy.value);
  }
}

}  // namespace hone
