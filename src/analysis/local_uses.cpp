#include "analysis/local_uses.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class Scan {
 public:
  Scan(Module& module, LocalUses& result) : module_(module), result_(result), local_of_(module) {}

  void add_variable(Value variable) {
    const Inst& inst = module_[variable];
    const bool has_local_type = is_pointer_to(module_, inst.type, spv::StorageClass::Function) && target(variable);
    const bool has_odd_initializer = !inst.ids().empty() && module_.type(inst.id(0)) != target(variable);
    result_.locals.push_back({variable, inst.has(Flag::Volatile) || !has_local_type || has_odd_initializer});
    local_of_.set(variable, result_.locals.size());
  }

  HONE_ALWAYS_INLINE void visit(Value user, const Inst& inst) {
    module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
      if (const uint32_t number = local_of_[operand]) note(user, inst, position, number - 1);
    });
  }

 private:
  Type target(Value pointer) const { return pointee(module_, module_.type(pointer)); }

  HONE_ALWAYS_INLINE void note(Value user, const Inst& inst, size_t operand, uint32_t index) {
    const Value pointer = inst.id(operand);
    const LocalUse::Kind kind = classify(inst, operand);
    result_.uses.push_back({user, pointer, index, kind});
    Local& local = result_.locals[index];
    if (kind == LocalUse::Chain) note_chain(user, inst, index);
    if (kind == LocalUse::Escape) local.escapes = true;
    if (kind == LocalUse::Store && pointer != local.variable) local.is_written_in_part = true;
  }

  HONE_NEVER_INLINE void note_chain(Value chain, const Inst& inst, uint32_t index) {
    Local& local = result_.locals[index];
    local_of_.set(chain, index + 1);
    local.has_chains = true;
    if (local.is_dynamic) return;
    const Type reached = type_after_constant_indices(module_, target(inst.id(0)), inst.ids().subspan(1));
    local.is_dynamic = !reached || reached != pointee(module_, inst.type) || is_too_deep(chain);
  }

  /// Chains on chains can go deeper than one extract or insert may.
  bool is_too_deep(Value chain) const {
    size_t indices = 0;
    for (; is_access_chain(module_.op(chain)); chain = module_[chain].id(0)) indices += module_[chain].ids().size() - 1;
    return indices > max_indices;
  }

  LocalUse::Kind classify(const Inst& inst, size_t operand) const {
    if (operand == 0 && !inst.has(Flag::Volatile)) {
      if (inst.op == Op::Load && inst.type == target(inst.id(0))) return LocalUse::Load;
      if (inst.op == Op::Store && module_.type(inst.id(1)) == target(inst.id(0))) return LocalUse::Store;
      if (is_access_chain(inst.op) && inst.ids().size() > 1) return LocalUse::Chain;
    }
    return is_debug(inst.op) ? LocalUse::Debug : LocalUse::Escape;
  }

  Module& module_;
  LocalUses& result_;
  ValueMap<uint32_t> local_of_;  // one more than the index, for variables and the chains into them
};

}  // namespace

Type type_after_constant_indices(const Module& module, Type base, std::span<const Value> indices) {
  for (const Value index : indices) {
    const std::optional<uint64_t> position = integer_value(module, index);
    // Indices count as signed, so a narrow one with its top bit set is negative.
    if (!position || *position >> (module[module.type(index)].literal(0) - 1) != 0) return {};
    base = member_type(module, base, *position);
  }
  return base;
}

LocalUses::LocalUses(const Function& function, const Dominance& dominance)
    : locals(function.arena()), uses(function.arena()) {
  if (!function.has_variables()) return;
  const Module& module = function.module();
  Scan scan(function.module(), *this);
  uses.reserve(function.size());
  // A phi can name a chain that the walk has not reached yet.
  Vector<Value> phis(function.arena());
  for (const Block* block : dominance.preorder()) {
    for (const Value value : function.instructions(block)) {
      switch (const Inst& inst = module[value]; inst.op) {
        case Op::Variable: scan.add_variable(value); break;
        case Op::Phi: phis.push_back(value); break;
        default: scan.visit(value, inst);
      }
    }
  }
  for (const Value phi : phis) scan.visit(phi, module[phi]);
}

}  // namespace hone
