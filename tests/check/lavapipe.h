// Runs compute shaders on lavapipe, Mesa's Vulkan driver for the CPU.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace hone::check::testing {

class Lavapipe {
 public:
  using Bytes = std::vector<uint8_t>;

  /// Null where the driver is not installed.
  static std::unique_ptr<Lavapipe> open();
  ~Lavapipe();
  Lavapipe(const Lavapipe&) = delete;
  Lavapipe& operator=(const Lavapipe&) = delete;

  /// It has every feature of Vulkan 1.2 that the driver offers.
  [[nodiscard]] VkDevice device() const { return device_; }
  [[nodiscard]] bool supports(VkSubgroupFeatureFlags features) const;

  /// Runs one workgroup of "main" on storage buffers at bindings 0, 1, ... of set 0. Throws if Vulkan reports an error.
  void dispatch(std::span<const uint32_t> module, std::vector<Bytes>& buffers) const;

 private:
  Lavapipe() = default;
  void create_device();

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
};

}  // namespace hone::check::testing
