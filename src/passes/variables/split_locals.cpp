// Splits a local struct, array or matrix into a variable for each member, level by level.
//
//   S s;  s.a = x;  t = s;      =>      A s_a;  B s_b;  s_a = x;  t = S(s_a, s_b);
//
// The address must not escape, and the first index of every chain must be a constant in range, so that each access
// touches known members. A member that nothing touches gets no variable.
#include "analysis/cache.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/users.h"
#include "passes/debug/debug_values.h"
#include "passes/passes.h"

namespace hone {
namespace {

// A load or store of the whole becomes one for each member. This bounds that growth, for each access there was.
constexpr uint64_t max_growth = 64;
// So does a declaration. Those beyond this many are dropped.
constexpr uint32_t max_split_declarations = 16;

class Splitter {
 public:
  Splitter(Function& function, bool only_for_promotion, uint64_t& budget)
      : function_(function),
        module_(function.module()),
        only_for_promotion_(only_for_promotion),
        budget_(budget),
        needs_own_variable_(module_),
        users_(module_),
        pending_(module_.arena()),
        chains_(module_.arena()),
        whole_accesses_(module_.arena()),
        members_(module_.arena()) {}

  void run(const LocalUses& uses, const Vector<bool>& is_candidate) {
    for (const LocalUse& use : reversed(uses.uses)) {
      if (!is_candidate[use.local]) continue;
      users_.add(use.pointer, use.user);
      const bool is_awkward =
          use.kind == LocalUse::Chain && (needs_own_variable_[use.user] || !has_constant_indices(use.user));
      if (is_awkward) needs_own_variable_.set(use.user, 1);
      if (is_awkward || use.kind == LocalUse::Store) needs_own_variable_.set(use.pointer, 1);
    }
    for (uint32_t i = 0; i < uses.locals.size(); ++i) {
      if (is_candidate[i]) pending_.push_back(uses.locals[i].variable);
    }
    while (!pending_.empty()) {
      const Value variable = pending_.pop_back();
      if (gather_accesses(variable)) split(variable);
    }
  }

 private:
  struct Chain {
    uint32_t member;
    uint32_t order;
    Value value;
  };

  Type target(Value pointer) const { return pointee(module_, module_.type(pointer)); }

  bool has_constant_indices(Value chain) const {
    const std::span<const Value> operands = module_.operands(chain);
    return bool(type_after_constant_indices(module_, target(operands[0]), operands.subspan(1)));
  }

  /// Sorts the variable's users, and returns whether it can and should be split.
  bool gather_accesses(Value variable) {
    const Type type = target(variable);
    if (!is_aggregate(module_, type)) return false;
    chains_.clear();
    whole_accesses_.clear();
    uint64_t copies = 0;
    bool helps = !only_for_promotion_;
    for (const Value user : users_[variable]) {
      if (!is_access_chain(module_.op(user))) {
        whole_accesses_.push_back(user);
        copies += is_debug(module_.op(user)) ? 0 : 1;
        continue;
      }
      const std::span<const Value> indices = module_.operands(user).subspan(1);
      const Type member = type_after_constant_indices(module_, type, indices.first(1));
      if (!member || (indices.size() == 1 && member != target(user))) return false;
      chains_.push_back({static_cast<uint32_t>(integer_value(module_, indices[0]).value_or(0)), chains_.size(), user});
      helps |= needs_own_variable_[user] != 0;
    }
    const uint64_t count = member_count(module_, type);
    const bool is_affordable =
        count * copies <= max_growth * (copies + chains_.size()) && (copies == 0 || count <= max_members);
    touches_all_ = copies != 0;
    if (!helps || count == 0 || !is_affordable || count * copies > budget_ || !can_split_initializer(variable))
      return false;
    budget_ -= count * copies;
    return true;
  }

  bool can_split_initializer(Value variable) const {
    const std::span<const Value> initializer = module_[variable].ids();
    if (initializer.empty()) return true;
    const Inst& inst = module_[initializer[0]];
    if (inst.op == Op::ConstantNull) return true;
    return (inst.op == Op::ConstantComposite || inst.op == Op::SpecConstantComposite) &&
           inst.ids().size() == member_count(module_, inst.type);
  }

  // What was known about an address held for the member's place within the whole.
  void forget_alignments() {
    Vector<Value> pointers(module_.arena());
    for (const Chain& chain : chains_) pointers.push_back(chain.value);
    while (!pointers.empty()) {
      const Value pointer = pointers.pop_back();
      module_.remove_annotations_if(pointer, [](const Inst& annotation) { return annotation.op != Op::Name; });
      for (const Value user : users_[pointer]) {
        const Inst& inst = module_[user];
        if (is_access_chain(inst.op)) pointers.push_back(user);
        if (inst.op == Op::Load || inst.op == Op::Store)
          function_.rewrite(user, inst.op, inst.ids().first(inst.op == Op::Load ? 1 : 2));
      }
    }
  }

  void split(Value variable) {
    note_fired(module_, Transformation::SplitLocals);
    if (module_.has(Feature::PhysicalPointers)) forget_alignments();
    members_.clear();
    find_declarations(variable);
    find_relaxed_members(target(variable));
    for (uint32_t i = 0; touches_all_ && i < member_count(module_, target(variable)); ++i) {
      members_.push_back(add_member(variable, i));
    }
    std::ranges::sort(chains_, {}, [](const Chain& chain) { return std::pair(chain.member, chain.order); });
    Value member{};
    for (uint32_t i = 0; i < chains_.size(); ++i) {
      const uint32_t index = chains_[i].member;
      if (i == 0 || index != chains_[i - 1].member)
        member = touches_all_ ? members_[index] : add_member(variable, index);
      shorten(chains_[i].value, member);
    }
    for (const Value access : whole_accesses_) split_whole_access(access);
    function_.erase(variable);
  }

  void find_declarations(Value variable) {
    declarations_.clear();
    for (const Value user : whole_accesses_) {
      const bool declares =
          is_debug(module_.op(user)) && !module_[user].has(Flag::Erased) && declared_memory(module_, user) == variable;
      if (declares && declarations_.size() < max_split_declarations && can_describe_values(module_))
        declarations_.push_back(user);
    }
  }

  void find_relaxed_members(Type type) {
    relaxed_members_.clear();
    module_.for_each_annotation(type, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (inst.op == Op::MemberDecorate && inst.literal_as<spv::Decoration>(1) == spv::Decoration::RelaxedPrecision) {
        relaxed_members_.push_back(inst.literal(0));
      }
    });
    std::ranges::sort(relaxed_members_);
  }

  Value add_member(Value variable, uint32_t index) {
    const Inst& whole = module_[variable];
    const Type type = member_type(module_, target(variable), index);
    const Value member =
        add_variable(function_, type, whole.ids().empty() ? Value{} : constant_member(module_, whole.id(0), index));
    if (whole.has(Flag::RelaxedPrecision) || std::ranges::binary_search(relaxed_members_, index)) {
      function_.set_flags(member, {Flag::RelaxedPrecision});
    }
    if (whole.has(Flag::Decorated)) module_.copy_annotations(variable, member);
    if (holds_device_address(type) && !whole.has(Flag::Decorated))
      decorate(module_, member, spv::Decoration::AliasedPointer);
    for (const Value declaration : declarations_) {
      if (const Value part = describe_part(function_, declaration, declaration, member, {index}))
        users_.add(member, part);
    }
    pending_.push_back(member);
    return member;
  }

  // Such a variable has to say whether the address may alias others.
  bool holds_device_address(Type type) const {
    return is_pointer_to(module_, without_arrays(module_, type), spv::StorageClass::PhysicalStorageBuffer);
  }

  void shorten(Value chain, Value member) {
    const Inst& inst = module_[chain];
    if (inst.ids().size() > 2) {
      function_.set_operand(chain, 1, member);
      function_.rewrite(chain, inst.op, inst.ids().subspan(1));
      users_.add(member, chain);
      return;
    }
    for (const Value user : users_[chain]) users_.add(member, user);
    function_.replace(chain, member);
  }

  void split_whole_access(Value access) {
    const Inst& inst = module_[access];
    if (is_debug(inst.op)) return lose_value(function_, access);
    Builder builder = Builder::before(function_, access);
    if (inst.op == Op::Load) {
      Vector<Value> parts(module_.arena());
      for (const Value member : members_) {
        parts.push_back(builder.load(member));
        users_.add(member, parts.back());
      }
      return function_.rewrite(access, Op::CompositeConstruct, parts);
    }
    for (uint32_t i = 0; i < members_.size(); ++i) {
      users_.add(members_[i], builder.store(members_[i], builder.extract(module_.operand(access, 1), i)));
    }
    function_.erase(access);
  }

  Function& function_;
  Module& module_;
  bool only_for_promotion_;
  uint64_t& budget_;
  ValueMap<uint32_t> needs_own_variable_;  // chains that are stored through, or lead to a run-time index
  Users users_;
  Vector<Value> pending_;

  // Of the variable at hand.
  Vector<Chain> chains_;
  Vector<Value> whole_accesses_;
  Vector<Value> members_;
  Vector<uint32_t> relaxed_members_{module_.arena()};
  Vector<Value> declarations_{module_.arena()};
  bool touches_all_ = false;
};

}  // namespace

void split_locals(Function& function, bool only_for_promotion, uint64_t& budget) {
  if (!function.has_variables()) return;
  const Module& module = function.module();
  const LocalUses& uses = local_uses(function);
  Vector<bool> is_candidate(function.arena());
  for (const Local& local : uses.locals) {
    // What is only ever stored whole is best kept as one value, which its reads take apart.
    const bool may_help = !only_for_promotion || local.is_written_in_part || local.is_dynamic;
    is_candidate.push_back(may_help && !local.escapes &&
                           is_aggregate(module, pointee(module, module.type(local.variable))));
  }
  if (std::ranges::count(is_candidate, true) != 0)
    Splitter(function, only_for_promotion, budget).run(uses, is_candidate);
}

}  // namespace hone
