// The address space. A pointer is one cell, whose top 16 bits name a region.
//
//   0                 physical memory: what kernel arguments and buffer references point to
//   1 ...             the interface: buffers, images and linked variables, at the same address in both modules
//   0x9000 ...        scratch: objects that the lanes share and nobody else sees, such as Workgroup variables
//   0xF5F5            objects of which each lane has its own: 24 bits of object number, 24 bits of offset
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hone::check {

using Address = uint64_t;

inline constexpr unsigned region_shift = 48;
inline constexpr uint64_t first_scratch_region = 0x9000;
inline constexpr uint64_t scratch_region_count = 0x5000;
inline constexpr uint64_t private_region = 0xF5F5;
inline constexpr unsigned private_offset_bits = 24;
inline constexpr uint64_t private_limit = uint64_t{1} << private_offset_bits;

constexpr uint64_t region_of(Address address) { return address >> region_shift; }
constexpr bool is_private(Address address) { return region_of(address) == private_region; }
constexpr bool is_scratch(Address address) { return region_of(address) - first_scratch_region < scratch_region_count; }
/// Whether the address means the same in both modules, so that its contents are input and output.
constexpr bool is_external(Address address) { return !is_private(address) && !is_scratch(address); }

constexpr Address private_address(uint64_t object) {
  return private_region << region_shift | object << private_offset_bits;
}
/// Of a null pointer whose bits nothing can see. No variable lies there, so an access is a fault.
inline constexpr Address null_address = private_address(private_limit - 1);
constexpr uint64_t private_object(Address address) { return address >> private_offset_bits & (private_limit - 1); }
constexpr uint64_t private_offset(Address address) { return address & (private_limit - 1); }

/// What a piece of input is for. Each run draws the two kinds from different ranges.
enum class Purpose : uint8_t {
  Parameter,  ///< Sizes, counts and switches: uniforms, push constants and a kernel's arguments.
  Data,
};

/// Gives the two modules the same address for the same part of their interface.
class Regions {
 public:
  /// `name` is what tells regions apart, and reads as in "the buffer at set 0, binding 1".
  Address address_of(const std::string& name, Purpose purpose);
  /// Where the texels of the storage image with this handle lie.
  Address texels_of(uint64_t handle);

  [[nodiscard]] Purpose purpose(Address address) const;
  [[nodiscard]] std::string describe(Address address) const;

 private:
  struct Region {
    std::string name;
    Purpose purpose;
    bool holds_texels;
  };

  [[nodiscard]] const Region* find(Address address) const;

  std::vector<Region> regions_;
  std::map<std::string, Address> by_name_;
  std::map<uint64_t, Address> by_handle_;
};

}  // namespace hone::check
