#include "check/drawing.h"

#include <cstring>

#include "check/vulkan_objects.h"

namespace hone::check::testing {
namespace {

constexpr VkFormat picture_format = VK_FORMAT_R32G32B32A32_SFLOAT;
constexpr VkRect2D whole_picture{.extent = {picture_size, picture_size}};

VkRenderPass make_render_pass(VulkanObjects& objects) {
  const VkAttachmentDescription attachment{.format = picture_format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
  const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &color};
  const VkSubpassDependency before_copy{.srcSubpass = 0,
                                        .dstSubpass = VK_SUBPASS_EXTERNAL,
                                        .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                        .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
                                        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
  return objects.make(vkCreateRenderPass, vkDestroyRenderPass,
                      {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                       .attachmentCount = 1,
                       .pAttachments = &attachment,
                       .subpassCount = 1,
                       .pSubpasses = &subpass,
                       .dependencyCount = 1,
                       .pDependencies = &before_copy});
}

VkFramebuffer make_framebuffer(VulkanObjects& objects, VkRenderPass pass, VkImage image) {
  VkImageView view = objects.make(vkCreateImageView, vkDestroyImageView,
                                  {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = picture_format,
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
  return objects.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                      {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                       .renderPass = pass,
                       .attachmentCount = 1,
                       .pAttachments = &view,
                       .width = picture_size,
                       .height = picture_size,
                       .layers = 1});
}

VkPipeline make_graphics_pipeline(VulkanObjects& objects, VkRenderPass pass, const StageModules& modules,
                                  const DrawInputs& inputs) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const auto& [stage, module] : modules) stages.push_back(objects.make_stage(stage, module));
  const bool has_patches = modules.contains(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);

  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = static_cast<uint32_t>(inputs.vertex_buffers.size()),
      .pVertexBindingDescriptions = inputs.vertex_buffers.data(),
      .vertexAttributeDescriptionCount = static_cast<uint32_t>(inputs.attributes.size()),
      .pVertexAttributeDescriptions = inputs.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = has_patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};
  const VkViewport viewport{.width = picture_size, .height = picture_size, .maxDepth = 1};
  const VkPipelineViewportStateCreateInfo viewports{.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                    .viewportCount = 1,
                                                    .pViewports = &viewport,
                                                    .scissorCount = 1,
                                                    .pScissors = &whole_picture};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState all_channels{.colorWriteMask = 0xF};
  const VkPipelineColorBlendStateCreateInfo blending{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                     .attachmentCount = 1,
                                                     .pAttachments = &all_channels};
  VkPipelineLayout layout = inputs.layout ? inputs.layout
                                          : objects.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                                         {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
  return objects.make_pipeline(vkCreateGraphicsPipelines, {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                           .stageCount = static_cast<uint32_t>(stages.size()),
                                                           .pStages = stages.data(),
                                                           .pVertexInputState = &input,
                                                           .pInputAssemblyState = &assembly,
                                                           .pTessellationState = has_patches ? &tessellation : nullptr,
                                                           .pViewportState = &viewports,
                                                           .pRasterizationState = &rasterization,
                                                           .pMultisampleState = &samples,
                                                           .pColorBlendState = &blending,
                                                           .layout = layout,
                                                           .renderPass = pass});
}

}  // namespace

Picture draw(const Lavapipe& lavapipe, const StageModules& modules, uint32_t vertex_count, const DrawInputs& inputs) {
  VulkanObjects objects(lavapipe.device());
  constexpr VkExtent3D extent{picture_size, picture_size, 1};
  VkImage image = objects.make_image({.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .imageType = VK_IMAGE_TYPE_2D,
                                      .format = picture_format,
                                      .extent = extent,
                                      .mipLevels = 1,
                                      .arrayLayers = 1,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
  Picture picture(size_t{picture_size} * picture_size);
  const size_t bytes = std::span(picture).size_bytes();
  const VulkanObjects::Buffer readback = objects.make_buffer(bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  VkRenderPass pass = make_render_pass(objects);
  VkPipeline pipeline = make_graphics_pipeline(objects, pass, modules, inputs);

  const VkClearValue zeros{};
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = pass,
                                    .framebuffer = make_framebuffer(objects, pass, image),
                                    .renderArea = whole_picture,
                                    .clearValueCount = 1,
                                    .pClearValues = &zeros};
  VkCommandBuffer commands = objects.begin_commands();
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  if (inputs.bind) inputs.bind(commands);
  vkCmdDraw(commands, vertex_count, 1, 0, 0);
  vkCmdEndRenderPass(commands);
  const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = extent};
  vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, readback.handle, 1, &region);
  objects.submit(commands);
  std::memcpy(picture.data(), readback.memory, bytes);
  return picture;
}

}  // namespace hone::check::testing
