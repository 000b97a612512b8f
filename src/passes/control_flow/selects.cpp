#include "passes/control_flow/selects.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/speculation.h"

namespace hone {
namespace {

constexpr uint32_t max_selected_members = 16;

bool selects_any_composite(const Module& module) { return module.version >= spirv_version(1, 4); }

/// One of the two, if it will do for both.
Value either_choice(const Module& module, Value if_true, Value if_false) {
  if (if_true == if_false || module.op(if_false) == Op::Undef) return if_true;
  return module.op(if_true) == Op::Undef ? if_false : Value{};
}

/// Whether the members of an aggregate are at hand without an extract.
bool lists_its_members(const Module& module, Value aggregate) {
  const Inst& inst = module[aggregate];
  return (inst.op == Op::CompositeConstruct || inst.op == Op::ConstantComposite) &&
         inst.ids().size() == member_count(module, inst.type);
}

bool compares_floats(Op op) { return op >= Op::FOrdEqual && op <= Op::FUnordGreaterThanEqual; }

/// Whether the result is poison if an operand is, and only then.
bool only_passes_poison_on(Op op) {
  using enum Op;
  if (op >= IEqual && op <= SLessThanEqual) return true;
  switch (op) {
    case LogicalAnd:
    case LogicalOr:
    case LogicalNot:
    case LogicalEqual:
    case LogicalNotEqual:
    case IAdd:
    case ISub:
    case IMul:
    case SNegate:
    case BitwiseAnd:
    case BitwiseOr:
    case BitwiseXor:
    case Not: return true;
    default: return false;
  }
}

/// Whether `value` is poison only if `condition` is. Looks at a few instructions, and says no when in doubt.
bool adds_no_poison(const Module& module, Value value, Value condition) {
  constexpr uint32_t max_visits = 16;
  Vector<Value> sound(module.arena(), 1, condition);
  for (uint32_t i = 0; i < sound.size() && sound.size() < max_visits; ++i) {
    const Op op = module.op(sound[i]);
    if (only_passes_poison_on(op) || compares_floats(op)) sound.append(module.operands(sound[i]));
  }
  const auto is_sound = [&](Value id) { return is_constant(module.op(id)) || std::ranges::count(sound, id) != 0; };

  Vector<Value> sources(module.arena(), 1, value);
  for (uint32_t i = 0; i < sources.size(); ++i) {
    const Inst& inst = module[sources[i]];
    if (sources.size() > max_visits) return false;
    if (is_sound(sources[i])) continue;
    if (inst.op == Op::Load && module[root_pointer(module, module.operand(sources[i], 0))].has(Flag::ReadOnly))
      continue;
    // Fast math may make poison of a NaN, so only floats that the condition compares too are safe.
    if (compares_floats(inst.op) && !inst.has(Flag::Decorated) && std::ranges::all_of(module.operands(inst), is_sound))
      continue;
    if (inst.op != Op::CompositeExtract && !only_passes_poison_on(inst.op)) return false;
    sources.append(module.operands(inst));
  }
  return true;
}

}  // namespace

bool SelectBill::add(Value if_true, Value if_false) {
  if (either_choice(module_, if_true, if_false)) return true;
  const Type type = module_.type(if_true);
  if (!can_phi(module_, type)) return false;
  work_ += scalar_count(module_, type);
  if (!is_aggregate(module_, type)) return add_plain(type);
  if (selects_any_composite(module_)) return scalar_count(module_, type) < max_scalar_count;

  const uint32_t count = member_count(module_, type);
  if (count == 0 || count > max_selected_members) return false;
  for (uint32_t i = 0; i < count; ++i) {
    if (!add_plain(member_type(module_, type, i))) return false;
  }
  extra_instructions_ += count;
  for (const Value side : {if_true, if_false}) extra_instructions_ += lists_its_members(module_, side) ? 0 : count;
  return true;
}

bool SelectBill::add_plain(Type type) {
  const Op op = module_.op(type);
  if (op != Op::TypeVector)
    return op == Op::TypeBool || op == Op::TypeInt || op == Op::TypeFloat || op == Op::TypePointer;
  const uint32_t width = member_count(module_, type);
  if (width > max_selected_members) return false;
  if (!selects_any_composite(module_) && (splat_widths_ >> width & 1) == 0) ++extra_instructions_;
  splat_widths_ |= 1U << width;
  return true;
}

Value SelectBuilder::choose(Value if_true, Value if_false, Flags flags) {
  if (const Value either = either_choice(module_, if_true, if_false)) return either;
  flags_ = flags;
  const Type type = module_.type(if_true);
  if (type == module_.type(condition_)) return choose_boolean(if_true, if_false);
  if (is_aggregate(module_, type) && !selects_any_composite(module_)) return choose_members(if_true, if_false);
  return select(if_true, if_false);
}

// `c && x` is poison if x is, even where c is false. A select is not.
Value SelectBuilder::choose_boolean(Value if_true, Value if_false) {
  const Type type = module_.type(condition_);
  const bool true_gives_true = if_true == condition_ || module_.op(if_true) == Op::ConstantTrue;
  const bool false_gives_false = if_false == condition_ || module_.op(if_false) == Op::ConstantFalse;
  if (true_gives_true && false_gives_false) return condition_;
  if (module_.op(if_true) == Op::ConstantFalse && module_.op(if_false) == Op::ConstantTrue) {
    return emit(Op::LogicalNot, type, {condition_});
  }
  if (true_gives_true || false_gives_false) {
    const Value rest = true_gives_true ? if_false : if_true;
    const Op logic = true_gives_true ? Op::LogicalOr : Op::LogicalAnd;
    if (adds_no_poison(module_, rest, condition_)) return emit(logic, type, {condition_, rest});
  }
  return select(true_gives_true ? scalar_constant(module_, type, 1) : if_true,
                false_gives_false ? scalar_constant(module_, type, 0) : if_false);
}

Value SelectBuilder::choose_members(Value if_true, Value if_false) {
  const Type type = module_.type(if_true);
  Vector<Value> members(module_.arena(), member_count(module_, type));
  for (uint32_t i = 0; i < members.size(); ++i) {
    const Value a = member(if_true, i);
    const Value b = member(if_false, i);
    members[i] = a == b ? a : select(a, b);
  }
  return emit(Op::CompositeConstruct, type, members);
}

Value SelectBuilder::member(Value aggregate, uint32_t index) {
  const Value listed = lists_its_members(module_, aggregate) ? module_.operand(aggregate, index) : Value{};
  const bool fits = module_.type(listed) == member_type(module_, module_.type(aggregate), index);
  return fits ? listed : builder_.extract(aggregate, index);
}

Value SelectBuilder::select(Value if_true, Value if_false) {
  const Type type = module_.type(if_true);
  const bool needs_splat = is_vector(module_, type) && !selects_any_composite(module_);
  return emit(Op::Select, type,
              {needs_splat ? splat_condition(member_count(module_, type)) : condition_, if_true, if_false});
}

Value SelectBuilder::splat_condition(uint32_t width) {
  for (const Value splat : splats_) {
    if (module_[splat].ids().size() == width) return splat;
  }
  const Type type = module_.intern(Op::TypeVector, {}, {module_.type(condition_)}, {width});
  splats_.push_back(builder_.emit(Op::CompositeConstruct, type, Vector<Value>(module_.arena(), width, condition_)));
  return splats_.back();
}

Value SelectBuilder::emit(Op op, Type type, Ids ids) {
  const Value value = builder_.emit(op, type, ids);
  function_.set_flags(value, flags_);
  return value;
}

}  // namespace hone
