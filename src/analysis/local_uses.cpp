#include "analysis/local_uses.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class Scan {
 public:
  Scan(const Function& function, LocalUses& result)
      : module_(function.module()), result_(result), number_of_(module_), pointers_(module_.arena()) {
    pointers_.reserve(function.size());
    pointers_.push_back({});
    result.uses.reserve(function.size());
  }

  void add_variable(Value variable) {
    const Inst& inst = module_[variable];
    const Type target = pointee(module_, inst.type);
    const bool has_local_type = target && is_pointer_to(module_, inst.type, spv::StorageClass::Function);
    const bool has_odd_initializer = !inst.ids().empty() && module_.type(inst.id(0)) != target;
    add_pointer(variable, {result_.locals.size(), target});
    result_.locals.push_back({variable, inst.has(Flag::Volatile) || !has_local_type || has_odd_initializer});
  }

  HONE_ALWAYS_INLINE void visit(Value user, const Inst& inst) {
    if (inst.ids().size() > Inst::few) return note_uses(user, inst);
    const auto [first, second, third] = module_.few_operands(inst);
    if ((number_of_[second] | number_of_[third]) != 0) return note_uses(user, inst);
    if (number_of_[first] == 0) return;
    // Nearly every use is a plain load or store.
    const Pointer pointer = pointers_[number_of_[first]];
    if (!moves_target(inst, module_.type(second), pointer)) return note_use(user, inst, first, 0);
    add_access(user, inst, first, pointer);
  }

  HONE_NEVER_INLINE void note_uses(Value user, const Inst& inst) {
    module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
      if (number_of_[operand] != 0) note_use(user, inst, operand, position);
    });
  }

 private:
  /// A variable, or a chain into one.
  struct Pointer {
    uint32_t local = 0;
    Type target{};
  };

  void add_pointer(Value value, Pointer pointer) {
    number_of_.set(value, pointers_.size());
    pointers_.push_back(pointer);
  }

  static bool moves_target(const Inst& inst, Type stored, Pointer pointer) {
    const Type moved = inst.op == Op::Load ? inst.type : stored;
    return (inst.op == Op::Load || inst.op == Op::Store) && moved == pointer.target && !inst.has(Flag::Volatile);
  }

  HONE_ALWAYS_INLINE void add_access(Value user, const Inst& inst, Value address, Pointer pointer) {
    const bool is_store = inst.op == Op::Store;
    result_.uses.push_back({user, address, pointer.local, is_store ? LocalUse::Store : LocalUse::Load});
    Local& local = result_.locals[pointer.local];
    if (address != local.variable) local.is_written_in_part |= is_store;
  }

  HONE_NEVER_INLINE void note_use(Value user, const Inst& inst, Value address, uint32_t position) {
    const Pointer pointer = pointers_[number_of_[address]];
    const Type stored = inst.op == Op::Store ? module_.type(module_.operand(user, 1)) : Type{};
    if (position == 0 && moves_target(inst, stored, pointer)) return add_access(user, inst, address, pointer);
    if (position == 0 && is_access_chain(inst.op) && inst.ids().size() > 1 && !inst.has(Flag::Volatile))
      return add_chain(user, inst, pointer);
    result_.uses.push_back({user, address, pointer.local, is_debug(inst.op) ? LocalUse::Debug : LocalUse::Escape});
    result_.locals[pointer.local].escapes |= !is_debug(inst.op);
  }

  void add_chain(Value chain, const Inst& inst, Pointer base) {
    const Type target = pointee(module_, inst.type);
    result_.uses.push_back({chain, inst.id(0), base.local, LocalUse::Chain});
    add_pointer(chain, {base.local, target});
    Local& local = result_.locals[base.local];
    local.has_chains = true;
    if (local.is_dynamic) return;
    const Type reached = type_after_constant_indices(module_, base.target, inst.ids().subspan(1));
    local.is_dynamic = !reached || reached != target || is_too_deep(chain);
  }

  /// Chains on chains can go deeper than one extract or insert may.
  bool is_too_deep(Value chain) const {
    size_t indices = 0;
    for (; is_access_chain(module_.op(chain)); chain = module_[chain].id(0)) indices += module_[chain].ids().size() - 1;
    return indices > max_indices;
  }

  Module& module_;
  LocalUses& result_;
  ValueMap<uint32_t> number_of_;  // a position in `pointers_`
  Vector<Pointer> pointers_;      // the first is none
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
  Scan scan(function, *this);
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
  for (const Value phi : phis) scan.note_uses(phi, module[phi]);
}

}  // namespace hone
