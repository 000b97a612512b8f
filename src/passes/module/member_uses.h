// Which members of which structs a module needs. It goes by type: one use keeps a member in every value of its struct.
#pragma once

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/function.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {

class MemberUses {
 public:
  explicit MemberUses(Module& module);

  /// Whether the type is a struct that has a member to spare.
  bool shrinks(Type type) const { return module_.op(type) == Op::TypeStruct && shrinking_.contains(type); }
  bool has_unused_members() const { return has_unused_members_; }
  /// The position of a member of a struct that shrinks, once the unused ones are gone. None if it is one of those.
  std::optional<uint32_t> new_index(Type type, uint64_t member) const;

  /// The instructions in functions that count or list the members of some struct, or that describe one to a debugger.
  std::span<const Value> dependents() const { return dependents_; }

 private:
  void survey_global(Value global);
  void survey(Value value);
  void survey_path(Value value);
  void keep_whole(Type type);
  void keep_all_it_touches(Value value);
  void renumber();

  Module& module_;
  ValueSet leads_to_struct_{module_};  // types, through members and pointers
  ValueSet whole_{module_};            // types of which nothing may change
  ValueSet shrinking_{module_};
  Vector<Type> unexplored_{module_.arena()};
  ValueMap<uint32_t> first_member_{module_};   // where each struct starts in `members_`
  Vector<uint32_t> members_{module_.arena()};  // zero if unused; after `renumber`, one more than the new index
  Vector<Value> dependents_{module_.arena()};
  bool has_unused_members_ = false;
};

inline bool indexes_by_literals(Op op) { return op == Op::CompositeExtract || op == Op::CompositeInsert; }

/// Calls `visit(struct, member, position)` for each step into a struct that an access chain, extract or insert takes.
/// The position is that of the index among the ids or the literals. Returns false if the indices do not fit the types.
template <class Visit>
bool for_each_member_step(const Module& module, Value value, Visit visit) {
  const Inst& inst = module[value];
  const std::span<const Value> ids = module.operands(inst);
  const bool has_literals = indexes_by_literals(inst.op);
  Type type = has_literals ? module.type(ids.back()) : pointee(module, module.type(ids.front()));
  const size_t first = has_literals ? 0 : is_access_chain(inst.op) ? 1 : 2;
  for (size_t at = first; at < (has_literals ? inst.literals().size() : ids.size()); ++at) {
    const Inst& outer = module[type];
    if (outer.ids().empty()) return false;
    if (outer.op != Op::TypeStruct) {
      type = outer.id(0);
      continue;
    }
    const uint64_t member = has_literals ? inst.literal(at) : integer_value(module, ids[at]).value_or(UINT64_MAX);
    if (member >= outer.ids().size()) return false;
    visit(type, static_cast<uint32_t>(member), at);
    type = outer.id(member);
  }
  return true;
}

}  // namespace hone
