#include "check/address.h"

#include "check/load/module.h"
#include "check/value.h"

namespace hone::check {

Address Regions::address_of(const std::string& name, Purpose purpose) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  if (regions_.size() + 1 >= first_scratch_region) throw CannotRun("it has too many resources");
  regions_.push_back({name, purpose, false});
  return by_name_[name] = Address{regions_.size()} << region_shift;
}

Address Regions::texels_of(uint64_t handle) {
  if (const auto found = by_handle_.find(handle); found != by_handle_.end()) return found->second;
  // A descriptor's handle is its address.
  const Region* descriptor = find(handle);
  const uint64_t element = (handle & low_bits(region_shift)) / sizeof handle;
  std::string name = "a texel of " + (descriptor ? descriptor->name : "an image argument");
  if (element != 0) name += ", element " + std::to_string(element);
  const Address address = address_of(name, Purpose::Data);
  regions_[region_of(address) - 1].holds_texels = true;
  return by_handle_[handle] = address;
}

const Regions::Region* Regions::find(Address address) const {
  const uint64_t index = region_of(address) - 1;
  return index < regions_.size() ? &regions_[index] : nullptr;
}

Purpose Regions::purpose(Address address) const {
  const Region* region = find(address);
  return region ? region->purpose : Purpose::Data;
}

std::string Regions::describe(Address address) const {
  const Region* region = find(address);
  if (!region) return "memory at address " + std::to_string(address);
  if (region->holds_texels) return region->name;
  const uint64_t element = (address & low_bits(region_shift)) >> 32;
  return "byte " + std::to_string(address & low_bits(32)) + " of " + region->name +
         (element == 0 ? "" : ", element " + std::to_string(element));
}

}  // namespace hone::check
