#include "passes/variables/narrow_types.h"

#include <bit>

#include "passes/variables/variable_editor.h"

namespace hone {

NarrowTypes::NarrowTypes(Module& module, const Shapes& shapes, std::span<const Narrowing> plan)
    : module_(module),
      shapes_(shapes),
      plan_(plan),
      types_(module.arena(), shapes.end()),
      narrow_constants_(module.arena(), 0) {
  // Backward, so that members come before what holds them.
  for (uint32_t node = shapes_.end() - 1; node > 0; --node) {
    if (!type_of(node)) types_[shapes_.leader(node)] = make_type(node);
  }
}

uint32_t NarrowTypes::new_position(uint32_t node, uint32_t position) const {
  const Narrowing& plan = plan_of(node);
  if (shapes_[node].kind == ShapeNode::Array) return position < plan.kept ? position : dropped;
  if (shapes_[node].kind == ShapeNode::Vector) {
    if ((plan.kept >> position & 1) == 0) return dropped;
    return std::has_single_bit(plan.kept) ? sole : std::popcount(plan.kept & ((1U << position) - 1));
  }
  if (!plan.drops_unread_members) return position;
  uint32_t member = node + 1;
  uint32_t kept_before = 0;
  for (; position > 0; --position, member += shapes_[member].size) kept_before += shapes_.use(member).read != 0;
  return shapes_.use(member).read != 0 ? kept_before : dropped;
}

Type NarrowTypes::make_type(uint32_t node) {
  const ShapeNode& shape = shapes_[node];
  const Inst& inst = module_[shape.type];
  const uint32_t kept = plan_of(node).kept;
  if (shape.kind == ShapeNode::Struct) return make_struct(node);
  if (kept == Narrowing::everything && (shape.kind != ShapeNode::Array || !changes(node + 1))) return shape.type;
  if (shape.kind == ShapeNode::Vector) {
    if (std::has_single_bit(kept)) return inst.id(0);
    return module_.intern(Op::TypeVector, {}, {inst.id(0)}, {static_cast<Word>(std::popcount(kept))});
  }
  const Value length =
      kept == Narrowing::everything ? inst.id(1) : scalar_constant(module_, module_.type(inst.id(1)), kept);
  return module_.intern(Op::TypeArray, {}, {type_of(node + 1), length});
}

Type NarrowTypes::make_struct(uint32_t node) {
  const Type wide = shapes_[node].type;
  Vector<Type> members(module_.arena());
  for_each_kept(node, [&](uint32_t position) { members.push_back(type_of(shapes_.child(node, position))); });
  if (std::ranges::equal(members, module_[wide].ids())) return wide;

  const Type narrow = module_.create(Op::TypeStruct, {}, members);
  module_.add_global(narrow);
  copy_names(module_, wide, narrow);
  // Offsets no longer hold, and nothing in this memory needs them.
  module_.for_each_annotation(wide, [&](Value annotation) {
    const Inst& inst = module_[annotation];
    const bool is_precision =
        inst.op == Op::MemberDecorate && inst.literal_as<spv::Decoration>(1) == spv::Decoration::RelaxedPrecision;
    if ((inst.op != Op::MemberName && !is_precision) || inst.literal(0) >= width(node)) return;
    const uint32_t position = new_position(node, inst.literal(0));
    if (position == dropped) return;
    const Value copy = module_.clone(annotation);
    module_.literals_to_fill(copy)[0] = position;
    module_.annotate(narrow, copy);
  });
  return narrow;
}

Value NarrowTypes::narrow_constant(Value wide, uint32_t node) {
  if (!changes(node)) return wide;
  if (module_.op(wide) == Op::Undef) return undef(module_, type_of(node));
  if (module_.op(wide) == Op::ConstantNull) return zero_of(module_, type_of(node));
  const uint32_t leader = shapes_.leader(node);
  const auto slot = [&]() -> NarrowConstant& {
    return narrow_constants_.find(mix_hash(mix_hash(0, wide.index), leader), [&](const NarrowConstant& entry) {
      return entry.wide == wide && entry.leader == leader;
    });
  };
  if (const NarrowConstant known = slot()) return known.narrow;

  const bool is_aggregate = shapes_[node].is_aggregate();
  Vector<Value> parts(module_.arena());
  for_each_kept(node, [&](uint32_t position) {
    const Value part = module_[wide].id(position);
    parts.push_back(is_aggregate ? narrow_constant(part, shapes_.child(node, position)) : part);
  });
  const Value narrow =
      !is_aggregate && parts.size() == 1 ? parts[0] : module_.intern(Op::ConstantComposite, type_of(node), parts);
  slot() = {wide, leader, narrow};
  return narrow;
}

}  // namespace hone
