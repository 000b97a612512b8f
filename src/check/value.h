// The interpreter's values. Each is a row of cells, one for every scalar in it.
#pragma once

#include <array>
#include <cstdint>

namespace hone::check {

/// Why the bits of a cell cannot be relied on. A result inherits the states of its operands.
enum class State : uint8_t {
  Defined = 0,
  Undefined = 1,  ///< Any value at all. `x & 0` is still 0.
  Poison = 2,     ///< Spoils whatever is computed from it.
  Unsettled = 4,  ///< Left open through nobody's fault, like a NaN under fast math or the order of atomics.
};

constexpr State operator|(State a, State b) { return State(static_cast<uint8_t>(a) | static_cast<uint8_t>(b)); }
constexpr State& operator|=(State& a, State b) { return a = a | b; }
constexpr State state_if(bool condition, State state) { return condition ? state : State::Defined; }

struct Cell {
  uint64_t bits = 0;  ///< Zero-extended.
  State state = State::Defined;

  [[nodiscard]] constexpr bool defined() const { return state == State::Defined; }
};

inline constexpr Cell undefined_cell{0, State::Undefined};

/// What a cell holds. A handle is the identity of something opaque, such as an image.
enum class Scalar : uint8_t { None, Bool, I8, I16, I32, I64, E4M3, E5M2, BF16, F16, F32, F64, Pointer, Handle };

inline constexpr unsigned scalar_count = static_cast<unsigned>(Scalar::Handle) + 1;

constexpr unsigned bit_width(Scalar scalar) {
  constexpr std::array<uint8_t, scalar_count> widths = {8, 1, 8, 16, 32, 64, 8, 8, 16, 16, 32, 64, 64, 64};
  return widths[static_cast<unsigned>(scalar)];
}
constexpr unsigned byte_size(Scalar scalar) { return (bit_width(scalar) + 7) / 8; }
constexpr bool is_integer(Scalar scalar) { return scalar >= Scalar::I8 && scalar <= Scalar::I64; }
constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::E4M3 && scalar <= Scalar::F64; }

constexpr uint64_t low_bits(uint64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
constexpr uint64_t sign_bit(unsigned width) { return uint64_t{1} << (width - 1); }
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

/// One of the invocations that run side by side.
using Lane = uint16_t;

inline constexpr unsigned quad_size = 4;
inline constexpr unsigned subgroup_size = 32;
inline constexpr unsigned max_lanes = 1024;

/// A well-stirred hash of its arguments. All the interpreter's randomness comes from here, so it depends on what is
/// asked for and never on the order of asking.
template <class First, class... Rest>
constexpr uint64_t hash(First first, Rest... rest) {
  auto seed = static_cast<uint64_t>(first);
  const auto stir = [&seed](uint64_t word) {
    seed = (seed ^ (seed >> 31) ^ 0x9E3779B97F4A7C15) * 0xD6E8FEB86659FD93 + word;
    seed = (seed ^ (seed >> 32)) * 0xD6E8FEB86659FD93;
    seed ^= seed >> 29;
  };
  (stir(static_cast<uint64_t>(rest)), ...);
  return seed;
}

/// A hash as a number in [0, 1).
constexpr double fraction(uint64_t hashed) { return static_cast<double>(hashed >> 11) * 0x1p-53; }

}  // namespace hone::check
