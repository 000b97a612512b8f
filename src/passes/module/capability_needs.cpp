#include "passes/module/capability_needs.h"

#include <bitset>

#include "grammar/operand_walk.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/function.h"
#include "ir/preamble.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

using spv::Capability;

bool lists(const Requirements& required, Capability capability) {
  return std::ranges::count(required.capabilities, capability) != 0;
}

/// Such as OpGroupNonUniformIAdd, which also serves for clusters and partitions.
bool is_group_arithmetic(Op op) { return lists(requirements(op), Capability::GroupNonUniformArithmetic); }

class NeedFinder {
 public:
  NeedFinder(Module& module, CapabilityNeeds& needs)
      : module_(module),
        needs_(needs),
        has_vulkan_model_(module[memory_model(module)].literal_as<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan) {}

  void run() {
    for (const Vector<Value>* list : {&module_.preamble, &module_.globals, &module_.epilogue}) {
      for (const Value global : *list) survey(global);
    }
    for (const Function* function : module_.functions()) {
      survey_annotations(function->declaration());
      for (const Value parameter : function->parameters()) survey_annotations(parameter);
      for (const Block* block : function->blocks()) {
        for (const Value value : function->instructions(block)) survey(value);
      }
    }
    survey_16_bit_storage();
    // Their many instructions take ray flags in as many places.
    if (has_capability(module_, Capability::ShaderInvocationReorderNV) ||
        has_capability(module_, Capability::ShaderInvocationReorderEXT))
      need(Capability::RayTraversalPrimitiveCullingKHR);
  }

 private:
  /// Hands each enumerant and scope among the operands to the finder.
  struct Cursor {
    NeedFinder& finder;
    Op op;
    std::span<const Value> ids;
    std::span<const Word> literals;

    bool done() const { return ids.empty() && literals.empty(); }
    void id(OperandKind kind) {
      if (ids.empty()) {
        literals = {};
        return;
      }
      if (kind == OperandKind::IdScope) finder.survey_scope(ids.front());
      ids = ids.subspan(1);
    }
    Word literal(OperandKind kind) {
      if (literals.empty()) {
        ids = {};
        return 0;
      }
      const Word word = literals.front();
      literals = literals.subspan(1);
      finder.survey_literal(op, kind, word);
      return word;
    }
  };

  void need(Capability capability) { needs_.capabilities.insert(capability); }
  void need_if(bool condition, Capability capability) {
    if (condition) need(capability);
  }

  void need_extensions(const Requirements& required) {
    if (module_.version >= required.core_version) return;
    for (const uint16_t extension : required.extensions) needs_.extensions.insert(extension);
  }

  void need_all(const Requirements& required) {
    for (const Capability capability : required.capabilities) need(capability);
    need_extensions(required);
  }

  void survey(Value value) {
    const Inst& inst = module_[value];
    if (inst.op == Op::Capability || info(inst.op).group == OpGroup::Internal) return;
    survey_opcode(inst.op);
    survey_operands(inst, layout(inst.op));
    survey_annotations(value);
    if (info(inst.op).role == OpRole::Type) return survey_type(value);
    survey_beyond_grammar(inst);
  }

  void survey_annotations(Value object) {
    if (!module_[object].has(Flag::Decorated)) return;
    module_.for_each_annotation(object, [&](Value annotation) {
      survey_opcode(module_.op(annotation));
      survey_operands(module_[annotation], layout(module_.op(annotation)).subspan(1));
    });
  }

  void survey_opcode(Op op) {
    if (seen_opcodes_[static_cast<size_t>(op)]) return;
    seen_opcodes_.set(static_cast<size_t>(op));
    const Requirements required = requirements(op);
    if (!is_group_arithmetic(op) && !lists(required, Capability::FragmentShaderPixelInterlockEXT))
      return need_all(required);
    needs_.choices.insert(op);
    need_extensions(required);
  }

  void survey_operands(const Inst& inst, Layout operands) {
    if (inst.literals().empty() && !has_vulkan_model_) return;
    Cursor cursor{*this, inst.op, module_.operands(inst), inst.literals()};
    walk_operands(operands, cursor);
  }

  void survey_literal(Op op, OperandKind kind, Word word) {
    // The grammar lists both arithmetic and ballots for a plain reduction or scan. The opcode says which it is.
    if (kind == OperandKind::GroupOperation && word <= static_cast<Word>(spv::GroupOperation::ExclusiveScan)) {
      if (op == Op::GroupNonUniformBallotBitCount) return;
      if (has_group_arithmetic_ && needs_.choices.contains(op)) return need(Capability::GroupNonUniformArithmetic);
    }
    if (category(kind) == OperandCategory::Enum) need_all(requirements(kind, word));
    if (category(kind) == OperandCategory::Opcode) survey_opcode(core_op(word).value_or(Op::Nop));
    if (category(kind) != OperandCategory::Mask) return;
    for (Word bits = word; bits != 0; bits &= bits - 1) need_all(requirements(kind, bits & (0 - bits)));
  }

  void survey_scope(Value scope) {
    constexpr auto device = static_cast<uint64_t>(spv::Scope::Device);
    need_if(has_vulkan_model_ && integer_value(module_, scope).value_or(device) == device,
            Capability::VulkanMemoryModelDeviceScope);
  }

  void survey_type(Value type) {
    const Inst& inst = module_[type];
    if (inst.op == Op::TypeInt || inst.op == Op::TypeFloat) {
      const Word width = inst.literal(0);
      const bool is_integer = inst.op == Op::TypeInt;
      need_if(width == 8 && is_integer, Capability::Int8);
      need_if(width == 16, is_integer ? Capability::Int16 : Capability::Float16);
      need_if(width == 64, is_integer ? Capability::Int64 : Capability::Float64);
      if (width == 16) holds_16_bits_.insert(type);
      has_16_bits_ |= width == 16;
      has_16_bits_for_storage_only_ |= width == 16 && inst.has(Flag::StorageOnly);
    } else if (inst.op == Op::TypeImage) {
      const bool is_arrayed_multisampled_storage = inst.literal(2) == 1 && inst.literal(3) == 1 && inst.literal(4) != 1;
      need_if(is_arrayed_multisampled_storage, Capability::ImageMSArray);
    } else if (inst.op != Op::TypePointer && inst.op != Op::TypeFunction) {
      // An array's length is an operand too, but no type, and so not in the set.
      if (std::ranges::any_of(inst.ids(), [&](Value part) { return holds_16_bits_.contains(part); }))
        holds_16_bits_.insert(type);
    }
  }

  void survey_beyond_grammar(const Inst& inst) {
    switch (inst.op) {
      case Op::ImageRead:
      case Op::ImageSparseRead: return need_if(lacks_format(inst), Capability::StorageImageReadWithoutFormat);
      case Op::ImageWrite: return need_if(lacks_format(inst), Capability::StorageImageWriteWithoutFormat);
      case Op::TraceRayKHR:
      case Op::TraceRayMotionNV:
      case Op::TraceMotionNV:
      case Op::TraceNV: return survey_ray_flags(inst.id(1));
      case Op::RayQueryInitializeKHR: return survey_ray_flags(inst.id(2));
      case Op::ExtInst:
        // hone has no grammar for AMD's sets, which work on groups and interpolate.
        if (module_.extended_set(inst.id(0)) != ExtendedSet::Unknown) return;
        need(Capability::Groups);
        return need(Capability::InterpolationFunction);
      default: return;
    }
  }

  bool lacks_format(const Inst& access) const {
    const Inst& image = module_[module_.type(module_.resolve(access.id(0)))];
    return image.op != Op::TypeImage || (image.literal_as<spv::ImageFormat>(5) == spv::ImageFormat::Unknown &&
                                         image.literal_as<spv::Dim>(0) != spv::Dim::SubpassData);
  }

  void survey_ray_flags(Value operand) {
    const auto flags = static_cast<Word>(integer_value(module_, module_.resolve(operand)).value_or(UINT32_MAX));
    need_if(has_bit(flags, spv::RayFlags::SkipTrianglesKHR) || has_bit(flags, spv::RayFlags::SkipAABBsKHR),
            Capability::RayTraversalPrimitiveCullingKHR);
  }

  void survey_16_bit_storage() {
    if (!has_16_bits_) return;
    bool is_stored = false;
    for (const Value global : module_.globals) {
      const std::optional<Capability> capability = storage_capability(global);
      if (capability) need(*capability);
      is_stored |= capability.has_value();
    }
    // Without arithmetic, such a type may be declared only with one of these.
    if (is_stored || !has_16_bits_for_storage_only_) return;
    need(Capability::StorageBuffer16BitAccess);
    need(Capability::StoragePushConstant16);
    need(Capability::StorageInputOutput16);
  }

  /// What it takes to have 16-bit values behind a pointer type or in a variable.
  std::optional<Capability> storage_capability(Value global) const {
    using enum spv::StorageClass;
    const Inst& inst = module_[global];
    const bool is_typed = inst.op == Op::TypePointer || inst.op == Op::Variable;
    if (!is_typed && inst.op != Op::TypeUntypedPointerKHR) return std::nullopt;
    const Type content = pointee(module_, inst.op == Op::Variable ? inst.type : global);
    if (is_typed && !holds_16_bits_.contains(content)) return std::nullopt;
    switch (inst.literal_as<spv::StorageClass>(0)) {
      case Input:
      case Output: return Capability::StorageInputOutput16;
      case PushConstant: return Capability::StoragePushConstant16;
      case Uniform:
        // A pointer to a member does not show which kind of block that lies in, but the variable does.
        if (inst.op == Op::TypePointer) return std::nullopt;
        if (has_decoration(module_, without_arrays(module_, content), spv::Decoration::BufferBlock))
          return Capability::StorageBuffer16BitAccess;
        return Capability::UniformAndStorageBuffer16BitAccess;
      case StorageBuffer:
      case PhysicalStorageBuffer:
      case ShaderRecordBufferKHR: return Capability::StorageBuffer16BitAccess;
      default: return std::nullopt;
    }
  }

  Module& module_;
  CapabilityNeeds& needs_;
  bool has_vulkan_model_;
  bool has_group_arithmetic_ = has_capability(module_, Capability::GroupNonUniformArithmetic);
  std::bitset<op_count> seen_opcodes_;
  ValueSet holds_16_bits_{module_};
  bool has_16_bits_ = false;
  bool has_16_bits_for_storage_only_ = false;
};

}  // namespace

CapabilityNeeds find_capability_needs(Module& module) {
  CapabilityNeeds needs(module.arena());
  NeedFinder(module, needs).run();
  return needs;
}

}  // namespace hone
