// Moves a module from the GLSL450 memory model to the Vulkan one.
//
//   %v = Variable !Coherent; x = Load %v    =>    x = Load %v MakePointerVisible|NonPrivatePointer QueueFamily
//
// What the old model says of variables, the new one says of each access. Workgroup memory was coherent without a
// word, a barrier ordered the outputs of a patch without one, and the scope called Device is now QueueFamily.
#include "ir/constants.h"
#include "ir/preamble.h"
#include "ir/types.h"
#include "ir/walks.h"
#include "passes/features/conversions.h"
#include "passes/features/memory_operands.h"
#include "passes/features/qualifiers.h"
#include "passes/features/stage_functions.h"

namespace hone {
namespace {

template <class... Bits>
constexpr Word mask_of(Bits... bits) {
  return (static_cast<Word>(bits) | ...);
}

using Semantics = spv::MemorySemantics;

constexpr Word order_semantics =
    mask_of(Semantics::Acquire, Semantics::Release, Semantics::AcquireRelease, Semantics::SequentiallyConsistent);
constexpr Word storage_semantics =
    mask_of(Semantics::UniformMemory, Semantics::WorkgroupMemory, Semantics::ImageMemory, Semantics::OutputMemory);

bool is_atomic_operation(Op op) {
  return (op >= Op::AtomicLoad && op <= Op::AtomicXor) || op == Op::AtomicFAddEXT || op == Op::AtomicFMinEXT ||
         op == Op::AtomicFMaxEXT;
}

/// The new model has no sequential consistency, and wants an order and the memory that it orders named together.
Word upgraded_semantics(Word semantics, Semantics strongest_order) {
  if (has_bit(semantics, Semantics::SequentiallyConsistent))
    semantics = (semantics & ~order_semantics) | mask_of(strongest_order);
  if (has_bit(semantics, Semantics::AtomicCounterMemory)) semantics |= mask_of(Semantics::UniformMemory);
  const bool orders_memory = (semantics & order_semantics) != 0 && (semantics & storage_semantics) != 0;
  return orders_memory ? semantics : semantics & ~(order_semantics | storage_semantics);
}

class ModelUpgrader {
 public:
  explicit ModelUpgrader(Module& module) : module_(module), memory_(module) {}

  void run() {
    for (Function* function : functions_of_stage(module_, spv::ExecutionModel::TessellationControl)) {
      function_ = function;
      for_each_instruction(*function, [&](Value value) {
        if (module_.op(value) == Op::ControlBarrier) order_patch_outputs(value);
      });
    }
    for_each_instruction(module_, [&](Function& function, Value value) {
      function_ = &function;
      upgrade(value);
      remove_qualifiers(value);
    });
    for (const Value global : module_.globals) remove_qualifiers(global);
    for (const Function* function : module_.functions()) {
      for (const Value parameter : function->parameters()) remove_qualifiers(parameter);
    }
  }

 private:
  enum class Direction : uint8_t { Read, Write };

  void upgrade(Value value) {
    const Op op = module_.op(value);
    switch (op) {
      case Op::Load: return upgrade_access(value, 1, Direction::Read);
      case Op::Store: return upgrade_access(value, 2, Direction::Write);
      case Op::CooperativeVectorLoadNV: return upgrade_access(value, 2, Direction::Read);
      case Op::CooperativeVectorStoreNV: return upgrade_access(value, 3, Direction::Write);
      case Op::CooperativeMatrixLoadNV: return upgrade_access(value, 3, Direction::Read);
      case Op::CooperativeMatrixStoreNV: return upgrade_access(value, 4, Direction::Write);
      case Op::CopyMemory: return upgrade_copy(value, 2);
      case Op::CopyMemorySized: return upgrade_copy(value, 3);
      case Op::ImageRead:
      case Op::ImageSparseRead: return upgrade_image_access(value, Direction::Read);
      case Op::ImageWrite: return upgrade_image_access(value, Direction::Write);
      case Op::MemoryBarrier: return upgrade_barrier(value, 0, Semantics::AcquireRelease);
      case Op::ControlBarrier: return upgrade_barrier(value, 1, Semantics::AcquireRelease);
      case Op::ControlBarrierArriveINTEL: return upgrade_barrier(value, 1, Semantics::Release);
      case Op::ControlBarrierWaitINTEL: return upgrade_barrier(value, 1, Semantics::Acquire);
      default: break;
    }
    if (is_atomic_operation(op)) upgrade_atomic(value);
    if (stores_second_result(op) && !qualifiers_at(module_.operand(value, 1), {}).empty())
      upgrade(split_second_result(*function_, value));
  }

  bool is_workgroup(Value pointer) const {
    return is_pointer_to(module_, module_.type(pointer), spv::StorageClass::Workgroup);
  }

  /// Only such memory may have accesses that are not private.
  bool is_shared(Value pointer) const {
    using enum spv::StorageClass;
    return std::ranges::any_of(std::array{Uniform, StorageBuffer, PhysicalStorageBuffer, Workgroup, Image},
                               [&](auto storage) { return is_pointer_to(module_, module_.type(pointer), storage); });
  }

  Qualifiers qualifiers_at(Value pointer, Type accessed) const {
    // The qualifiers of an image are about its texels, and not about its handle.
    if (module_[accessed].has(Flag::Handle)) return {};
    Qualifiers qualifiers = memory_.of(pointer, accessed);
    if (is_workgroup(pointer)) qualifiers.add(Qualifier::Coherent);
    if (!is_shared(pointer)) qualifiers.remove(Qualifier::Coherent);
    return qualifiers;
  }

  Value scope_constant(spv::Scope scope) { return scalar_constant(module_, uint_type(module_), mask_of(scope)); }

  void qualify(MemoryOperands& operands, Value pointer, Qualifiers qualifiers, Direction direction) {
    using enum spv::MemoryAccess;
    if (qualifiers.has(Qualifier::Volatile)) operands.add(Volatile);
    if (!qualifiers.has(Qualifier::Coherent)) return;
    const bool is_read = direction == Direction::Read;
    operands.add(NonPrivatePointer);
    operands.add(is_read ? MakePointerVisible : MakePointerAvailable);
    (is_read ? operands.visible_scope : operands.available_scope) =
        scope_constant(is_workgroup(pointer) ? spv::Scope::Workgroup : spv::Scope::QueueFamily);
  }

  void upgrade_access(Value access, size_t fixed_count, Direction direction) {
    const Value pointer = module_.operand(access, 0);
    const Type accessed = module_.type(direction == Direction::Read ? access : module_.operand(access, 1));
    const Qualifiers qualifiers = qualifiers_at(pointer, accessed);
    if (qualifiers.empty()) return;
    AccessOperands operands(module_, access, fixed_count);
    qualify(operands.first, pointer, qualifiers, direction);
    operands.write(*function_, access);
  }

  void upgrade_copy(Value copy, size_t fixed_count) {
    const Value target = module_.operand(copy, 0);
    const Value source = module_.operand(copy, 1);
    const Qualifiers of_target = qualifiers_at(target, copied_type(module_, copy));
    const Qualifiers of_source = qualifiers_at(source, copied_type(module_, copy));
    const Qualifiers of_both = of_target | of_source;
    if (of_both.empty()) return;
    // The validator holds both pointers to what either mask says.
    if (of_both.has(Qualifier::Coherent) && !(is_shared(target) && is_shared(source))) {
      const SplitCopy parts = split_copy(*function_, copy);
      upgrade(parts.load);
      return upgrade(parts.store);
    }
    AccessOperands operands(module_, copy, fixed_count);
    operands.has_second |= module_.version >= spirv_version(1, 4);
    qualify(operands.first, target, of_target, Direction::Write);
    qualify(operands.has_second ? operands.second : operands.first, source, of_source, Direction::Read);
    operands.write(*function_, copy);
  }

  void upgrade_image_access(Value access, Direction direction) {
    using enum spv::ImageOperands;
    const Inst& inst = module_[access];
    const Qualifiers qualifiers = memory_.of(module_.operand(access, 0));
    Word mask = inst.literals().empty() ? 0 : inst.literal(0);
    if (qualifiers.empty() || has_bit(mask, mask_of(MakeTexelAvailable, MakeTexelVisible))) return;
    Vector<Value> ids(module_.arena());
    ids.assign(inst.ids());
    if (qualifiers.has(Qualifier::Volatile)) mask |= mask_of(VolatileTexel);
    if (qualifiers.has(Qualifier::Coherent)) {
      mask |= mask_of(NonPrivateTexel, direction == Direction::Read ? MakeTexelVisible : MakeTexelAvailable);
      ids.push_back(scope_constant(spv::Scope::QueueFamily));
    }
    function_->rewrite(access, inst.op, ids, {mask});
  }

  std::optional<uint64_t> constant_at(Value value, size_t position) const {
    return integer_value(module_, module_.operand(value, position));
  }

  void set_constant(Value value, size_t position, Word bits) {
    const Type type = module_.type(module_.operand(value, position));
    function_->set_operand(value, position, scalar_constant(module_, type, bits));
  }

  void upgrade_scope(Value value, size_t position) {
    const std::optional<uint64_t> scope = constant_at(value, position);
    if (!scope) add_capability(module_, spv::Capability::VulkanMemoryModelDeviceScope);
    if (scope == mask_of(spv::Scope::Device)) set_constant(value, position, mask_of(spv::Scope::QueueFamily));
  }

  void upgrade_semantics(Value value, size_t scope_position, size_t position, Semantics strongest_order,
                         Word added = 0) {
    const std::optional<uint64_t> semantics = constant_at(value, position);
    if (!semantics) return;
    // An invocation needs no order with itself, and may no longer ask for one.
    const bool is_alone = constant_at(value, scope_position) == mask_of(spv::Scope::Invocation);
    const Word asked = static_cast<Word>(*semantics) & (is_alone ? ~order_semantics : ~Word{0});
    set_constant(value, position, upgraded_semantics(asked, strongest_order) | added);
  }

  void upgrade_atomic(Value atomic) {
    const Op op = module_.op(atomic);
    const bool is_volatile = memory_.of(module_.operand(atomic, 0)).has(Qualifier::Volatile);
    const Word added = is_volatile ? mask_of(Semantics::Volatile) : 0;
    const Semantics order = op == Op::AtomicLoad    ? Semantics::Acquire
                            : op == Op::AtomicStore ? Semantics::Release
                                                    : Semantics::AcquireRelease;
    upgrade_scope(atomic, 1);
    upgrade_semantics(atomic, 1, 2, order, added);
    if (op == Op::AtomicCompareExchange || op == Op::AtomicCompareExchangeWeak)
      upgrade_semantics(atomic, 1, 3, Semantics::Acquire, added);
  }

  void upgrade_barrier(Value barrier, size_t scope_position, Semantics strongest_order) {
    upgrade_scope(barrier, scope_position);
    upgrade_semantics(barrier, scope_position, scope_position + 1, strongest_order);
    // A memory barrier that orders nothing is no longer allowed.
    const bool is_idle = (constant_at(barrier, scope_position + 1).value_or(order_semantics) & order_semantics) == 0;
    if (is_idle && module_.op(barrier) == Op::MemoryBarrier) function_->erase(barrier);
  }

  void order_patch_outputs(Value barrier) {
    const std::optional<uint64_t> scope = constant_at(barrier, 1);
    const std::optional<uint64_t> semantics = constant_at(barrier, 2);
    if (!scope || !semantics) return;
    if (scope == mask_of(spv::Scope::Invocation) || scope == mask_of(spv::Scope::Subgroup))
      set_constant(barrier, 1, mask_of(spv::Scope::Workgroup));
    const Word others = static_cast<Word>(*semantics) & ~order_semantics;
    set_constant(barrier, 2, others | mask_of(Semantics::AcquireRelease, Semantics::OutputMemory));
  }

  void remove_qualifiers(Value object) {
    if (!module_[object].has(Flag::Decorated)) return;
    if (const Block* const block = module_.block(object)) {
      // Decorations are part of the code, so their loss counts as an edit.
      block->function->set_type(object, module_.type(object));
    }
    module_.remove_annotations_if(object, [](const Inst& inst) {
      if (inst.op != Op::Decorate && inst.op != Op::MemberDecorate) return false;
      const auto decoration = inst.literal_as<spv::Decoration>(inst.op == Op::Decorate ? 0 : 1);
      return decoration == spv::Decoration::Coherent || decoration == spv::Decoration::Volatile;
    });
  }

  Module& module_;
  QualifiedMemory memory_;
  Function* function_ = nullptr;
};

}  // namespace

void upgrade_memory_model(Module& module, const Request& request) {
  const Value model = memory_model(module);
  if (module[model].literal_as<spv::MemoryModel>(1) != spv::MemoryModel::GLSL450) return;
  // spirv-opt passes such a module through, so its callers count on one that their version of Vulkan still takes.
  if (module.version < spirv_version(1, 3) &&
      module[model].literal_as<spv::AddressingModel>(0) != spv::AddressingModel::Logical) {
    request.result.warnings.emplace_back(
        "--upgrade-memory-model left the module as it is: the Vulkan memory model needs SPIR-V 1.3, and the version "
        "of a module with physical pointers is not raised");
    return;
  }
  module.literals_to_fill(model)[1] = static_cast<Word>(spv::MemoryModel::Vulkan);
  module.note_change();
  module.version = std::max(module.version, spirv_version(1, 3));
  add_capability(module, spv::Capability::VulkanMemoryModel);
  if (module.version < spirv_version(1, 5)) add_extension(module, "SPV_KHR_vulkan_memory_model");
  ModelUpgrader(module).run();
}

}  // namespace hone
