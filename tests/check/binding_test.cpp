// The lowerings of resources on a real driver. The shaders in shaders/bindings/ are not valid for Vulkan, so each has a
// twin with flat bindings. Bound through its map, the lowered shader must leave the same bytes everywhere as the twin.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

#include "check/lavapipe.h"
#include "check/stages.h"

namespace hone::check::testing {
namespace {

constexpr VkDescriptorType in_buffer = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkDescriptorType sampled = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
constexpr VkDescriptorType stored = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;

// HIDE keeps a number from the optimizer: the last result is never written.
constexpr const char* binding_macros = R"(
  #define SAMPLE(image) textureLod(image, vec2(0.5), 0.0).x
  #define LOAD(image) imageLoad(image, ivec2(0)).x
  #define STORE(image, x) imageStore(image, ivec2(0), vec4(x))
  #define HIDE(number) (int(results.at[8]) - 9 + (number))
)";

/// A variable or a member, by its name in the map. In the twin, each takes the next binding.
struct Resource {
  std::string name;
  VkDescriptorType type;
  std::vector<uint32_t> lengths{};  // of an array of images, or of floats in a buffer
};

/// A float that the application supplies: a texel, or a word of a buffer.
struct Supplied {
  std::string name;
  std::vector<uint32_t> indices;
  VkDescriptorType type;
  uint32_t binding;
  uint32_t position;  // an element of the binding, or a byte of the buffer
  float value;
};

/// Where the twin expects them. No two have the same value.
std::vector<Supplied> supply(const std::vector<Resource>& resources) {
  std::vector<Supplied> all;
  for (uint32_t binding = 0; binding < resources.size(); ++binding) {
    const auto& [name, type, lengths] = resources[binding];
    const uint32_t count = std::accumulate(lengths.begin(), lengths.end(), 1U, std::multiplies());
    for (uint32_t flat = 0; flat < count; ++flat) {
      std::vector<uint32_t> indices;
      for (uint32_t stride = count; const uint32_t length : lengths)
        indices.push_back(flat / (stride /= length) % length);
      const uint32_t position = type == in_buffer ? flat * uint32_t{sizeof(float)} : flat;
      all.push_back({name, indices, type, binding, position, static_cast<float>(all.size() + 1)});
    }
  }
  return all;
}

/// What an application does with the map. Whatever that does not name stays where the shader declares it.
std::vector<Supplied> follow_map(std::vector<Supplied> all, const std::vector<InterfaceEntry>& map) {
  for (const InterfaceEntry& entry : map) {
    EXPECT_NE(std::ranges::find(all, entry.from.name, &Supplied::name), all.end()) << entry.from.name;
    for (Supplied& each : all) {
      if (each.name != entry.from.name) continue;
      each.name = entry.to.name;
      each.binding = entry.to.binding.value();
      if (each.type == in_buffer && entry.kind != InterfaceEntry::Kind::Data) continue;
      each.position = std::inner_product(entry.strides.begin(), entry.strides.end(), each.indices.begin(), entry.first);
      each.indices = {each.position};
      EXPECT_LT(each.position - entry.first, entry.count) << entry.from.name;
    }
  }
  return all;
}

class Binding : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!lavapipe_) GTEST_SKIP() << "lavapipe is not installed; Debian has it in mesa-vulkan-drivers";
  }

  void expect_same_as_twin(const std::string& shader, const std::string& environment, std::vector<Resource> resources,
                           const std::vector<std::vector<std::string>>& lists_of_conversions) const {
    std::ifstream file(HONE_SHADERS "/bindings/" + shader + ".glsl");
    const std::string source = binding_macros + std::string(std::istreambuf_iterator<char>(file), {});
    resources.insert(resources.begin(), {"results", in_buffer, {9}});
    const std::vector<Supplied> supplied = supply(resources);
    const std::vector<float> expected = values_after(compile_glsl("comp", "#define TWIN\n" + source), supplied);
    // A shader that did not run, or a driver that gave the same texel for all, would agree with anything.
    ASSERT_NE(expected[1], supplied[1].value);
    ASSERT_GE(std::set(expected.begin(), expected.begin() + 8).size(), 6U);

    const Binary original = compile_glsl("comp", source, environment);
    for (const std::vector<std::string>& conversions : lists_of_conversions) {
      for (const Preset preset : {Preset::None, Preset::Performance}) {
        const Result lowered = convert_stage(original, conversions, preset);
        EXPECT_EQ(values_after(lowered.words, follow_map(supplied, lowered.interface_map)), expected)
            << conversions.back() << (preset == Preset::None ? "" : " with -O");
      }
    }
  }

  std::unique_ptr<Lavapipe> lavapipe_ = Lavapipe::open();

 private:
  std::vector<float> values_after(const Binary& module, const std::vector<Supplied>& supplied) const {
    std::vector<Lavapipe::Descriptor> descriptors;
    const auto bytes_of = [&](const Supplied& each) {
      const auto [element, offset] =
          each.type == in_buffer ? std::pair(0U, each.position) : std::pair(each.position, 0U);
      auto found = std::ranges::find(descriptors, std::tuple(each.type, each.binding, element),
                                     [](const auto& it) { return std::tuple(it.type, it.binding, it.element); });
      if (found == descriptors.end()) found = descriptors.insert(found, {each.type, each.binding, element});
      found->bytes.resize(std::max(found->bytes.size(), offset + sizeof(float)));
      return &found->bytes[offset];
    };
    for (const Supplied& each : supplied) std::memcpy(bytes_of(each), &each.value, sizeof(float));
    lavapipe_->dispatch(module, descriptors);
    std::vector<float> values;
    for (const Supplied& each : supplied) std::memcpy(&values.emplace_back(), bytes_of(each), sizeof(float));
    return values;
  }
};

TEST_F(Binding, SamplersAndDataLeaveTheirStructs) {
  expect_same_as_twin("structs", "opengl",
                      {{"lights[].shadow.maps", sampled, {2, 3}},
                       {"lights[].cookie", sampled, {2}},
                       {"lights[].weights", in_buffer, {2, 2}},
                       {"sky", sampled},
                       {"gain", in_buffer}},
                      {{"lower-samplers"}});
}

TEST_F(Binding, ImagesAreReadAndWrittenInTheirNewPlaces) {
  expect_same_as_twin("images", "opengl",
                      {{"grid", stored, {2, 3}}, {"total", stored}, {"factors", stored, {2}}, {"copies", stored, {2}}},
                      {{"lower-images"}, {"lower-images=bindless"}});
}

TEST_F(Binding, AClampedIndexStaysInItsOwnArray) {
  expect_same_as_twin("clamped", "vulkan1.2", {{"before", stored}, {"grid", stored, {2, 2}}, {"after", stored}},
                      {{"lower-images=clamp"}, {"lower-images=bindless,clamp"}});
}

TEST_F(Binding, EachInvocationReachesItsOwnDescriptors) {
  if (!lavapipe_->indexes_images_non_uniformly()) GTEST_SKIP() << "this lavapipe lacks non-uniform indexing";
  expect_same_as_twin("non_uniform", "vulkan1.2",
                      {{"bias", stored}, {"grid", stored, {2, 4}}, {"maps", sampled, {2, 4}}},
                      {{"lower-samplers"}, {"lower-samplers", "lower-images=bindless"}});
}

}  // namespace
}  // namespace hone::check::testing
