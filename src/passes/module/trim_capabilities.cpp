// Removes the capabilities and extensions that a module declares and does not need.
//
//   Capability Shader;  Capability Float64;  (no double anywhere)      =>      Capability Shader;
//
// The grammar does not say all that a capability is needed for, so only those go whose other rules `capability_needs`
// has, and only the extensions that bring those. Nothing is added: a capability stays if it alone implies a needed one.
#include "grammar/operand_walk.h"
#include "ir/preamble.h"
#include "passes/module/capability_needs.h"
#include "passes/module/conversions.h"

namespace hone {
namespace {

constexpr auto trimmable_capabilities = [] {
  using enum spv::Capability;
  return std::array{ComputeDerivativeGroupLinearKHR,
                    ComputeDerivativeGroupQuadsKHR,
                    DerivativeControl,
                    Float16,
                    Float64,
                    FragmentShaderPixelInterlockEXT,
                    FragmentShaderSampleInterlockEXT,
                    FragmentShaderShadingRateInterlockEXT,
                    Geometry,
                    GroupNonUniform,
                    GroupNonUniformArithmetic,
                    GroupNonUniformBallot,
                    GroupNonUniformClustered,
                    GroupNonUniformPartitionedEXT,
                    GroupNonUniformQuad,
                    GroupNonUniformShuffle,
                    GroupNonUniformShuffleRelative,
                    GroupNonUniformVote,
                    Groups,
                    ImageMSArray,
                    ImageQuery,
                    Int16,
                    Int64,
                    Int8,
                    InterpolationFunction,
                    MinLod,
                    PhysicalStorageBufferAddresses,
                    QuadControlKHR,
                    RayQueryKHR,
                    RayTracingKHR,
                    RayTraversalPrimitiveCullingKHR,
                    ShaderClockKHR,
                    SparseResidency,
                    StorageBuffer16BitAccess,
                    StorageImageReadWithoutFormat,
                    StorageImageWriteWithoutFormat,
                    StorageInputOutput16,
                    StoragePushConstant16,
                    UniformAndStorageBuffer16BitAccess,
                    VulkanMemoryModelDeviceScope};
}();

bool is_trimmable(spv::Capability capability) { return std::ranges::count(trimmable_capabilities, capability) != 0; }

/// Adds a capability and all that it implies.
void add_with_implied(CapabilitySet& set, spv::Capability capability) {
  uint32_t explored = set.members().size();
  set.insert(capability);
  while (explored < set.members().size()) {
    for (const spv::Capability implied : requirements(set.members()[explored++]).capabilities) set.insert(implied);
  }
}

class Trimmer {
 public:
  explicit Trimmer(Module& module) : module_(module), needs_(find_capability_needs(module)) {
    for (const Value value : module.preamble) {
      if (module.op(value) == Op::Capability) declared_.insert(module[value].literal_as<spv::Capability>(0));
      if (module.op(value) == Op::ExtInstImport) imports_.push_back(value);
    }
  }

  void run() {
    choose_capabilities();
    for (const spv::Capability capability : in_force_.members()) {
      const Requirements required = requirements(capability);
      if (module_.version >= required.core_version) continue;
      for (const uint16_t extension : required.extensions) needs_.extensions.insert(extension);
    }
    for (const Value value : module_.preamble) {
      const Inst& inst = module_[value];
      if ((inst.op == Op::Capability && !kept_.contains(inst.literal_as<spv::Capability>(0))) ||
          (inst.op == Op::Extension && is_spare_extension(inst)))
        module_.erase_global(value);
    }
    module_.sweep_globals();
  }

 private:
  bool is_wanted(spv::Capability capability) const {
    return !is_trimmable(capability) || needs_.capabilities.contains(capability);
  }

  void keep(spv::Capability capability) {
    kept_.insert(capability);
    add_with_implied(in_force_, capability);
  }

  void choose_capabilities() {
    for (const spv::Capability capability : declared_.members()) {
      if (is_wanted(capability)) keep(capability);
    }
    const auto is_in_force = [&](spv::Capability capability) { return in_force_.contains(capability); };
    for (const Op op : needs_.choices.members()) {
      const std::span<const spv::Capability> choices = requirements(op).capabilities;
      if (std::ranges::any_of(choices, is_in_force)) continue;
      for (const spv::Capability choice : choices) {
        if (declared_.contains(choice)) keep(choice);
      }
    }
    const auto is_missing = [&](spv::Capability capability) {
      return is_wanted(capability) && !is_in_force(capability);
    };
    for (const spv::Capability capability : declared_.members()) {
      CapabilitySet implied(module_.arena());
      add_with_implied(implied, capability);
      if (std::ranges::any_of(implied.members(), is_missing)) keep(capability);
    }
  }

  bool is_spare_extension(const Inst& extension) const {
    const std::string name = decode_string(extension.literals());
    const auto is_it = [&](uint16_t other) { return extension_name(other) == name; };
    const auto comes_with_it = [&](spv::Capability capability) {
      return std::ranges::any_of(requirements(capability).extensions, is_it);
    };
    const auto is_its_set = [&](Value import) {
      return same_operands(module_[import].literals(), extension.literals());
    };
    return std::ranges::any_of(trimmable_capabilities, comes_with_it) &&
           std::ranges::none_of(needs_.extensions.members(), is_it) && std::ranges::none_of(imports_, is_its_set);
  }

  Module& module_;
  CapabilityNeeds needs_;
  CapabilitySet declared_{module_.arena()};
  CapabilitySet kept_{module_.arena()};
  CapabilitySet in_force_{module_.arena()};  // those, and what they imply
  Vector<Value> imports_{module_.arena()};
};

}  // namespace

void trim_capabilities(Module& module, const Request& /*request*/) {
  // What is linked in later may count on the declarations of this module.
  if (!has_capability(module, spv::Capability::Linkage)) Trimmer(module).run();
}

}  // namespace hone
