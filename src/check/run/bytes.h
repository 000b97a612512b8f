// Cells in memory, where each byte has a state of its own.
#pragma once

#include <cstdint>
#include <cstring>

#include "check/value.h"

namespace hone::check {
namespace detail {

template <class Unsigned>
Cell read_as(const uint8_t* bytes, const State* states) {
  Unsigned bits = 0;
  Unsigned packed_states = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  std::memcpy(&packed_states, states, sizeof packed_states);
  State state = State::Defined;
  for (uint64_t rest = packed_states; rest != 0; rest >>= 8) state |= State(rest & 0xFF);
  return {bits, state};
}

template <class Unsigned>
void write_as(uint8_t* bytes, State* states, Cell cell) {
  const auto bits = static_cast<Unsigned>(cell.bits);
  std::memcpy(bytes, &bits, sizeof bits);
  std::memset(states, static_cast<int>(cell.state), sizeof bits);
}

}  // namespace detail

inline Cell read_cell(const uint8_t* bytes, const State* states, unsigned size) {
  switch (size) {
    case 4: return detail::read_as<uint32_t>(bytes, states);
    case 2: return detail::read_as<uint16_t>(bytes, states);
    case 8: return detail::read_as<uint64_t>(bytes, states);
    default: return detail::read_as<uint8_t>(bytes, states);
  }
}

inline void write_cell(uint8_t* bytes, State* states, unsigned size, Cell cell) {
  switch (size) {
    case 4: return detail::write_as<uint32_t>(bytes, states, cell);
    case 2: return detail::write_as<uint16_t>(bytes, states, cell);
    case 8: return detail::write_as<uint64_t>(bytes, states, cell);
    default: return detail::write_as<uint8_t>(bytes, states, cell);
  }
}

}  // namespace hone::check
