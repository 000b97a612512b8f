// For devices that can index an array of descriptors only with constants.
//
//   sample(maps[i])    =>    switch (i) { default: sample(maps[0]);  case 1: sample(maps[1]); ... }
//
// An index out of range was undefined behaviour. An array whose length is not known yet stays as it is.
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "passes/legalize/conversions.h"
#include "passes/legalize/legalize.h"

namespace hone {
namespace {

class DescriptorIndices final : public Choices {
 public:
  explicit DescriptorIndices(Module& module) : module_(module) {}

  Value selector(Value value) const override {
    const Index index = first_variable_index(value);
    return index.position != 0 ? module_.operand(value, index.position) : Value{};
  }

  void list_cases(Value choice, Vector<uint32_t>& cases) override {
    // Indices count as signed.
    const unsigned width = std::clamp(module_[module_.type(selector(choice))].literal(0), 1U, 32U);
    const uint32_t count = std::min({first_variable_index(choice).length, 1U << (width - 1), max_phi_predecessors});
    for (uint32_t i = 0; i < count; ++i) cases.push_back(i);
  }

  Value make(Value choice, uint32_t which, Value /*guard*/, Builder& builder) override {
    const Value chain = builder.clone(choice);
    const Value constant = scalar_constant(module_, module_.type(selector(choice)), which);
    module_.ids_to_fill(chain)[first_variable_index(choice).position] = constant;
    return chain;
  }

 private:
  struct Index {
    uint32_t position = 0;
    uint32_t length = 0;
  };

  bool is_descriptor_array(Type pointer) const {
    using enum spv::StorageClass;
    if (is_pointer_to(module_, pointer, UniformConstant)) return true;
    const Type block = without_arrays(module_, pointee(module_, pointer));
    return (is_pointer_to(module_, pointer, Uniform) || is_pointer_to(module_, pointer, StorageBuffer)) &&
           (has_decoration(module_, block, spv::Decoration::Block) ||
            has_decoration(module_, block, spv::Decoration::BufferBlock));
  }

  Index first_variable_index(Value chain) const {
    if (!is_access_chain(module_.op(chain))) return {};
    const std::span<const Value> operands = module_.operands(chain);
    if (!is_descriptor_array(module_.type(operands[0]))) return {};
    Type type = pointee(module_, module_.type(operands[0]));
    for (uint32_t i = 1; i < operands.size() && without_arrays(module_, type) != type; ++i) {
      const bool is_fixed = info(module_.op(operands[i])).role == OpRole::Constant;
      const uint32_t length = member_count(module_, type);
      if (!is_fixed && length != 0 && module_.op(module_.type(operands[i])) == Op::TypeInt) return {i, length};
      type = module_[type].id(0);
    }
    return {};
  }

  Module& module_;
};

}  // namespace

void replace_descriptor_indices(Module& module, const Request& /*request*/) {
  if (!module.has(Feature::Structured)) return;
  ReferenceTypes types(module);
  DescriptorIndices indices(module);
  for (Function* function : module.functions()) {
    if (!function->has_body()) continue;
    load_descriptors_singly(*function, types);
    branch_on_choices(*function, indices);
  }
}

}  // namespace hone
