// What every run on lavapipe needs. The driver has one queue, and one type of memory, which the host sees.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace hone::check::testing {

inline void require(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan reports error " + std::to_string(result));
}

/// Makes the objects of one run, and destroys them in reverse order.
class VulkanObjects {
 public:
  struct Buffer {
    VkBuffer handle;
    uint8_t* memory;
  };

  explicit VulkanObjects(VkDevice device) : device_(device) {}
  VulkanObjects(const VulkanObjects&) = delete;
  VulkanObjects& operator=(const VulkanObjects&) = delete;
  ~VulkanObjects() {
    for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  }

  [[nodiscard]] VkDevice device() const { return device_; }

  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    require(create(device_, &info, nullptr, &handle));
    cleanups_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  template <class Info>
  VkPipeline make_pipeline(VkResult (*create)(VkDevice, VkPipelineCache, uint32_t, const Info*,
                                              const VkAllocationCallbacks*, VkPipeline*),
                           const Info& info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    require(create(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    cleanups_.emplace_back([=, this] { vkDestroyPipeline(device_, pipeline, nullptr); });
    return pipeline;
  }

  Buffer make_buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
    VkBuffer buffer = make(vkCreateBuffer, vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage});
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkDeviceMemory memory = allocate(needs);
    require(vkBindBufferMemory(device_, buffer, memory, 0));
    return {buffer, map(memory)};
  }

  VkImage make_image(const VkImageCreateInfo& info) {
    VkImage image = make(vkCreateImage, vkDestroyImage, info);
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(device_, image, &needs);
    require(vkBindImageMemory(device_, image, allocate(needs), 0));
    return image;
  }

  /// For an image with linear tiling: also returns where its first texel lies.
  std::pair<VkImage, uint8_t*> make_mapped_image(const VkImageCreateInfo& info) {
    VkImage image = make(vkCreateImage, vkDestroyImage, info);
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(device_, image, &needs);
    VkDeviceMemory memory = allocate(needs);
    require(vkBindImageMemory(device_, image, memory, 0));
    const VkImageSubresource color{.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT};
    VkSubresourceLayout layout{};
    vkGetImageSubresourceLayout(device_, image, &color, &layout);
    return {image, map(memory) + layout.offset};
  }

  /// The entry point "main".
  VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage, std::span<const uint32_t> module) {
    VkShaderModule shader = make(vkCreateShaderModule, vkDestroyShaderModule,
                                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                  .codeSize = module.size_bytes(),
                                  .pCode = module.data()});
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = shader,
            .pName = "main"};
  }

  VkCommandBuffer begin_commands() {
    VkCommandPool pool =
        make(vkCreateCommandPool, vkDestroyCommandPool, {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    require(vkAllocateCommandBuffers(device_, &info, &commands));
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(commands, &begin));
    return commands;
  }

  /// Ends the commands, and waits until they have run.
  void submit(VkCommandBuffer commands) {
    require(vkEndCommandBuffer(commands));
    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device_, 0, 0, &queue);
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
    require(vkQueueWaitIdle(queue));
  }

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs) {
    return make(vkAllocateMemory, vkFreeMemory,
                {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size});
  }

  uint8_t* map(VkDeviceMemory memory) const {
    void* mapped = nullptr;
    require(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    return static_cast<uint8_t*>(mapped);
  }

  VkDevice device_;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace hone::check::testing
