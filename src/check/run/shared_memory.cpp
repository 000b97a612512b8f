#include "check/run/shared_memory.h"

#include <algorithm>

#include "check/run/bytes.h"

namespace hone::check {

void SharedMemory::fill(Address address, Scalar scalar) {
  const Cell initial = is_scratch(address) ? undefined_cell : Cell{inputs_->initial_memory(address, scalar)};
  for (unsigned i = 0; i < byte_size(scalar); ++i) {
    Page& page = pages_[address + i];
    const uint64_t index = (address + i) % page_size;
    if ((page.filled >> index & 1) != 0) continue;
    page.filled |= uint64_t{1} << index;
    page.bytes[index] = static_cast<uint8_t>(initial.bits >> 8 * i);
    page.states[index] = initial.state;
  }
}

Cell SharedMemory::peek(Address address, Scalar scalar) {
  const unsigned size = byte_size(scalar);
  const uint64_t index = address % page_size;
  const Page& page = pages_[address];
  if ((~(page.filled >> index) & low_bits(size)) != 0) fill(address, scalar);
  if (index + size <= page_size) return read_cell(&page.bytes[index], &page.states[index], size);

  Cell cell;
  for (unsigned i = 0; i < size; ++i) {
    const Page& part = pages_[address + i];
    cell.bits |= uint64_t{part.bytes[(address + i) % page_size]} << 8 * i;
    cell.state |= part.states[(address + i) % page_size];
  }
  return cell;
}

void SharedMemory::poke(Address address, Scalar scalar, Cell cell) {
  const unsigned size = byte_size(scalar);
  const uint64_t index = address % page_size;
  if (index + size > page_size) {
    for (unsigned i = 0; i < size; ++i) poke(address + i, Scalar::I8, {cell.bits >> 8 * i, cell.state});
    return;
  }
  Page& page = pages_[address];
  write_cell(&page.bytes[index], &page.states[index], size, cell);
  page.filled |= low_bits(size) << index;
  page.dirty |= low_bits(size) << index;
  // What is left of a wider store that began here is listed as bytes.
  const unsigned earlier_size = page.stored[index] == Scalar::None ? 0 : byte_size(page.stored[index]);
  for (unsigned i = size; i < earlier_size; ++i) {
    if (page.stored[index + i] == Scalar::None) page.stored[index + i] = Scalar::I8;
  }
  page.stored[index] = scalar;
}

SharedMemory::History& SharedMemory::history(Address address) {
  Page& page = pages_[address];
  if (!page.histories) page.histories = std::make_unique<std::array<History, page_size>>();
  return (*page.histories)[address % page_size];
}

bool SharedMemory::is_ordered(const Visit& visit, Lane lane) const {
  if (visit.time < workgroup_barrier_ || (visit.first == lane && visit.last == lane)) return true;
  const unsigned subgroup = lane / subgroup_size;
  return visit.first / subgroup_size == subgroup && visit.last / subgroup_size == subgroup &&
         visit.time < subgroup_barriers_[subgroup];
}

void SharedMemory::note(Visit& visit, Lane lane) const {
  visit = is_ordered(visit, lane) ? Visit{clock_, lane, lane}
                                  : Visit{clock_, std::min(visit.first, lane), std::max(visit.last, lane)};
}

std::optional<Cell> SharedMemory::load(Lane lane, Address address, Scalar scalar) {
  if (detects_races_) {
    History& past = history(address);
    // Several plain writers all wrote the same value, so any of them may read it.
    const bool wrote_it = !past.is_atomic && past.write.first <= lane && lane <= past.write.last;
    if (!wrote_it && !is_ordered(past.write, lane)) return std::nullopt;
    note(past.read, lane);
  }
  return peek(address, scalar);
}

bool SharedMemory::store(Lane lane, Address address, Scalar scalar, Cell cell) {
  if (detects_races_) {
    History& past = history(address);
    const Cell old = peek(address, scalar);
    const bool follows_write = is_ordered(past.write, lane);
    if (old.bits == cell.bits && old.state == cell.state && (follows_write || !past.is_atomic)) {
      // A store that changes nothing is harmless in any order, until somebody else changes the value.
      note(past.read, lane);
      if (!follows_write) note(past.write, lane);
    } else {
      if (!follows_write || !is_ordered(past.read, lane)) return false;
      note(past.write, lane);
      past.is_atomic = false;
    }
  }
  poke(address, scalar, cell);
  return true;
}

bool SharedMemory::store_atomically(Lane lane, Address address, Scalar scalar, Cell cell, uint16_t kind) {
  if (detects_races_) {
    History& past = history(address);
    const bool contends = !is_ordered(past.write, lane);
    if (!is_ordered(past.read, lane) || (contends && !past.is_atomic)) return false;
    // This lane's own earlier atomics of another kind are as much in the way of the next lane's.
    const bool is_fresh = past.write.time < workgroup_barrier_ || !past.is_atomic;
    past.atomic_kind = is_fresh || past.atomic_kind == kind ? kind : 0;
    cell.state |= state_if(contends && past.atomic_kind == 0, State::Unsettled);
    note(past.write, lane);
    past.is_atomic = true;
  }
  poke(address, scalar, cell);
  return true;
}

bool SharedMemory::is_stored(Address address, unsigned size) {
  return (~(pages_[address].dirty >> address % page_size) & low_bits(size)) == 0;
}

std::vector<SharedMemory::Written> SharedMemory::written() const {
  std::vector<Written> locations;
  for (const std::unique_ptr<Page>& page : pages_.pages()) {
    if (is_scratch(page->start)) continue;
    for (uint64_t i = 0; i < page_size; ++i) {
      if (page->stored[i] != Scalar::None) locations.push_back({page->start + i, page->stored[i]});
    }
  }
  return locations;
}

}  // namespace hone::check
