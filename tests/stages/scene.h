// Made-up attributes, uniforms and textures with which a vertex and a fragment shader draw something.
#pragma once

#include "check/drawing.h"
#include "check/load/module.h"
#include "check/vulkan_objects.h"

namespace hone::check::testing {

/// It takes float attributes, uniform buffers, and combined samplers of 2D and cube images. Anything else throws.
class Scene : VulkanObjects {
 public:
  Scene(const Lavapipe& lavapipe, const StageModules& modules, uint64_t seed);

  /// The modules may lack some of what the scene was made for.
  [[nodiscard]] Picture picture_of(const StageModules& modules) const;

 private:
  struct Descriptor {
    VkDescriptorSetLayoutBinding binding;
    VkDescriptorBufferInfo buffer;
    std::vector<VkDescriptorImageInfo> images;
  };

  float random(float low, float high);
  void add_attribute(const Module& module, Id variable, Id type);
  void add_descriptor(const Module& module, Id variable, Id type);
  void fill(const Module& module, Id type, size_t offset, Word matrix_stride, std::vector<uint8_t>& bytes);
  VkDescriptorImageInfo make_texture(const Statement& image_type);
  void upload(VkImage image, const VkImageCreateInfo& info, VkImageAspectFlags aspect, uint32_t channels);
  void make_sets();

  const Lavapipe& lavapipe_;
  uint64_t state_;
  bool has_large_floats_;  // above 1, as an index of refraction has to be
  DrawInputs inputs_;
  std::vector<VkBuffer> vertex_buffers_;
  std::vector<std::map<uint32_t, Descriptor>> descriptors_;  // by set and binding
  std::vector<VkDescriptorSet> sets_;
};

/// The pixels that are finite and not zero, and how many colours they have.
struct Coverage {
  explicit Coverage(const Picture& picture);

  size_t pixels = 0;
  size_t colours = 0;
};

/// Allows for rounding. Where `expected` is not finite, anything passes.
size_t differing_pixels(const Picture& expected, const Picture& actual);

}  // namespace hone::check::testing
