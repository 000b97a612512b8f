#include "check/lavapipe.h"

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "check/vulkan_objects.h"

namespace hone::check::testing {
namespace {

/// The objects of one dispatch.
class Dispatch : VulkanObjects {
 public:
  using VulkanObjects::VulkanObjects;

  /// Returns the memory behind the descriptor.
  uint8_t* add(const Lavapipe::Descriptor& descriptor) {
    auto binding = std::ranges::find(bindings_, descriptor.binding, &VkDescriptorSetLayoutBinding::binding);
    if (binding == bindings_.end())
      binding = bindings_.insert(binding, {descriptor.binding, descriptor.type, 0, VK_SHADER_STAGE_COMPUTE_BIT});
    if (binding->descriptorType != descriptor.type) throw std::runtime_error("a binding has two types of descriptor");
    binding->descriptorCount = std::max(binding->descriptorCount, descriptor.element + 1);
    sizes_.push_back({descriptor.type, 1});
    writes_.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                       .dstBinding = descriptor.binding,
                       .dstArrayElement = descriptor.element,
                       .descriptorCount = 1,
                       .descriptorType = descriptor.type});
    if (descriptor.type != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) return add_image(writes_.back());
    const Buffer buffer = make_buffer(descriptor.bytes.size(), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    writes_.back().pBufferInfo = &buffers_.emplace_back(VkDescriptorBufferInfo{buffer.handle, 0, VK_WHOLE_SIZE});
    return buffer.memory;
  }

  void run(std::span<const uint32_t> module) {
    VkDescriptorSetLayout set_layout = make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                            {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             .bindingCount = static_cast<uint32_t>(bindings_.size()),
                                             .pBindings = bindings_.data()});
    VkPipelineLayout layout =
        make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
             {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout});
    VkPipeline pipeline =
        make_pipeline(vkCreateComputePipelines, {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                 .stage = make_stage(VK_SHADER_STAGE_COMPUTE_BIT, module),
                                                 .layout = layout});
    VkDescriptorSet set = make_descriptor_set(set_layout);

    VkCommandBuffer commands = begin_commands();
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 0, nullptr, 0,
                         nullptr, static_cast<uint32_t>(transitions_.size()), transitions_.data());
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
    submit(commands);
  }

 private:
  uint8_t* add_image(VkWriteDescriptorSet& write) {
    constexpr VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    const auto [image, texel] = make_mapped_image({.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                                   .imageType = VK_IMAGE_TYPE_2D,
                                                   .format = VK_FORMAT_R32_SFLOAT,
                                                   .extent = {1, 1, 1},
                                                   .mipLevels = 1,
                                                   .arrayLayers = 1,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .tiling = VK_IMAGE_TILING_LINEAR,
                                                   .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT,
                                                   .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED});
    VkImageView view = make(vkCreateImageView, vkDestroyImageView,
                            {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                             .image = image,
                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                             .format = VK_FORMAT_R32_SFLOAT,
                             .subresourceRange = whole});
    VkSampler sampler = make(vkCreateSampler, vkDestroySampler, {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
    write.pImageInfo = &images_.emplace_back(VkDescriptorImageInfo{sampler, view, VK_IMAGE_LAYOUT_GENERAL});
    transitions_.push_back({.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                            .srcAccessMask = VK_ACCESS_HOST_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
                            .oldLayout = VK_IMAGE_LAYOUT_PREINITIALIZED,
                            .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                            .image = image,
                            .subresourceRange = whole});
    return texel;
  }

  VkDescriptorSet make_descriptor_set(VkDescriptorSetLayout layout) {
    VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                  .maxSets = 1,
                                  .poolSizeCount = static_cast<uint32_t>(sizes_.size()),
                                  .pPoolSizes = sizes_.data()});
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    require(vkAllocateDescriptorSets(device(), &info, &set));
    for (VkWriteDescriptorSet& write : writes_) write.dstSet = set;
    vkUpdateDescriptorSets(device(), static_cast<uint32_t>(writes_.size()), writes_.data(), 0, nullptr);
    return set;
  }

  std::vector<VkDescriptorSetLayoutBinding> bindings_;
  std::vector<VkDescriptorPoolSize> sizes_;
  std::vector<VkImageMemoryBarrier> transitions_;
  std::vector<VkWriteDescriptorSet> writes_;
  // The writes point into these.
  std::deque<VkDescriptorBufferInfo> buffers_;
  std::deque<VkDescriptorImageInfo> images_;
};

bool is_lavapipe(VkPhysicalDevice device) {
  VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
  vkGetPhysicalDeviceProperties2(device, &properties);
  return driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && properties.properties.apiVersion >= VK_API_VERSION_1_2;
}

}  // namespace

std::unique_ptr<Lavapipe> Lavapipe::open() {
  // Each shader runs once, so optimizing its machine code would only double the time.
  setenv("GALLIVM_PERF", "nopt", 0);  // NOLINT(concurrency-mt-unsafe)
  std::unique_ptr<Lavapipe> driver(new Lavapipe);
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  if (vkCreateInstance(&info, nullptr, &driver->instance_) != VK_SUCCESS) return nullptr;

  std::vector<VkPhysicalDevice> devices(16);
  auto count = static_cast<uint32_t>(devices.size());
  if (vkEnumeratePhysicalDevices(driver->instance_, &count, devices.data()) < 0) return nullptr;
  devices.resize(count);
  const auto found = std::ranges::find_if(devices, is_lavapipe);
  if (found == devices.end()) return nullptr;
  driver->physical_device_ = *found;
  driver->create_device();
  return driver;
}

// With every feature that the driver has.
void Lavapipe::create_device() {
  VkPhysicalDeviceVulkan12Features newer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features older{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                         .pNext = &newer};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &older};
  vkGetPhysicalDeviceFeatures2(physical_device_, &features);
  indexes_images_non_uniformly_ =
      newer.shaderSampledImageArrayNonUniformIndexing && newer.shaderStorageImageArrayNonUniformIndexing;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  require(vkCreateDevice(physical_device_, &info, nullptr, &device_));
}

Lavapipe::~Lavapipe() {
  if (device_) vkDestroyDevice(device_, nullptr);
  if (instance_) vkDestroyInstance(instance_, nullptr);
}

bool Lavapipe::supports(VkSubgroupFeatureFlags features) const {
  VkPhysicalDeviceSubgroupProperties subgroup{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroup};
  vkGetPhysicalDeviceProperties2(physical_device_, &properties);
  return (subgroup.supportedOperations & features) == features;
}

void Lavapipe::dispatch(std::span<const uint32_t> module, std::span<Descriptor> descriptors) const {
  Dispatch dispatch(device_);
  std::vector<uint8_t*> memories;
  for (const Descriptor& each : descriptors) std::ranges::copy(each.bytes, memories.emplace_back(dispatch.add(each)));
  dispatch.run(module);
  for (size_t i = 0; Descriptor & each : descriptors) std::copy_n(memories[i++], each.bytes.size(), each.bytes.begin());
}

}  // namespace hone::check::testing

// The driver leaks when it is unloaded, which the address sanitizer would report.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) const char* __asan_default_options() { return "detect_leaks=0"; }
