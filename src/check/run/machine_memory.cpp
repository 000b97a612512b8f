// The machine's loads and stores.
#include <algorithm>

#include "check/run/bytes.h"
#include "check/run/machine.h"

namespace hone::check {
namespace {

constexpr uint64_t max_private_bytes = uint64_t{1} << 27;
constexpr const char* race = "races with another invocation";

}  // namespace

void Machine::prepare_private_memory() {
  const uint64_t size = program_.private_size() * lane_count;
  if (size > max_private_bytes) throw CannotRun("its variables take too much memory");
  bytes_.resize(size);
  byte_states_.resize(size, State::Undefined);
}

std::optional<size_t> Machine::locate(Lane lane, Address address, uint64_t size) {
  const std::span<const PrivateObject> objects = program_.private_objects();
  const uint64_t number = private_object(address);
  if (number >= objects.size() || private_offset(address) + size > objects[number].size) {
    fault(lane, *current_, "reaches outside its variable");
    return std::nullopt;
  }
  return objects[number].start * lane_count + objects[number].size * lane + private_offset(address);
}

void Machine::make_undefined(Lane lane, uint64_t object) {
  const PrivateObject& extent = program_.private_objects()[object];
  const size_t start = extent.start * lane_count + extent.size * lane;
  std::fill_n(bytes_.data() + start, extent.size, 0);
  std::fill_n(byte_states_.data() + start, extent.size, State::Undefined);
}

Cell Machine::load(Lane lane, Address address, Scalar scalar) {
  if (is_private(address)) {
    const std::optional<size_t> index = locate(lane, address, byte_size(scalar));
    return index ? read_cell(&bytes_[*index], &byte_states_[*index], byte_size(scalar)) : undefined_cell;
  }
  // The limit is checked between instructions, and one load can touch a page for each cell of each lane.
  if (shared_memory().is_full()) return undefined_cell;
  charge(1);
  const std::optional<Cell> cell = shared_memory().load(lane, address, scalar);
  if (!cell) fault(lane, *current_, race);
  return cell.value_or(undefined_cell);
}

void Machine::store(Lane lane, Address address, Scalar scalar, Cell cell) {
  if (is_private(address)) {
    const std::optional<size_t> index = locate(lane, address, byte_size(scalar));
    if (index) write_cell(&bytes_[*index], &byte_states_[*index], byte_size(scalar), cell);
    return;
  }
  if (is_helper(lane) || shared_memory().is_full()) return;
  charge(1);
  if (is_external(address)) cell = seen_from_outside(cell, scalar);
  if (!shared_memory().store(lane, address, scalar, cell)) fault(lane, *current_, race);
}

void Machine::load(Lane lane, Address address, const Type& type, const Operand& into) {
  size_t component = 0;
  for (const Leaf& leaf : type.leaves()) at(into, component++, lane) = load(lane, address + leaf.offset, leaf.scalar);
}

void Machine::store(Lane lane, Address address, const Type& type, const Operand& from) {
  size_t component = 0;
  for (const Leaf& leaf : type.leaves()) store(lane, address + leaf.offset, leaf.scalar, at(from, component++, lane));
}

}  // namespace hone::check
