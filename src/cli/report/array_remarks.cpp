// An array, struct or matrix in Function or Private memory is promoted only if plain loads and stores reach it, through
// constant indices. A remark points at the first access that is not of that kind.
#include "analysis/module_variables.h"
#include "cli/report/remarks.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace hone::cli {
namespace {

struct Blame {
  Value at;
  Explanation why;
};

class ArrayExplainer {
 public:
  ArrayExplainer(Module& module, Transformations permitted)
      : module_(module), permitted_(permitted), variables_(module), first_use_(module), first_odd_use_(module) {
    variables_.refresh();
    for (const Function* function : module.functions()) {
      for (const Block* block : function->blocks()) {
        for (const Value user : function->instructions(block)) note_uses(user);
      }
    }
  }

  void run(std::vector<Remark>& remarks) const {
    for (const SurveyedVariable& variable : variables_.all()) {
      const bool is_array = is_aggregate(module_, variable.type) && variable.storage != spv::StorageClass::Workgroup;
      if (!is_array || !first_use_[variable.value]) continue;
      auto [at, why] = blame(variable);
      remarks.push_back(remark_at(module_, at, "array", std::move(why)));
      remarks.back().variable = name_of(module_, variable.value);
    }
  }

 private:
  void note_uses(Value user) {
    const Inst& inst = module_[user];
    if (is_debug(inst.op)) return;
    const bool is_access = inst.op == Op::Load || inst.op == Op::Store || is_access_chain(inst.op);
    module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
      const SurveyedVariable* const variable = variables_.variable_of(operand);
      if (!variable) return;
      if (!first_use_[variable->value]) first_use_.set(variable->value, user);
      const bool is_plain = is_access && position == 0 && !inst.has(Flag::Volatile);
      if (!is_plain && !first_odd_use_[variable->value]) first_odd_use_.set(variable->value, user);
    });
  }

  Blame blame(const SurveyedVariable& variable) const {
    using enum Transformation;
    const Value first = first_use_[variable.value];
    const Value odd = first_odd_use_[variable.value];
    if (module_[variable.value].has(Flag::Volatile) || module_[odd].has(Flag::Volatile))
      return {odd ? odd : first, {"volatile", "it is volatile"}};
    if (module_.op(odd) == Op::FunctionCall)
      return {odd, {"address-used", "it is passed to a function that is not inlined"}};
    if (odd) return {odd, {"address-used", "its address is an operand of " + std::string(name(module_.op(odd)))}};
    if (std::optional<Blame> index = blame_index(variable)) return std::move(*index);

    const bool is_private = variable.storage == spv::StorageClass::Private;
    if (!permitted_.has(PromoteLocals) || !permitted_.has(ConvertAccessChains) ||
        (is_private && !permitted_.has(PrivateToLocal))) {
      return {first, {"not-permitted", "the flags do not permit promoting it"}};
    }
    if (is_private) return {first, {"global", "it is a global that cannot be made local to an entry point"}};
    if (!can_phi(module_, variable.type)) return {first, {"type", "values of its type cannot go through a phi"}};
    return {first, {"limit", "promotion had reached its limit on phis or on rounds"}};
  }

  std::optional<Blame> blame_index(const SurveyedVariable& variable) const {
    std::optional<Blame> found;
    variables_.for_each_access(variable, [&](const VariableAccess& access) {
      if (found || access.kind != VariableAccess::Chain) return;
      Type type = variable.type;
      for (const Value index : variables_.path(access)) {
        const std::optional<uint32_t> position = constant_position(module_, type, index);
        if (!position) {
          found = {access.user, explain_index(variable, type, index)};
          return;
        }
        type = member_type(module_, type, *position);
      }
    });
    return found;
  }

  Explanation explain_index(const SurveyedVariable& variable, Type type, Value index) const {
    if (module_.op(type) == Op::TypeArray && follows_from_spec_constants(module_, module_[type].id(1)))
      return {"specialization-constant", "its length depends on a specialization constant"};
    if (follows_from_spec_constants(module_, index))
      return {"specialization-constant", "an index depends on a specialization constant"};
    if (is_constant(module_.op(index))) {
      if (member_count(module_, type) == 0) return {"type", "its type has no fixed number of elements"};
      return {"index-out-of-range", "a constant index is out of range"};
    }
    if (variable.initializer && !variable.is_written)
      return {"constant-table", "it is a table of constants, with an index that is known only at run time"};
    return {"dynamic-index", "an index is known only at run time"};
  }

  Module& module_;
  Transformations permitted_;
  ModuleVariables variables_;
  ValueMap<Value> first_use_;  // by variable
  ValueMap<Value> first_odd_use_;
};

}  // namespace

void add_array_remarks(Module& module, Transformations permitted, std::vector<Remark>& remarks) {
  ArrayExplainer(module, permitted).run(remarks);
}

}  // namespace hone::cli
