#include "binary/memory_flags.h"

#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/function.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

bool can_change_by_itself(const Module& module, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  return built_in == HelperInvocation || built_in == RayTmaxKHR || built_in == HitTNV ||
         (tells_placement(built_in) && module.has(Feature::RayTracingStage));
}

/// NonWritable speaks only of this declaration. It takes Restrict to rule out that another writes the same memory.
bool is_sealed_buffer(const Module& module, Value variable, Type block) {
  const auto holds_throughout = [&](spv::Decoration decoration) {
    return has_decoration(module, variable, decoration) || all_members_have(module, block, decoration);
  };
  return holds_throughout(spv::Decoration::NonWritable) && holds_throughout(spv::Decoration::Restrict) &&
         !has_decoration(module, variable, spv::Decoration::Coherent) &&
         !any_member_has(module, block, spv::Decoration::Coherent);
}

bool is_read_only(const Module& module, Value variable) {
  using enum spv::StorageClass;
  const Type block = without_arrays(module, pointee(module, module.type(variable)));
  switch (module[variable].literal_as<spv::StorageClass>(0)) {
    case UniformConstant:
    case PushConstant:
    case ShaderRecordBufferKHR: return true;
    case Input: {
      const std::optional<spv::BuiltIn> which = built_in(module, variable);
      return !which || !can_change_by_itself(module, *which);
    }
    // With BufferBlock in place of Block, this is a storage buffer.
    case Uniform:
      return has_decoration(module, block, spv::Decoration::Block) || is_sealed_buffer(module, variable, block);
    case StorageBuffer: return is_sealed_buffer(module, variable, block);
    default: return false;
  }
}

bool has_volatile_local(Module& module) {
  const auto is_volatile_local = [&](Value pointer) {
    return module[pointer].has(Flag::Volatile) &&
           is_pointer_to(module, module.type(pointer), spv::StorageClass::Function);
  };
  for (const Function* function : module.functions()) {
    if (!function->has_body()) continue;
    if (std::ranges::any_of(function->parameters(), is_volatile_local)) return true;
    for (const Value variable : function->variables()) {
      if (is_volatile_local(variable)) return true;
    }
  }
  return false;
}

}  // namespace

void classify_variable(Module& module, Value variable) {
  const Inst& inst = module[variable];
  if (module.has(Feature::HasVolatile) && (has_decoration(module, variable, spv::Decoration::Volatile) ||
                                           module[pointee(module, inst.type)].has(Flag::Volatile))) {
    module.add_flags(variable, {Flag::Volatile});
  } else if (inst.op == Op::Variable && is_read_only(module, variable)) {
    module.add_flags(variable, {Flag::ReadOnly});
  }
}

void mark_accesses_of_volatile_memory(Module& module) {
  if (!module.has(Feature::HasVolatile)) return;
  const bool locals_may_be_volatile = has_volatile_local(module);
  ValueSet plain_chains(module);
  const auto is_plain = [&](Value pointer) {
    const Inst& inst = module[pointer];
    if (inst.op == Op::Variable) return !inst.has(Flag::Volatile);
    if (is_access_chain(inst.op)) return plain_chains.contains(pointer);
    return !locals_may_be_volatile && is_pointer_to(module, inst.type, spv::StorageClass::Function);
  };

  for (Function* function : module.functions()) {
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) {
        const Inst& inst = module[value];
        if (is_access_chain(inst.op) && is_plain(inst.id(0))) plain_chains.insert(value);
        const bool is_volatile = inst.op == Op::ImageRead || inst.op == Op::ImageSparseRead ||
                                 ((inst.op == Op::Load || inst.op == Op::Store) && !is_plain(inst.id(0))) ||
                                 (inst.op == Op::CopyMemory && !(is_plain(inst.id(0)) && is_plain(inst.id(1))));
        if (is_volatile) function->set_flags(value, inst.flags | Flags{Flag::Volatile});
      }
    }
  }
}

}  // namespace hone
