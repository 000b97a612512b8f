// A set of enumerators, one bit for each.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace hone {

template <class Enum, class Bits = uint32_t>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) add(member);
  }

  constexpr bool has(Enum member) const { return (bits_ & bit(member)) != 0; }
  constexpr bool has_any(EnumSet others) const { return (bits_ & others.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr Bits bits() const { return bits_; }
  constexpr void add(Enum member) { bits_ |= bit(member); }
  constexpr void remove(Enum member) { bits_ &= static_cast<Bits>(~bit(member)); }

  friend constexpr EnumSet operator|(EnumSet a, EnumSet b) { return from_bits(a.bits_ | b.bits_); }
  friend constexpr EnumSet operator&(EnumSet a, EnumSet b) { return from_bits(a.bits_ & b.bits_); }
  friend constexpr EnumSet operator-(EnumSet a, EnumSet b) { return from_bits(a.bits_ & ~b.bits_); }
  friend constexpr bool operator==(EnumSet, EnumSet) = default;

 private:
  static constexpr Bits bit(Enum member) { return static_cast<Bits>(Bits{1} << static_cast<unsigned>(member)); }
  static constexpr EnumSet from_bits(uint64_t bits) {
    EnumSet set;
    set.bits_ = static_cast<Bits>(bits);
    return set;
  }

  Bits bits_ = 0;
};

}  // namespace hone
