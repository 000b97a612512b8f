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

  /// An element of a binding in set 0.
  struct Descriptor {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    uint32_t binding = 0;
    uint32_t element = 0;
    Bytes bytes{};  // of a buffer, or of the one texel of an image, which is a float
  };

  /// Null where the driver is not installed.
  static std::unique_ptr<Lavapipe> open();
  ~Lavapipe();
  Lavapipe(const Lavapipe&) = delete;
  Lavapipe& operator=(const Lavapipe&) = delete;

  /// It has every feature of Vulkan 1.2 that the driver offers.
  [[nodiscard]] VkDevice device() const { return device_; }
  [[nodiscard]] bool supports(VkSubgroupFeatureFlags features) const;
  [[nodiscard]] bool indexes_images_non_uniformly() const { return indexes_images_non_uniformly_; }

  /// Runs one workgroup of "main", and updates the descriptors' bytes. Throws if Vulkan reports an error.
  void dispatch(std::span<const uint32_t> module, std::span<Descriptor> descriptors) const;

 private:
  Lavapipe() = default;
  void create_device();

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  bool indexes_images_non_uniformly_ = false;
};

}  // namespace hone::check::testing
