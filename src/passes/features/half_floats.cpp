// Does the arithmetic that RelaxedPrecision allows in 16 bits, for a target that ignores the decoration.
//
//   t = a * b !Relaxed; u = t + 1.0 !Relaxed; store u    =>    t = half(a) * half(b); u = t + 1.0h; store float(u)
//
// Memory, calls, images and derivatives keep 32 bits. A value that is needed in the other width is converted once,
// right after it is made.
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/preamble.h"
#include "ir/users.h"
#include "ir/walks.h"
#include "passes/features/conversions.h"
#include "passes/features/float_operations.h"
#include "passes/features/half_plan.h"

namespace hone {
namespace {

/// The 16-bit twins of 32-bit types and constants.
class HalfGlobals {
 public:
  explicit HalfGlobals(Module& module) : module_(module), matrices_(module) {
    for (const Value global : module.globals) {
      if (module.op(global) == Op::TypeMatrix) matrices_.add(module[global].id(0), global);
    }
  }

  Type type(Type single) {
    const Inst& inst = module_[single];
    if (inst.op == Op::TypeFloat) return module_.intern(Op::TypeFloat, {}, {}, {16});
    const Type part = type(inst.id(0));
    // `intern` does not know the matrices of the input, and no two may be equal.
    for (const Type matrix : matrices_[part]) {
      if (module_[matrix].literal(0) == inst.literal(0)) return matrix;
    }
    return module_.intern(inst.op, {}, {part}, inst.literals());
  }

  /// None for what is not known now.
  Value constant(Value single) {
    const Inst& inst = module_[single];
    if (inst.op == Op::Undef || inst.op == Op::ConstantNull) return module_.intern(inst.op, type(inst.type));
    if (const std::optional<uint64_t> bits = scalar_bits(module_, single))
      return scalar_constant(module_, type(inst.type), nearest_half(*bits));
    if (inst.op != Op::ConstantComposite) return {};
    Vector<Value> parts(module_.arena());
    for (const Value part : inst.ids()) {
      parts.push_back(module_.type(part) == member_type(module_, inst.type, 0) ? constant(part) : Value{});
      if (!parts.back()) return {};
    }
    return module_.intern(Op::ConstantComposite, type(inst.type), parts);
  }

 private:
  Module& module_;
  Users matrices_;  // by their columns
};

class HalfConverter {
 public:
  HalfConverter(Function& function, HalfGlobals& globals)
      : function_(function),
        module_(function.module()),
        globals_(globals),
        is_chosen_(module_),
        single_types_(module_),
        twins_(module_) {}

  void run(std::span<const Value> chosen) {
    Vector<Value> code(module_.arena());
    for_each_instruction(function_, [&](Value value) { code.push_back(value); });
    for (const Value value : chosen) {
      is_chosen_.insert(value);
      if (is_float_comparison(module_.op(value))) continue;
      single_types_.set(value, module_.type(value));
      function_.set_type(value, globals_.type(module_.type(value)));
      function_.set_flags(value, module_[value].flags - Flags{Flag::RelaxedPrecision});
    }
    for (const Value value : code) {
      if (!is_debug(module_.op(value))) fit_operands(value);
    }
    for (const Value value : code) {
      if (is_debug(module_.op(value))) fit_debug_operands(value);
    }
  }

 private:
  void fit_operands(Value value) {
    const Inst& inst = module_[value];
    const bool wants_half = is_chosen_.contains(value);
    for (size_t i = 0; i < inst.ids().size(); ++i) {
      const Value operand = module_.operand(value, i);
      if (wants_half && is_made_of_floats(module_, module_.type(operand), 32)) {
        function_.set_operand(value, i, twin(operand, globals_.type(module_.type(operand))));
      } else if (!wants_half && single_types_[operand]) {
        function_.set_operand(value, i, twin(operand, single_types_[operand]));
      }
    }
    if (wants_half && inst.op == Op::FConvert && module_.type(inst.id(0)) == inst.type)
      function_.rewrite(value, Op::CopyObject, inst.ids());
  }

  /// A debugger expects 32 bits, and gets them only where the code has them anyway.
  void fit_debug_operands(Value value) {
    for (size_t i = 0; i < module_[value].ids().size(); ++i) {
      const Value operand = module_.operand(value, i);
      if (!single_types_[operand]) continue;
      function_.set_operand(value, i, twins_[operand] ? twins_[operand] : undef(module_, single_types_[operand]));
    }
  }

  /// The value in its other width.
  Value twin(Value value, Type type) {
    if (!twins_[value]) {
      const Value constant = module_.block(value) ? Value{} : globals_.constant(value);
      twins_.set(value, constant ? constant : convert(value, type));
    }
    return twins_[value];
  }

  Value convert(Value value, Type type) {
    const Op op = module_.op(value);
    const Block* const block = module_.block(value) ? module_.block(value) : function_.entry();
    const bool opens_block = !module_.block(value) || op == Op::Phi || op == Op::FunctionParameter;
    Builder builder = Builder::before(function_, opens_block ? function_.body(block) : module_[value].next());
    const auto converted = [&](Value part, Type to) {
      const Value conversion = builder.emit(Op::FConvert, to, {part});
      function_.set_flags(conversion, module_[value].flags & Flags{Flag::Invariant});
      return conversion;
    };
    if (module_.op(type) != Op::TypeMatrix) return converted(value, type);
    Vector<Value> columns(module_.arena());
    for (Word i = 0; i < std::min<Word>(member_count(module_, type), max_members); ++i) {
      columns.push_back(converted(builder.extract(value, i), module_[type].id(0)));
    }
    return builder.emit(Op::CompositeConstruct, type, columns);
  }

  Function& function_;
  Module& module_;
  HalfGlobals& globals_;
  ValueSet is_chosen_;
  ValueMap<Type> single_types_;  // of the values that now have 16 bits
  ValueMap<Value> twins_;
};

void allow_half_arithmetic(Module& module) {
  if (module.has(Feature::Float16)) return;
  add_capability(module, spv::Capability::Float16);
  module.features.add(Feature::Float16);
  for (const Value global : module.globals) {
    if (!module[global].has(Flag::StorageOnly)) continue;
    module.set_flags(global, module[global].flags - Flags{Flag::StorageOnly});
    classify_type(module, global);
  }
}

/// The types now say what the precision of floats is.
void drop_relaxed_precision(Module& module) {
  constexpr Flags relaxed = {Flag::RelaxedPrecision};
  for_each_instruction(module, [&](Function& function, Value value) {
    if (is_made_of_floats(module, module.type(value), 32)) function.set_flags(value, module[value].flags - relaxed);
  });
  for (const Value global : module.globals) {
    if (!is_variable(module.op(global)) || !module[global].has(Flag::RelaxedPrecision)) continue;
    module.set_flags(global, module[global].flags - relaxed);
    module.note_change();
  }
}

}  // namespace

void convert_relaxed_to_half(Module& module, const Request& /*request*/) {
  if (!module.has(Feature::Structured)) return;
  HalfGlobals globals(module);
  for (Function* function : module.functions()) {
    const Vector<Value> chosen = choose_half_instructions(*function);
    if (chosen.empty()) continue;
    allow_half_arithmetic(module);
    HalfConverter(*function, globals).run(chosen);
  }
  drop_relaxed_precision(module);
}

}  // namespace hone
