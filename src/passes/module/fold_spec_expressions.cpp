// Evaluates the specialization expressions whose operands are constants.
//
//   %k = Constant u32 4   %n = SpecConstantOp IMul %k %k   =>   %n = Constant u32 16
//
// The folder of ordinary code does the arithmetic. What that declines, such as a division by zero, is left to the
// driver.
#include "ir/decorations.h"
#include "ir/types.h"
#include "ir/value_map.h"
#include "passes/constants/fold_constants.h"
#include "passes/globals/merge_globals.h"
#include "passes/module/spec_constants.h"

namespace hone {
namespace {

class SpecFolder {
 public:
  explicit SpecFolder(Module& module) : module_(module), progress_(module) {}

  /// Returns whether it has changed anything.
  bool run() {
    const uint32_t count = module_.globals.size();
    for (uint32_t i = 0; i < count; ++i) visit(module_.globals[i]);
    // What is left was made on the way to a result.
    for (const Value global : module_.globals) {
      if (progress_[global] == 0 && !module_[global].has(Flag::Erased)) module_.erase_global(global);
    }
    module_.globals.swap(ordered_);
    return has_changed_;
  }

 private:
  void visit(Value global) {
    const Inst& inst = module_[global];
    const bool is_known = std::ranges::all_of(module_.operands(inst), [&](Value operand) { return is_fixed(operand); });
    if (is_known && inst.op == Op::SpecConstantComposite) {
      become(global, Op::ConstantComposite, inst);
    } else if (is_known && inst.op == Op::SpecConstantCompositeReplicateEXT) {
      become(global, Op::ConstantCompositeReplicateEXT, inst);
    } else if (const Value result = inst.op == Op::SpecConstantOp ? evaluate(global) : Value{}) {
      // Names and decorations need an instruction of their own to stay on.
      if (inst.flags.empty()) {
        has_changed_ = true;
        merge_global(module_, global, result);
        return place(result);
      }
      if (is_constant(module_.op(result))) become(global, module_.op(result), module_[result]);
    } else if (const Value twin = twins_.earlier_twin(global)) {
      has_changed_ = true;
      return merge_global(module_, global, twin);
    }
    place(global);
  }

  bool is_fixed(Value value) const {
    const Op op = module_.op(value);
    return is_constant(op) || op == Op::Undef || op == Op::ConstantCompositeReplicateEXT;
  }

  void become(Value global, Op op, const Inst& operands) {
    has_changed_ = true;
    module_.rewrite(global, op, operands.ids(), operands.literals());
    module_.note_change();
    for (const Value part : module_[global].ids()) place(part);
  }

  /// A result can be a constant that is new or that stood further down. It goes here, after its parts.
  void place(Value global) {
    pending_.push_back(global);
    while (!pending_.empty()) {
      const Value value = pending_.back();
      if (progress_[value] == waits_for_parts) {
        progress_.set(value, placed);
        ordered_.push_back(value);
      }
      if (progress_[value] == placed) {
        pending_.pop_back();
        continue;
      }
      progress_.set(value, waits_for_parts);
      if (module_.op(value) != Op::ConstantComposite) continue;
      for (const Value part : reversed(module_.operands(value))) {
        if (progress_[part] == 0 && is_fixed(part)) pending_.push_back(part);
      }
    }
  }

  Value evaluate(Value global) {
    const Inst& inst = module_[global];
    const Op op = core_op(inst.literal(0)).value_or(Op::Nop);
    const std::span<const Word> literals = inst.literals().subspan(1);
    Value result{};
    const std::optional<uint64_t> condition = op == Op::Select ? scalar_bits(module_, inst.id(0)) : std::nullopt;
    if (condition) {
      // It picks a whole operand, and the other need not be known: that may be the division which it guards.
      result = inst.id(*condition != 0 ? 1 : 2);
    } else if (op == Op::CompositeExtract) {
      result = inst.id(0);
      for (const Word index : literals) result = constant_member(module_, result, index);
    } else if (op == Op::CompositeInsert) {
      result = insert(inst.id(0), inst.id(1), literals);
    } else if (op == Op::VectorShuffle) {
      result = shuffle(inst, literals);
    } else if (!has_decoration(module_, global, spv::Decoration::FPRoundingMode) &&
               !has_decoration(module_, global, spv::Decoration::SaturatedConversion)) {
      const Value instruction = module_.create(op, inst.type, inst.ids(), literals);
      result = fold_if_constant(module_, instruction);
      module_.free(instruction);
    }
    // OpUndef cannot stand wherever a constant can.
    return info(module_.op(result)).role == OpRole::Constant && module_.type(result) == inst.type ? result : Value{};
  }

  Value insert(Value object, Value composite, std::span<const Word> path) {
    if (!is_fixed(object) || !is_fixed(composite)) return {};
    Vector<Value> levels(module_.arena());
    for (const Word index : path) {
      levels.push_back(composite);
      composite = constant_member(module_, composite, index);
    }
    if (!composite || module_.type(composite) != module_.type(object)) return {};

    Vector<Value> members(module_.arena());
    while (object && !levels.empty()) {
      const Value level = levels.pop_back();
      const uint32_t count = member_count(module_, module_.type(level));
      if (count > max_members) return {};
      members.clear();
      for (uint32_t i = 0; i < count; ++i)
        members.push_back(i == path[levels.size()] ? object : constant_member(module_, level, i));
      object = composite_of(module_.type(level), members);
    }
    return object;
  }

  Value shuffle(const Inst& inst, std::span<const Word> picks) {
    if (!is_vector(module_, inst.type) || picks.size() != member_count(module_, inst.type)) return {};
    const uint32_t first_count = member_count(module_, module_.type(inst.id(0)));
    const Type scalar = scalar_type(module_, inst.type);
    Vector<Value> components(module_.arena());
    for (const Word pick : picks) {
      const Value component = pick == UINT32_MAX   ? scalar_constant(module_, scalar, 0)
                              : pick < first_count ? constant_member(module_, inst.id(0), pick)
                                                   : constant_member(module_, inst.id(1), pick - first_count);
      components.push_back(module_.type(component) == scalar ? component : Value{});
    }
    return composite_of(inst.type, components);
  }

  Value composite_of(Type type, std::span<const Value> members) {
    const bool is_known = std::ranges::all_of(members, [&](Value member) { return is_fixed(member); });
    return is_known ? module_.intern(Op::ConstantComposite, type, members) : Value{};
  }

  static constexpr uint32_t waits_for_parts = 1;
  static constexpr uint32_t placed = 2;

  Module& module_;
  ValueMap<uint32_t> progress_;
  Vector<Value> ordered_{module_.arena()};
  Vector<Value> pending_{module_.arena()};
  TwinTypes twins_{module_};
  bool has_changed_ = false;
};

}  // namespace

void fold_spec_expressions(Module& module) {
  module.sweep_globals();
  if (!SpecFolder(module).run()) return module.sweep_globals();
  finish_merging_globals(module);
  note_new_constants(module);
}

}  // namespace hone
