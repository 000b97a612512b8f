#include "check/lavapipe.h"

#include <algorithm>

#include "check/vulkan_objects.h"

namespace hone::check::testing {
namespace {

/// The objects of one dispatch.
class Dispatch : VulkanObjects {
 public:
  using VulkanObjects::VulkanObjects;

  /// Returns the buffer's memory.
  uint8_t* add_buffer(VkDeviceSize size) {
    const Buffer buffer = make_buffer(size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    bindings_.push_back(
        {static_cast<uint32_t>(buffers_.size()), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    buffers_.push_back({buffer.handle, 0, VK_WHOLE_SIZE});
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
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
    submit(commands);
  }

 private:
  VkDescriptorSet make_descriptor_set(VkDescriptorSetLayout layout) {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, static_cast<uint32_t>(buffers_.size())};
    VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                  .maxSets = 1,
                                  .poolSizeCount = 1,
                                  .pPoolSizes = &size});
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    require(vkAllocateDescriptorSets(device(), &info, &set));
    for (uint32_t binding = 0; binding < buffers_.size(); ++binding) {
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = set,
                                       .dstBinding = binding,
                                       .descriptorCount = 1,
                                       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       .pBufferInfo = &buffers_[binding]};
      vkUpdateDescriptorSets(device(), 1, &write, 0, nullptr);
    }
    return set;
  }

  std::vector<VkDescriptorSetLayoutBinding> bindings_;
  std::vector<VkDescriptorBufferInfo> buffers_;
};

bool is_lavapipe(VkPhysicalDevice device) {
  VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
  vkGetPhysicalDeviceProperties2(device, &properties);
  return driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && properties.properties.apiVersion >= VK_API_VERSION_1_2;
}

}  // namespace

std::unique_ptr<Lavapipe> Lavapipe::open() {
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

void Lavapipe::dispatch(std::span<const uint32_t> module, std::vector<Bytes>& buffers) const {
  Dispatch dispatch(device_);
  std::vector<uint8_t*> memories;
  for (const Bytes& bytes : buffers) std::ranges::copy(bytes, memories.emplace_back(dispatch.add_buffer(bytes.size())));
  dispatch.run(module);
  for (size_t i = 0; i < buffers.size(); ++i) std::copy_n(memories[i], buffers[i].size(), buffers[i].begin());
}

}  // namespace hone::check::testing
