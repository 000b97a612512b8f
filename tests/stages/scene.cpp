#include "stages/scene.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "check/value.h"

namespace hone::check::testing {
namespace {

constexpr uint32_t scene_vertices = 24;
constexpr uint32_t texture_size = 4;
constexpr uint32_t texture_levels = 3;

Word length_of(const Module& module, const Statement& array) { return module[array[1]][0]; }

bool is_finite(const std::array<float, 4>& pixel) {
  return std::ranges::all_of(pixel, [](float channel) { return std::isfinite(channel); });
}

}  // namespace

Scene::Scene(const Lavapipe& lavapipe, const StageModules& modules, uint64_t seed)
    : VulkanObjects(lavapipe.device()), lavapipe_(lavapipe), state_(seed), has_large_floats_(seed % 2 == 0) {
  for (const auto& [stage, words] : modules) {
    const Module module(words);
    for (Id id = 1; id < module.first_function(); ++id) {
      if (module[id].op != Op::Variable) continue;
      const Id type = module[module[id].type][1];
      const bool is_attribute = stage == VK_SHADER_STAGE_VERTEX_BIT &&
                                StorageClass(module[id][0]) == StorageClass::Input &&
                                module.has(id, Decoration::Location);
      if (is_attribute) add_attribute(module, id, type);
      if (module.has(id, Decoration::Binding)) add_descriptor(module, id, type);
    }
  }
  make_sets();
  inputs_.bind = [this](VkCommandBuffer commands) {
    const VkDeviceSize start = 0;
    for (uint32_t i = 0; i < vertex_buffers_.size(); ++i)
      vkCmdBindVertexBuffers(commands, i, 1, &vertex_buffers_[i], &start);
    for (uint32_t i = 0; i < sets_.size(); ++i) {
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, inputs_.layout, i, 1, &sets_[i], 0, nullptr);
    }
  };
}

Picture Scene::picture_of(const StageModules& modules) const {
  return draw(lavapipe_, modules, scene_vertices, inputs_);
}

float Scene::random(float low, float high) {
  state_ = hash(state_, 1);
  return low + (high - low) * static_cast<float>(fraction(state_));
}

// Any attribute could be the position, so each lies within the view.
void Scene::add_attribute(const Module& module, Id variable, Id type) {
  const Statement& scalar = module[module[type].op == Op::TypeVector ? module[type][0] : type];
  if (scalar.op != Op::TypeFloat || scalar[0] != 32) throw std::runtime_error("an attribute is not of floats");
  std::vector<std::array<float, 4>> values(scene_vertices);
  for (auto& value : values) value = {random(-1, 1), random(-1, 1), random(0.1F, 0.6F), random(0.5F, 1)};
  const Buffer buffer = make_buffer(std::span(values).size_bytes(), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  std::memcpy(buffer.memory, values.data(), std::span(values).size_bytes());
  const auto binding = static_cast<uint32_t>(vertex_buffers_.size());
  vertex_buffers_.push_back(buffer.handle);
  inputs_.vertex_buffers.push_back({binding, sizeof values[0], VK_VERTEX_INPUT_RATE_VERTEX});
  inputs_.attributes.push_back(
      {module.decoration(variable, Decoration::Location).value_or(0), binding, VK_FORMAT_R32G32B32A32_SFLOAT, 0});
}

void Scene::add_descriptor(const Module& module, Id variable, Id type) {
  const Word set = module.decoration(variable, Decoration::DescriptorSet).value_or(0);
  const Word binding = module.decoration(variable, Decoration::Binding).value_or(0);
  descriptors_.resize(std::max<size_t>(descriptors_.size(), set + 1));
  if (descriptors_[set].contains(binding)) return;
  Descriptor& descriptor = descriptors_[set][binding];
  descriptor.binding = {binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL_GRAPHICS};
  if (module.has(type, Decoration::Block) && StorageClass(module[variable][0]) == StorageClass::Uniform) {
    std::vector<uint8_t> bytes;
    fill(module, type, 0, 0, bytes);
    const Buffer buffer = make_buffer(bytes.size(), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    std::ranges::copy(bytes, buffer.memory);
    descriptor.buffer = {buffer.handle, 0, VK_WHOLE_SIZE};
    return;
  }
  const bool is_array = module[type].op == Op::TypeArray;
  const Statement& element = module[is_array ? module[type][0] : type];
  if (element.op != Op::TypeSampledImage) throw std::runtime_error("a descriptor is no uniform buffer or sampler");
  descriptor.binding.descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  descriptor.binding.descriptorCount = is_array ? length_of(module, module[type]) : 1;
  while (descriptor.images.size() < descriptor.binding.descriptorCount) {
    descriptor.images.push_back(make_texture(module[element[0]]));
  }
}

// Matrices are near the identity, so that what they transform stays in view. Integers are mostly switches.
void Scene::fill(const Module& module, Id type, size_t offset, Word matrix_stride, std::vector<uint8_t>& bytes) {
  const auto put = [&](size_t at, auto value) {
    bytes.resize(std::max(bytes.size(), (at / 16 + 1) * 16));
    std::memcpy(&bytes[at], &value, sizeof value);
  };
  const Statement& s = module[type];
  if (s.op == Op::TypeStruct) {
    for (Word i = 0; i < s.words.size(); ++i) {
      fill(module, s[i], offset + module.decoration(type, Decoration::Offset, i).value_or(0),
           module.decoration(type, Decoration::MatrixStride, i).value_or(0), bytes);
    }
  } else if (s.op == Op::TypeArray || s.op == Op::TypeVector) {
    const size_t stride = module.decoration(type, Decoration::ArrayStride).value_or(4);
    const Word count = s.op == Op::TypeArray ? length_of(module, s) : s[1];
    for (Word i = 0; i < count; ++i) fill(module, s[0], offset + i * stride, matrix_stride, bytes);
  } else if (s.op == Op::TypeMatrix) {
    for (size_t column = 0; column < s[1]; ++column) {
      for (size_t row = 0; row < module[s[0]][1]; ++row) {
        put(offset + column * matrix_stride + 4 * row, (row == column ? 1.0F : 0.0F) + random(-0.05F, 0.05F));
      }
    }
  } else if (s.op == Op::TypeFloat) {
    put(offset, has_large_floats_ ? random(1.05F, 1.5F) : random(0.1F, 0.9F));
  } else {
    put(offset, random(0, 1) < 0.5F ? 0U : 1U);
  }
}

VkDescriptorImageInfo Scene::make_texture(const Statement& image_type) {
  const bool is_cube = spv::Dim(image_type[1]) == spv::Dim::Cube;
  const bool is_depth = image_type[2] == 1;
  if ((!is_cube && image_type[1] != 1) || image_type[3] != 0) throw std::runtime_error("an image is not 2D or a cube");
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = is_depth ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT,
                               .extent = {texture_size, texture_size, 1},
                               .mipLevels = texture_levels,
                               .arrayLayers = is_cube ? 6U : 1U,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImage image = make_image(info);
  const VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  upload(image, info, aspect, is_depth ? 1 : 4);
  VkImageView view = make(vkCreateImageView, vkDestroyImageView,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                           .image = image,
                           .viewType = is_cube ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_2D,
                           .format = info.format,
                           .subresourceRange = {aspect, 0, texture_levels, 0, info.arrayLayers}});
  VkSampler sampler = make(vkCreateSampler, vkDestroySampler,
                           {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                            .magFilter = VK_FILTER_LINEAR,
                            .minFilter = VK_FILTER_LINEAR,
                            .compareEnable = is_depth ? VK_TRUE : VK_FALSE,
                            .compareOp = VK_COMPARE_OP_LESS,
                            .maxLod = VK_LOD_CLAMP_NONE});
  return {sampler, view, VK_IMAGE_LAYOUT_GENERAL};
}

void Scene::upload(VkImage image, const VkImageCreateInfo& info, VkImageAspectFlags aspect, uint32_t channels) {
  std::vector<float> texels(size_t{texture_size} * texture_size * info.arrayLayers * channels);
  for (float& texel : texels) texel = random(0.2F, 1);
  const Buffer source = make_buffer(std::span(texels).size_bytes(), VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
  std::memcpy(source.memory, texels.data(), std::span(texels).size_bytes());
  VkCommandBuffer commands = begin_commands();
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = image,
                                     .subresourceRange = {aspect, 0, texture_levels, 0, info.arrayLayers}};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                       nullptr, 1, &barrier);
  for (uint32_t level = 0; level < texture_levels; ++level) {
    const VkBufferImageCopy region{.imageSubresource = {aspect, level, 0, info.arrayLayers},
                                   .imageExtent = {texture_size >> level, texture_size >> level, 1}};
    vkCmdCopyBufferToImage(commands, source.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  }
  submit(commands);
}

void Scene::make_sets() {
  std::vector<VkDescriptorSetLayout> layouts;
  for (const auto& descriptors : descriptors_) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}};
    for (const auto& [number, descriptor] : descriptors) {
      bindings.push_back(descriptor.binding);
      sizes.push_back({descriptor.binding.descriptorType, descriptor.binding.descriptorCount});
    }
    layouts.push_back(make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                           {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                            .bindingCount = static_cast<uint32_t>(bindings.size()),
                            .pBindings = bindings.data()}));
    VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                  .maxSets = 1,
                                  .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                  .pPoolSizes = sizes.data()});
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layouts.back()};
    require(vkAllocateDescriptorSets(device(), &info, &sets_.emplace_back()));
    for (const auto& [number, descriptor] : descriptors) {
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = sets_.back(),
                                       .dstBinding = number,
                                       .descriptorCount = descriptor.binding.descriptorCount,
                                       .descriptorType = descriptor.binding.descriptorType,
                                       .pImageInfo = descriptor.images.data(),
                                       .pBufferInfo = &descriptor.buffer};
      vkUpdateDescriptorSets(device(), 1, &write, 0, nullptr);
    }
  }
  inputs_.layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                        {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                         .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                         .pSetLayouts = layouts.data()});
}

Coverage::Coverage(const Picture& picture) {
  std::set<std::array<float, 4>> distinct;
  for (const auto& pixel : picture) {
    if (!is_finite(pixel) || pixel == std::array<float, 4>{}) continue;
    ++pixels;
    distinct.insert(pixel);
  }
  colours = distinct.size();
}

size_t differing_pixels(const Picture& expected, const Picture& actual) {
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-3F * std::max(std::abs(a), 1.0F); };
  size_t count = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (is_finite(expected[i]) && !std::ranges::equal(expected[i], actual[i], is_close)) ++count;
  }
  return count;
}

}  // namespace hone::check::testing
