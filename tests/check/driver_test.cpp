// The interpreter against a real driver: both run the shaders in shaders/ on the same buffers.
//
// Comparing two modules would not notice an instruction that the interpreter gets wrong in both.
#include <cmath>
#include <cstring>
#include <fstream>
#include <iterator>

#include "check/describe.h"
#include "check/lavapipe.h"
#include "check/pairs.h"
#include "check/subject.h"

namespace hone::check::testing {
namespace {

constexpr unsigned binding_count = 4;
constexpr size_t buffer_size = 1 << 15;

struct Shader {
  const char* name;
  double tolerance = 0;  // for floats, as a share of 1 plus the value
  VkSubgroupFeatureFlags needs = 0;
};

void PrintTo(const Shader& shader, std::ostream* stream) { *stream << shader.name; }

std::string read_shader(const std::string& name) {
  std::ifstream file(HONE_SHADERS "/" + name);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Drivers are exact only on ordinary floats: they may flush the tiny ones, and lose all precision on huge angles.
bool has_ordinary_floats(uint64_t seed, const Landmarks& landmarks, const Regions& regions) {
  const Inputs inputs(seed, landmarks, regions);
  for (uint64_t key = 0; key < 64; ++key) {
    if (!std::isfinite(decode_float(inputs.value(key, Scalar::F32, Purpose::Data), Scalar::F32))) return false;
  }
  return true;
}

class Driver : public ::testing::TestWithParam<Shader> {
 protected:
  void SetUp() override {
    if (!lavapipe_) GTEST_SKIP() << "lavapipe is not installed; Debian has it in mesa-vulkan-drivers";
    if (!lavapipe_->supports(GetParam().needs)) GTEST_SKIP() << "this lavapipe lacks some subgroup operations";
  }

  static Address address_of(unsigned binding, Regions& regions) {
    return regions.address_of("the buffer at set 0, binding " + std::to_string(binding), Purpose::Data);
  }

  static bool matches(Cell ours, Cell theirs, Scalar scalar) {
    if (!is_float(scalar)) return ours.bits == theirs.bits;
    const double value = decode_float(ours.bits, scalar);
    return std::abs(decode_float(theirs.bits, scalar) - value) <= GetParam().tolerance * (1 + std::abs(value));
  }

  /// Returns how many values were compared.
  size_t compare_with_driver(const Binary& module, Outcome& outcome, Inputs& inputs, Regions& regions) const {
    std::vector<Lavapipe::Descriptor> buffers(binding_count);
    for (unsigned binding = 0; binding < binding_count; ++binding) {
      buffers[binding].binding = binding;
      const Address start = address_of(binding, regions);
      for (size_t i = 0; i < buffer_size; ++i) {
        buffers[binding].bytes.push_back(static_cast<uint8_t>(inputs.initial_memory(start + i, Scalar::I8)));
      }
    }
    lavapipe_->dispatch(module, buffers);

    size_t compared = 0;
    for (const auto [address, scalar] : outcome.memory.written()) {
      const Cell ours = outcome.memory.peek(address, scalar);
      if (!ours.defined()) continue;
      unsigned binding = 0;
      while (region_of(address_of(binding, regions)) != region_of(address)) ++binding;
      Cell theirs;
      std::memcpy(&theirs.bits, &buffers.at(binding).bytes.at(address - address_of(binding, regions)),
                  byte_size(scalar));
      EXPECT_TRUE(matches(ours, theirs, scalar))
          << regions.describe(address) << " is " << describe_value(ours, scalar) << ", but "
          << describe_value(theirs, scalar) << " on lavapipe (seed " << inputs.seed() << ")";
      ++compared;
    }
    return compared;
  }

  std::unique_ptr<Lavapipe> lavapipe_ = Lavapipe::open();
};

TEST_P(Driver, ComputesWhatTheInterpreterDoes) {
  const Binary module =
      compile_glsl("comp", read_shader("common.glsl") + read_shader(GetParam().name + std::string(".glsl")));
  Regions regions;
  Subject subject("the shader", module, regions);
  const Landmarks landmarks(subject.module());
  subject.prepare(subject.module().entries()[0], {});

  size_t compared = 0;
  size_t written = 0;
  for (uint64_t seed = 1; seed <= 12 && !HasFailure(); ++seed) {
    if (!has_ordinary_floats(seed, landmarks, regions)) continue;
    Inputs inputs(seed, landmarks, regions);
    Outcome outcome = subject.run(inputs, {.step_limit = 10'000'000});
    ASSERT_FALSE(outcome.is_void) << describe_loss(outcome.losses[0], subject.module());
    written += outcome.memory.written().size();
    compared += compare_with_driver(module, outcome, inputs, regions);
  }
  EXPECT_GT(compared, written * 9 / 10);
  RecordProperty("values", static_cast<int>(compared));
}

INSTANTIATE_TEST_SUITE_P(Lavapipe, Driver,
                         ::testing::Values(Shader{"integers"}, Shader{"widths"}, Shader{"exact_floats"},
                                           Shader{"functions", 1e-3}, Shader{"geometry", 1e-4}, Shader{"control_flow"},
                                           Shader{"memory"},
                                           Shader{"subgroups", 0,
                                                  VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                                      VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT}),
                         [](const auto& parameter) { return std::string(parameter.param.name); });

}  // namespace
}  // namespace hone::check::testing
