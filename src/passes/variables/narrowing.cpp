#include "passes/variables/narrowing.h"

#include <bit>

#include "ir/builder.h"
#include "ir/effects.h"
#include "passes/variables/variable_editor.h"

namespace hone {
namespace {

// To store a value under a narrower type takes an extract for each part.
constexpr uint32_t max_weight_taken_apart = 32;

class VariableNarrower {
 public:
  VariableNarrower(Module& module, const ModuleVariables& variables, Shapes& shapes, std::span<const Narrowing> plan)
      : module_(module),
        variables_(variables),
        shapes_(shapes),
        plan_(plan),
        editor_(module, variables),
        types_(module.arena(), shapes.end()),
        successors_(module.arena(), variables.all().size()),
        narrow_values_(module),
        narrow_constants_(module.arena(), 0) {}

  void run(Transformation transformation) {
    // Backward, so that members come before what holds them.
    for (uint32_t node = shapes_.end() - 1; node > 0; --node) {
      if (!type_of(node)) types_[shapes_.leader(node)] = make_type(node);
    }
    for (uint32_t i = 0; i < successors_.size(); ++i) {
      if (changes(shapes_.root(i))) successors_[i] = make_variable(variables_.all()[i], shapes_.root(i));
    }
    // Which extracts were followed shows only while they are as they were.
    Vector<LoadedUse> uses(module_.arena());
    for (const LoadedUse& use : variables_.loaded_uses()) {
      const uint32_t node = shapes_.node_of(use.value);
      if (changes(node) && shapes_[node].is_aggregate() && (shapes_.is_followed(use) || is_debug(module_.op(use.user))))
        uses.push_back(use);
    }
    for (const VariableAccess& access : variables_.accesses()) {
      if (access.kind == VariableAccess::Read && successors_[access.variable]) rewrite_read(access);
    }
    for (const LoadedUse& use : uses) rewrite_use(use);
    for (const VariableAccess& access : variables_.accesses()) {
      if (access.kind == VariableAccess::Write && successors_[access.variable]) rewrite_write(access);
    }
    for (uint32_t i = 0; i < successors_.size(); ++i) {
      if (!successors_[i]) continue;
      editor_.retire(variables_.all()[i]);
      note_fired(module_, transformation);
    }
    editor_.finish();
  }

 private:
  struct NarrowConstant {
    Value wide;
    uint32_t leader;
    Value narrow;

    explicit operator bool() const { return bool(wide); }
  };

  // What `new_position` gives for a part that is gone, and for the only component that is left of a vector.
  static constexpr uint32_t dropped = UINT32_MAX;
  static constexpr uint32_t sole = UINT32_MAX - 1;

  const Narrowing& plan_of(uint32_t node) const { return plan_[shapes_.leader(node)]; }
  Type type_of(uint32_t node) const { return types_[shapes_.leader(node)]; }
  bool changes(uint32_t node) const { return node != 0 && type_of(node) != shapes_[node].type; }
  uint32_t width(uint32_t node) const { return member_count(module_, shapes_[node].type); }

  uint32_t new_position(uint32_t node, uint32_t position) const {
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

  /// Visits the old position of each part that stays.
  template <class Visit>
  void for_each_kept(uint32_t node, Visit visit) const {
    const bool is_array = shapes_[node].kind == ShapeNode::Array;
    const uint32_t count = is_array ? std::min(width(node), plan_of(node).kept) : width(node);
    for (uint32_t position = 0; position < count; ++position) {
      if (new_position(node, position) != dropped) visit(position);
    }
  }

  Type make_type(uint32_t node) {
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

  Type make_struct(uint32_t node) {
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

  Value make_variable(const SurveyedVariable& wide, uint32_t root) {
    const Value initializer = wide.initializer ? narrow_constant(wide.initializer, root) : Value{};
    const Value narrow = editor_.add_beside(wide, type_of(root), initializer);
    copy_names(module_, wide.value, narrow);
    return narrow;
  }

  Value narrow_constant(Value wide, uint32_t node) {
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

  Value narrow_value(Builder& builder, Value wide, uint32_t node) {
    if (!changes(node)) return wide;
    if (narrow_values_[wide]) return narrow_values_[wide];
    if (shapes_.is_plain_constant(wide)) return narrow_constant(wide, node);
    if (shapes_[node].kind == ShapeNode::Vector) {
      Vector<Word> components(module_.arena());
      for_each_kept(node, [&](uint32_t position) { components.push_back(position); });
      if (components.size() == 1) return builder.extract(wide, components[0]);
      return builder.emit(Op::VectorShuffle, type_of(node), {wide, wide}, components);
    }
    Vector<Value> parts(module_.arena());
    for_each_kept(node, [&](uint32_t position) {
      parts.push_back(narrow_value(builder, builder.extract(wide, position), shapes_.child(node, position)));
    });
    return builder.emit(Op::CompositeConstruct, type_of(node), parts);
  }

  Value clamp(Value index, uint32_t length, Value access) {
    const Type type = module_.type(index);
    // A narrow index may not be able to get that far.
    if (static_cast<Word>(std::bit_width(length)) > module_[type].literal(0)) return index;
    const Value last = scalar_constant(module_, type, length - 1);
    Builder builder = Builder::before(editor_.function_of(access), access);
    return builder.emit(Op::Select, type,
                        {builder.emit(Op::ULessThan, bool_type(module_), {index, last}), index, last});
  }

  /// None if what the access reaches is dropped.
  Value new_pointer(const VariableAccess& access) {
    Vector<Value> indices(module_.arena());
    uint32_t node = shapes_.root(access.variable);
    Type type = type_of(node);
    for (Value index : variables_.path(access)) {
      const std::optional<uint32_t> position =
          changes(node) ? constant_position(module_, shapes_[node].type, index) : std::nullopt;
      const uint32_t moved = position ? new_position(node, *position) : 0;
      if (moved == dropped) return {};
      if (moved == sole) break;
      if (position && moved != *position) index = scalar_constant(module_, module_.type(index), moved);
      if (!position && changes(node) && plan_of(node).clamps) index = clamp(index, plan_of(node).kept, access.user);
      indices.push_back(index);
      if (changes(node) && shapes_[node].is_aggregate()) {
        node = shapes_.child(node, position.value_or(0));
        type = type_of(node);
      } else {
        node = 0;
        type = pointee(module_, module_.type(module_.operand(access.user, access.operand)));
      }
    }
    return editor_.pointer(access.user, successors_[access.variable], indices, type);
  }

  /// The node whose new type an access moves, unless it moves the same type as before.
  uint32_t changed_node(Shapes::Place place) const { return !place.is_inside && changes(place.node) ? place.node : 0; }

  void rewrite_read(const VariableAccess& access) {
    const uint32_t node = changed_node(shapes_.place(access));
    const Value pointer = new_pointer(access);
    Function& function = editor_.function_of(access.user);
    if (pointer && node == 0) return function.set_operand(access.user, access.operand, pointer);
    const Value load = module_.op(access.user) == Op::Load ? access.user : editor_.lower_copy(access.user);
    if (!pointer) return make_undefined(load, node);
    function.set_operand(load, 0, pointer);
    retype(load, node);
  }

  void rewrite_use(const LoadedUse& use) {
    const Inst& inst = module_[use.user];
    Function& function = editor_.function_of(use.user);
    if (is_debug(inst.op)) {
      if (!inst.has(Flag::Erased)) function.erase(use.user);
      return;
    }
    const uint32_t result = changed_node({shapes_.node_of(use.user), false});
    Vector<Word> path(module_.arena());
    uint32_t node = shapes_.node_of(use.value);
    for (const Word position : inst.literals()) {
      const uint32_t moved = changes(node) ? new_position(node, position) : position;
      if (moved == dropped) return make_undefined(use.user, result);
      if (moved != sole) path.push_back(moved);
      node = changes(node) && shapes_[node].is_aggregate() ? shapes_.child(node, position) : 0;
    }
    function.rewrite(use.user, Op::CompositeExtract, {use.value}, path);
    if (result != 0) retype(use.user, result);
  }

  void make_undefined(Value value, uint32_t changed) {
    Function& function = editor_.function_of(value);
    if (changed == 0 || !shapes_[changed].is_aggregate())
      return function.replace(value, undef(module_, module_.type(value)));
    // Its users have yet to be rewritten, and look it up.
    function.rewrite(value, Op::CopyObject, {undef(module_, type_of(changed))});
    retype(value, changed);
  }

  /// For a load or extract that now reads from narrow memory. A vector's users still see all its components.
  void retype(Value value, uint32_t node) {
    Function& function = editor_.function_of(value);
    const Value narrow = shapes_[node].is_aggregate() ? value : Builder::before(function, value).clone(value);
    function.set_type(narrow, type_of(node));
    narrow_values_.set(value, narrow);
    if (narrow == value) return;
    const uint32_t kept = plan_of(node).kept;
    if (std::has_single_bit(kept)) {
      return function.rewrite(value, Op::CompositeInsert, {narrow, undef(module_, shapes_[node].type)},
                              {static_cast<Word>(std::countr_zero(kept))});
    }
    static_assert(dropped == 0xFFFFFFFF, "which a shuffle takes for an undefined component");
    Vector<Word> components(module_.arena());
    for (uint32_t i = 0; i < width(node); ++i) components.push_back(new_position(node, i));
    function.rewrite(value, Op::VectorShuffle, {narrow, narrow}, components);
  }

  void rewrite_write(const VariableAccess& access) {
    const uint32_t node = changed_node(shapes_.place(access));
    const Value pointer = new_pointer(access);
    Function& function = editor_.function_of(access.user);
    if (!pointer) return function.erase(access.user);
    if (node != 0) {
      if (module_.op(access.user) == Op::CopyMemory) editor_.lower_copy(access.user);
      Builder builder = Builder::before(function, access.user);
      function.set_operand(access.user, 1, narrow_value(builder, module_.operand(access.user, 1), node));
    }
    function.set_operand(access.user, 0, pointer);
  }

  Module& module_;
  const ModuleVariables& variables_;
  Shapes& shapes_;
  std::span<const Narrowing> plan_;
  VariableEditor editor_;
  Vector<Type> types_;        // the new one of each leader
  Vector<Value> successors_;  // the new variable for each surveyed one that changes
  ValueMap<Value> narrow_values_;
  HashTable<NarrowConstant> narrow_constants_;
};

}  // namespace

Vector<bool> find_narrowable(const Shapes& shapes, Arena& arena) {
  Vector<bool> is_narrowable(arena, shapes.end(), true);
  uint32_t fixed_until = 0;
  for (uint32_t node = 1; node < shapes.end(); ++node) {
    const ShapeUse& use = shapes.use(node);
    const uint32_t weight = shapes[node].weight;
    if (use.is_stored_whole && weight > max_weight_taken_apart)
      fixed_until = std::max(fixed_until, node + shapes[node].size);
    if (node < fixed_until || use.is_pinned || use.is_loaded_whole) is_narrowable[shapes.leader(node)] = false;
  }
  return is_narrowable;
}

void narrow_variables(Module& module, const ModuleVariables& variables, Shapes& shapes, std::span<const Narrowing> plan,
                      Transformation transformation) {
  const auto narrows = [](const Narrowing& part) {
    return part.kept != Narrowing::everything || part.drops_unread_members;
  };
  if (std::ranges::any_of(plan, narrows)) VariableNarrower(module, variables, shapes, plan).run(transformation);
}

}  // namespace hone
