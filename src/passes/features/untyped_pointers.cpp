// Makes the pointers into buffers untyped (SPV_KHR_untyped_pointers).
//
//   p = AccessChain ptr<StorageBuffer, f32> %v 1    =>    p = UntypedAccessChainKHR ptr<StorageBuffer> %Block %v 1
//
// First each instruction that learns a type from its pointer is given that type as an operand. Then the pointer types
// are exchanged everywhere.
#include "hone/hone.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/preamble.h"
#include "ir/value_map.h"
#include "ir/walks.h"
#include "passes/features/conversions.h"
#include "passes/features/memory_names.h"
#include "passes/features/memory_operands.h"

namespace hone {
namespace {

/// Each has instructions that take only typed pointers.
constexpr std::array typed_capabilities = {
    spv::Capability::RawAccessChainsNV,
    spv::Capability::GraphARM,
    spv::Capability::CooperativeMatrixNV,
    spv::Capability::CooperativeMatrixTensorAddressingNV,
    spv::Capability::CooperativeMatrixBlockLoadsNV,
    spv::Capability::CooperativeVectorNV,
    spv::Capability::CooperativeVectorTrainingNV,
};

std::optional<Op> untyped_form(Op op) {
  switch (op) {
    case Op::AccessChain: return Op::UntypedAccessChainKHR;
    case Op::InBoundsAccessChain: return Op::UntypedInBoundsAccessChainKHR;
    case Op::PtrAccessChain: return Op::UntypedPtrAccessChainKHR;
    case Op::InBoundsPtrAccessChain: return Op::UntypedInBoundsPtrAccessChainKHR;
    case Op::ArrayLength: return Op::UntypedArrayLengthKHR;
    default: return std::nullopt;
  }
}

bool has_laid_out_workgroup_memory(const Module& module) {
  const auto is_plain_variable = [&](Value global) {
    const Inst& inst = module[global];
    return inst.op == Op::Variable && is_pointer_to(module, inst.type, spv::StorageClass::Workgroup) &&
           !has_decoration(module, pointee(module, inst.type), spv::Decoration::Block);
  };
  return has_capability(module, spv::Capability::WorkgroupMemoryExplicitLayoutKHR) &&
         std::ranges::none_of(module.globals, is_plain_variable);
}

class PointerUntyper {
 public:
  explicit PointerUntyper(Module& module)
      : module_(module), includes_workgroup_(has_laid_out_workgroup_memory(module)), successors_(module) {}

  bool has_work() const {
    return std::ranges::any_of(module_.globals, [&](Value global) { return loses_its_type(global); });
  }

  void run() {
    for_each_instruction(module_, [&](Function& function, Value value) { name_types(function, value); });
    exchange_globals();
    for (Function* function : module_.functions()) exchange_in(*function);
    for (const Value value : module_.epilogue) exchange(value);
    hide_from_debuggers();
    module_.sweep_globals();
  }

 private:
  bool loses_its_type(Type pointer) const {
    using enum spv::StorageClass;
    if (module_.op(pointer) != Op::TypePointer) return false;
    const auto storage = module_[pointer].literal_as<spv::StorageClass>(0);
    return storage == StorageBuffer || storage == Uniform || storage == PushConstant ||
           storage == PhysicalStorageBuffer || (storage == Workgroup && includes_workgroup_);
  }

  Vector<Value> with_type_first(Value value, Type pointer) const {
    Vector<Value> ids(module_.arena(), 1, pointee(module_, pointer));
    ids.append(module_.operands(value));
    return ids;
  }

  void name_types(Function& function, Value value) {
    const Inst& inst = module_[value];
    if (module_.operands(value).empty()) return;
    const Type pointer = module_.type(inst.id(0));
    if (inst.op == Op::CopyMemory) {
      if (loses_its_type(pointer) || loses_its_type(module_.type(inst.id(1)))) split_copy(function, value);
    } else if (stores_second_result(inst.op)) {
      if (loses_its_type(module_.type(inst.id(1)))) split_second_result(function, value);
    } else if (loses_its_type(pointer)) {
      if (const std::optional<Op> op = untyped_form(inst.op))
        function.rewrite(value, *op, with_type_first(value, pointer), inst.literals());
      if (inst.op == Op::CooperativeMatrixLoadKHR) count_stride_in_bytes(function, value, 2);
      if (inst.op == Op::CooperativeMatrixStoreKHR) count_stride_in_bytes(function, value, 3);
    }
  }

  /// With a typed pointer it counts what that points to.
  void count_stride_in_bytes(Function& function, Value access, size_t position) {
    if (position >= module_[access].ids().size()) return;
    const Type element = without_arrays(module_, pointee(module_, module_.type(module_.operand(access, 0))));
    const Inst& scalar = module_[scalar_type(module_, element)];
    const Value stride = module_.operand(access, position);
    const Type type = module_.type(stride);
    if ((scalar.op != Op::TypeInt && scalar.op != Op::TypeFloat) || !is_scalar_type(module_[type])) {
      throw InputError("the stride of a cooperative matrix in " + describe_memory(module_, module_.operand(access, 0)) +
                       " cannot be counted in bytes");
    }
    const Word size = scalar.literal(0) / 8 * std::max(member_count(module_, element), 1U);
    const Value bytes =
        Builder::before(function, access).emit(Op::IMul, type, {stride, scalar_constant(module_, type, size)});
    function.set_operand(access, position, bytes);
  }

  /// Untyped pointers name no other type, so they can all come first, and none need be declared ahead.
  void exchange_globals() {
    Vector<Value> pointers(module_.arena());
    HashTable<Value> distinct(module_.arena(), 0);
    for (const Value global : module_.globals) {
      const Inst& inst = module_[global];
      if (inst.op == Op::Variable && loses_its_type(inst.type))
        module_.rewrite(global, Op::UntypedVariableKHR, with_type_first(global, inst.type), inst.literals());
      if (inst.op == Op::TypeForwardPointer && loses_its_type(inst.id(0))) module_.erase_global(global);
    }
    for (const Value global : module_.globals) {
      if (!loses_its_type(global)) continue;
      module_.rewrite(global, Op::TypeUntypedPointerKHR, {}, module_[global].literals());
      if (module_[global].has(Flag::Decorated) || !merge_with_equal(global, distinct)) pointers.push_back(global);
    }
    ValueSet is_moved(module_);
    for (const Value pointer : pointers) is_moved.insert(pointer);
    for (const Value global : module_.globals) {
      if (is_moved.contains(global)) continue;
      pointers.push_back(global);
      exchange(global);
      // Signatures that differed only in what their pointers point to are now one type.
      if (module_.op(global) == Op::TypeFunction) merge_with_equal(global, distinct);
    }
    module_.globals.swap(pointers);
    module_.note_change();
  }

  /// Debug information can name only a typed variable. Sweeping marks an operand that is erased as lost.
  void hide_from_debuggers() {
    const Value lost = module_.create(Op::Nop, {});
    module_.add_global(lost);
    module_.erase_global(lost);
    for (const Value global : module_.globals) {
      if (module_.op(global) != Op::DebugInfo) continue;
      std::ranges::replace_if(
          module_.ids_to_fill(global), [&](Value id) { return module_.op(id) == Op::UntypedVariableKHR; }, lost);
    }
  }

  /// Returns whether there was one.
  bool merge_with_equal(Type type, HashTable<Value>& distinct) {
    const Inst& inst = module_[type];
    Value& first = distinct.find(hash_instruction(inst.op, {}, inst.ids(), inst.literals()),
                                 [&](Value other) { return same_instruction(module_[other], inst); });
    if (!first) first = type;
    if (first == type) return false;
    successors_.set(type, first);
    module_.erase_global(type);
    return true;
  }

  void exchange(Value value) {
    if (const Type type = successors_[module_.type(value)]) module_.set_type(value, type);
    for (Value& operand : module_.ids_to_fill(value)) {
      if (successors_[operand]) operand = successors_[operand];
    }
  }

  void exchange_in(Function& function) {
    const auto edit = [&](Value value) {
      exchange(value);
      function.set_type(value, module_.type(value));
    };
    edit(function.declaration());
    std::ranges::for_each(function.parameters(), edit);
    for_each_instruction(function, edit);
    function.sweep();
  }

  Module& module_;
  bool includes_workgroup_;
  ValueMap<Type> successors_;  // of the types that go
};

}  // namespace

void convert_to_untyped_pointers(Module& module, const Request& request) {
  if (!module.has(Feature::Structured)) return;
  PointerUntyper untyper(module);
  if (!untyper.has_work()) return;
  for (const spv::Capability capability : typed_capabilities) {
    if (!has_capability(module, capability)) continue;
    const std::string_view cause = name(*find_enumerant(OperandKind::Capability, static_cast<Word>(capability)));
    request.result.warnings.push_back("pointers stay typed, since " + std::string(cause) + " needs them so");
    return;
  }
  untyper.run();
  add_capability(module, spv::Capability::UntypedPointersKHR);
  add_extension(module, "SPV_KHR_untyped_pointers");
}

}  // namespace hone
