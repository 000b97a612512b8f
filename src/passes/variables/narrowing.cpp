#include "passes/variables/narrowing.h"

#include <bit>

#include "ir/builder.h"
#include "ir/effects.h"
#include "passes/debug/debug_values.h"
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
        types_(module, shapes, plan),
        editor_(module, variables),
        successors_(module.arena(), variables.all().size()),
        narrow_values_(module) {}

  void run(Transformation transformation) {
    Vector<const SurveyedVariable*> retiring(module_.arena());
    for (uint32_t i = 0; i < successors_.size(); ++i) {
      if (!types_.changes(shapes_.root(i))) continue;
      retiring.push_back(&variables_.all()[i]);
      successors_[i] = make_variable(*retiring.back(), shapes_.root(i));
    }
    editor_.describe_writes(retiring);
    // Which extracts were followed shows only while they are as they were.
    Vector<LoadedUse> uses(module_.arena());
    for (const LoadedUse& use : variables_.loaded_uses()) {
      const uint32_t node = shapes_.node_of(use.value);
      if (types_.changes(node) &&
          (is_debug(module_.op(use.user)) || (shapes_[node].is_aggregate() && shapes_.is_followed(use))))
        uses.push_back(use);
    }
    for (const VariableAccess& access : variables_.accesses()) {
      if (access.kind == VariableAccess::Read && successors_[access.variable]) rewrite_read(access);
    }
    for (const LoadedUse& use : uses) rewrite_use(use);
    for (const VariableAccess& access : variables_.accesses()) {
      if (access.kind == VariableAccess::Write && successors_[access.variable]) rewrite_write(access);
    }
    for (const SurveyedVariable* wide : retiring) {
      editor_.retire(*wide);
      note_fired(module_, transformation);
    }
    editor_.finish();
  }

 private:
  Value make_variable(const SurveyedVariable& wide, uint32_t root) {
    const Value initializer = wide.initializer ? types_.narrow_constant(wide.initializer, root) : Value{};
    const Value narrow = editor_.add_beside(wide, types_.type_of(root), initializer);
    copy_names(module_, wide.value, narrow);
    return narrow;
  }

  Value narrow_value(Builder& builder, Value wide, uint32_t node) {
    if (!types_.changes(node)) return wide;
    if (narrow_values_[wide]) return narrow_values_[wide];
    if (shapes_.is_plain_constant(wide)) return types_.narrow_constant(wide, node);
    if (shapes_[node].kind == ShapeNode::Vector) {
      Vector<Word> components(module_.arena());
      types_.for_each_kept(node, [&](uint32_t position) { components.push_back(position); });
      if (components.size() == 1) return builder.extract(wide, components[0]);
      return builder.emit(Op::VectorShuffle, types_.type_of(node), {wide, wide}, components);
    }
    Vector<Value> parts(module_.arena());
    types_.for_each_kept(node, [&](uint32_t position) {
      parts.push_back(narrow_value(builder, builder.extract(wide, position), shapes_.child(node, position)));
    });
    return builder.emit(Op::CompositeConstruct, types_.type_of(node), parts);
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
    Type type = types_.type_of(node);
    for (Value index : variables_.path(access)) {
      std::optional<uint32_t> position;
      if (types_.changes(node)) position = constant_position(module_, shapes_[node].type, index);
      const uint32_t moved = position ? types_.new_position(node, *position) : 0;
      if (moved == NarrowTypes::dropped) return {};
      if (moved == NarrowTypes::sole) break;
      if (position && moved != *position) index = scalar_constant(module_, module_.type(index), moved);
      if (!position && types_.changes(node) && types_.plan_of(node).clamps)
        index = clamp(index, types_.plan_of(node).kept, access.user);
      indices.push_back(index);
      if (types_.changes(node) && shapes_[node].is_aggregate()) {
        node = shapes_.child(node, position.value_or(0));
        type = types_.type_of(node);
      } else {
        node = 0;
        type = pointee(module_, module_.type(module_.operand(access.user, access.operand)));
      }
    }
    return editor_.pointer(access.user, successors_[access.variable], indices, type);
  }

  /// The node whose new type an access moves, unless it moves the same type as before.
  uint32_t changed_node(Shapes::Place place) const {
    return !place.is_inside && types_.changes(place.node) ? place.node : 0;
  }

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
    if (is_debug(inst.op)) return lose_value(function, use.user);
    const uint32_t result = changed_node({shapes_.node_of(use.user), false});
    Vector<Word> path(module_.arena());
    uint32_t node = shapes_.node_of(use.value);
    for (const Word position : inst.literals()) {
      const uint32_t moved = types_.changes(node) ? types_.new_position(node, position) : position;
      if (moved == NarrowTypes::dropped) return make_undefined(use.user, result);
      if (moved != NarrowTypes::sole) path.push_back(moved);
      node = types_.changes(node) && shapes_[node].is_aggregate() ? shapes_.child(node, position) : 0;
    }
    function.rewrite(use.user, Op::CompositeExtract, {use.value}, path);
    if (result != 0) retype(use.user, result);
  }

  void make_undefined(Value value, uint32_t changed) {
    Function& function = editor_.function_of(value);
    if (changed == 0 || !shapes_[changed].is_aggregate())
      return function.replace(value, undef(module_, module_.type(value)));
    // Its users have yet to be rewritten, and look it up.
    function.rewrite(value, Op::CopyObject, {undef(module_, types_.type_of(changed))});
    retype(value, changed);
  }

  /// For a load or extract that now reads from narrow memory. A vector's users still see all its components.
  void retype(Value value, uint32_t node) {
    Function& function = editor_.function_of(value);
    const Value narrow = shapes_[node].is_aggregate() ? value : Builder::before(function, value).clone(value);
    function.set_type(narrow, types_.type_of(node));
    narrow_values_.set(value, narrow);
    if (narrow == value) return;
    const uint32_t kept = types_.plan_of(node).kept;
    if (std::has_single_bit(kept)) {
      return function.rewrite(value, Op::CompositeInsert, {narrow, undef(module_, shapes_[node].type)},
                              {static_cast<Word>(std::countr_zero(kept))});
    }
    static_assert(NarrowTypes::dropped == 0xFFFFFFFF, "which a shuffle takes for an undefined component");
    Vector<Word> components(module_.arena());
    for (uint32_t i = 0; i < types_.width(node); ++i) components.push_back(types_.new_position(node, i));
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
  NarrowTypes types_;
  VariableEditor editor_;
  Vector<Value> successors_;  // the new variable for each surveyed one that changes
  ValueMap<Value> narrow_values_;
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
