// References with different index values get different tags even where one slot would do for both. An index that was
// uniform then still is, among the invocations that take its branch.
#include "passes/legalize/recipes.h"

#include "ir/constants.h"
#include "passes/legalize/references.h"

namespace hone {
namespace {

// Chains on chains have been combined, so real recipes have up to five steps.
constexpr uint32_t max_recipe_steps = 32;

Value select_vector(Module& module, Builder& builder, Value condition, Value if_true, Value if_false) {
  const Type type = module.type(if_true);
  if (is_vector(module, type)) {
    const uint32_t count = member_count(module, type);
    const Type conditions = module.intern(Op::TypeVector, {}, {module.type(condition)}, {count});
    condition = builder.emit(Op::CompositeConstruct, conditions, Vector<Value>(module.arena(), count, condition));
  }
  return builder.emit(Op::Select, type, {condition, if_true, if_false});
}

}  // namespace

Recipes::Recipes(Module& module)
    : module_(module),
      recipes_(module.arena()),
      steps_(module.arena()),
      operands_(module.arena()),
      slots_(module.arena()),
      known_(module.arena(), 0) {}

std::span<const Recipes::Step> Recipes::steps(const Recipe& recipe) const {
  return {steps_.data() + recipe.first_step, recipe.end_step - recipe.first_step};
}

std::span<const Recipes::Operand> Recipes::operands(const Recipe& recipe) const {
  return {operands_.data() + recipe.first_operand, recipe.end_operand - recipe.first_operand};
}

// A local variable is not: once only a recipe names it, it looks unused.
bool Recipes::is_fixed(Value value) const {
  const Op op = module_.op(value);
  if (op == Op::Undef || op == Op::ConstantNull) return !module_[module_.type(value)].has(Flag::Opaque);
  return !module_.block(value) || op == Op::FunctionParameter;
}

std::optional<uint32_t> Recipes::add(Value reference) {
  Recipe recipe = {steps_.size(), 0, operands_.size(), 0};
  const auto take_back = [&] {
    steps_.truncate(recipe.first_step);
    operands_.truncate(recipe.first_operand);
  };
  if (is_fixed(reference)) {
    steps_.push_back({Op::CopyObject, {}, module_.type(reference), 1});
    operands_.push_back({Operand::Fixed, reference, 0});
  } else if (!add_step(reference, recipe, 0)) {
    take_back();
    return std::nullopt;
  }
  recipe.end_step = steps_.size();
  recipe.end_operand = operands_.size();
  assign_slots(recipe, module_.type(reference));

  uint64_t hash = 0;
  for (const Operand& operand : operands(recipe)) hash = mix_hash(hash, operand.value.index);
  uint32_t& known = known_.find(hash, [&](uint32_t number) {
    const Recipe& other = recipes_[number - 1];
    return std::ranges::equal(steps(other), steps(recipe)) && std::ranges::equal(operands(other), operands(recipe));
  });
  if (known != 0) {
    take_back();
  } else {
    recipes_.push_back(recipe);
    known = recipes_.size();
  }
  return known - 1;
}

bool Recipes::add_step(Value value, const Recipe& recipe, uint32_t depth) {
  if (!is_derivation(module_, value) || depth + steps_.size() - recipe.first_step >= max_recipe_steps) return false;
  const Inst& inst = module_[value];
  Vector<Operand> own(module_.arena());
  for (const Value operand : module_.operands(inst)) {
    const Type type = module_.type(operand);
    if (is_fixed(operand)) {
      own.push_back({Operand::Fixed, operand, 0});
    } else if (can_phi(module_, type) && !is_aggregate(module_, type)) {
      own.push_back({Operand::Slot, operand, 0});
    } else if (add_step(operand, recipe, depth + 1)) {
      own.push_back({Operand::Step, {}, steps_.size() - 1 - recipe.first_step});
    } else {
      return false;
    }
  }
  for (const Word literal : inst.literals()) own.push_back({Operand::Literal, {}, literal});
  steps_.push_back({inst.op, inst.flags & (obligations | permissions | Flags{Flag::Volatile}), inst.type, own.size()});
  operands_.append(own);
  return true;
}

// Each index takes the first slot of its type that this recipe has not used yet.
void Recipes::assign_slots(const Recipe& recipe, Type reference) {
  Vector<bool> is_taken(module_.arena(), slots_.size());
  for (uint32_t i = recipe.first_operand; i < recipe.end_operand; ++i) {
    Operand& operand = operands_[i];
    if (operand.kind != Operand::Slot) continue;
    const Type type = module_.type(operand.value);
    for (uint32_t at = 0;; ++at) {
      if (at == slots_.size()) slots_.push_back({reference, type});
      is_taken.resize(slots_.size());
      if (slots_[at].reference != reference) continue;
      ++operand.number;
      if (slots_[at].type == type && !std::exchange(is_taken[at], true)) break;
    }
  }
}

Type Recipes::tagged_type(Type reference) {
  Vector<Type> members(module_.arena(), 1, uint_type(module_));
  for (const Slot& slot : slots_) {
    if (slot.reference == reference) members.push_back(slot.type);
  }
  return members.size() == 1 ? members[0] : module_.intern(Op::TypeStruct, {}, members);
}

Value Recipes::make_tagged(uint32_t tag, Builder& builder) {
  const Type tagged = tagged_type(type(tag));
  Vector<Value> members(module_.arena(), 1, scalar_constant(module_, uint_type(module_), tag));
  if (module_.op(tagged) != Op::TypeStruct) return members[0];
  for (const Type slot : module_[tagged].ids().subspan(1)) members.push_back(undef(module_, slot));
  for (const Operand& operand : operands(recipes_[tag])) {
    if (operand.kind == Operand::Slot) members[operand.number] = module_.resolve(operand.value);
  }
  return builder.emit(Op::CompositeConstruct, tagged, members);
}

Value Recipes::derive(uint32_t tag, Value tagged, Value guard, Builder& builder) {
  const auto read_slot = [&](uint32_t member) {
    const Value index = builder.extract(tagged, member);
    if (!guard) return index;
    return select_vector(module_, builder, guard, index, module_.intern(Op::ConstantNull, module_.type(index)));
  };
  Vector<Value> made(module_.arena());
  Vector<Value> ids(module_.arena());
  Vector<Word> literals(module_.arena());
  std::span<const Operand> rest = operands(recipes_[tag]);
  for (const Step& step : steps(recipes_[tag])) {
    ids.clear();
    literals.clear();
    for (const Operand& operand : rest.first(step.operand_count)) {
      switch (operand.kind) {
        case Operand::Fixed: ids.push_back(operand.value); break;
        case Operand::Step: ids.push_back(made[operand.number]); break;
        case Operand::Slot: ids.push_back(read_slot(operand.number)); break;
        case Operand::Literal: literals.push_back(operand.number); break;
      }
    }
    rest = rest.subspan(step.operand_count);
    if (step.op == Op::CopyObject && step.flags.empty() && module_.type(ids[0]) == step.type) {
      made.push_back(ids[0]);
      continue;
    }
    made.push_back(builder.emit(step.op, step.type, ids, literals));
    module_.add_flags(made.back(), step.flags);
  }
  return made.back();
}

Value select_by_members(Module& module, Builder& builder, Value condition, Value if_true, Value if_false) {
  const Type type = module.type(if_true);
  if (module.op(type) != Op::TypeStruct) return select_vector(module, builder, condition, if_true, if_false);
  Vector<Value> members(module.arena());
  for (uint32_t i = 0; i < member_count(module, type); ++i) {
    const Value first = builder.extract(if_true, i);
    members.push_back(select_vector(module, builder, condition, first, builder.extract(if_false, i)));
  }
  return builder.emit(Op::CompositeConstruct, type, members);
}

}  // namespace hone
