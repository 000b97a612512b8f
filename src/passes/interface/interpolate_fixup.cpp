// Gives InterpolateAt* the pointer to an input that it needs, where an HLSL compiler has passed the loaded value.
//
//   v = load in;  r = InterpolateAtSample(v.yx, s)      =>      r = InterpolateAtSample(in, s).yx
//
// Interpolation treats each component alone, so it commutes with whatever only moves components about, and leaves a
// constant as it is. An operand that is made in any other way stays, for legalization to report.
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/interface/conversions.h"
#include "passes/interface/relocator.h"

namespace hone {
namespace {

class InterpolationFixer {
 public:
  explicit InterpolationFixer(Function& function)
      : function_(function), module_(function.module()), path_(function.arena()), order_(function.arena()) {}

  void fix(Value interpolation) {
    const Value operand = module_.operand(interpolation, 0);
    if (module_.type(operand) != module_.type(interpolation) || !list_sources(operand)) return;
    Builder builder = Builder::before(function_, interpolation);
    ValueMap<Value> interpolated(module_);
    for (const Value value : order_) {
      const Value origin = find_origin(value);
      Value result = value;
      if (is_input_load(origin)) {
        const Value pointer = pointer_to_part(builder, module_.operand(origin, 0), module_.type(value));
        result = builder.clone(interpolation);
        function_.set_operand(result, 0, pointer);
        function_.set_type(result, module_.type(value));
      } else if (module_.block(origin)) {
        result = builder.clone(origin);
        const auto [first, end] = moved_operands(origin);
        for (size_t i = first; i < end; ++i) function_.set_operand(result, i, interpolated[module_.operand(origin, i)]);
        if (!path_.empty()) result = builder.emit(Op::CompositeExtract, module_.type(value), {result}, indices());
      }
      interpolated.set(value, result);
    }
    function_.replace(interpolation, interpolated[operand]);
  }

 private:
  bool is_input_load(Value value) const {
    return module_.op(value) == Op::Load &&
           is_pointer_to(module_, module_.type(module_.operand(value, 0)), spv::StorageClass::Input);
  }

  /// The operands whose components an instruction passes on. None if it does anything else.
  std::pair<size_t, size_t> moved_operands(Value value) const {
    const Inst& inst = module_[value];
    if (module_.op(scalar_type(module_, inst.type)) != Op::TypeFloat) return {};
    switch (inst.op) {
      case Op::CompositeConstruct:
      case Op::CompositeInsert:
      case Op::VectorShuffle: return {0, inst.ids().size()};
      case Op::VectorExtractDynamic: return {0, 1};
      case Op::VectorInsertDynamic: return {0, 2};
      case Op::Select: return {1, 3};
      default: return {};
    }
  }

  /// What `value` is a copy or a part of. Leaves the way to that part in `path_`, the outermost index last.
  Value find_origin(Value value) {
    path_.clear();
    for (;;) {
      const Inst& inst = module_[value];
      const bool is_in_aggregate = !path_.empty() && is_aggregate(module_, inst.type);
      if (inst.op == Op::CopyObject || inst.op == Op::CopyLogical || inst.op == Op::CompositeExtract) {
        for (const Word index : reversed(inst.literals())) path_.push_back(index);
        value = module_.operand(value, 0);
      } else if (is_in_aggregate && inst.op == Op::CompositeConstruct && path_.back() < inst.ids().size()) {
        value = module_.operand(value, path_.pop_back());
      } else if (is_in_aggregate && inst.op == Op::CompositeInsert && inst.literals().size() <= path_.size()) {
        const bool is_inserted = std::ranges::equal(inst.literals(), indices(inst.literals().size()));
        if (is_inserted) path_.truncate(path_.size() - inst.literals().size());
        value = module_.operand(value, is_inserted ? 0 : 1);
      } else {
        return value;
      }
    }
  }

  /// The outermost `count` indices of `path_`, in their usual order.
  Vector<Word> indices(size_t count = SIZE_MAX) const {
    Vector<Word> result(module_.arena());
    for (size_t i = 0; i < std::min<size_t>(count, path_.size()); ++i) result.push_back(path_[path_.size() - 1 - i]);
    return result;
  }

  Value pointer_to_part(Builder& builder, Value pointer, Type type) {
    Vector<Value> constants(module_.arena());
    for (const Word index : indices()) constants.push_back(index_constant(module_, index));
    return chain_into(module_, builder, pointer, constants, type);
  }

  /// Fills `order_` with the values that make up `root`, each after its own. Returns whether all come from inputs.
  bool list_sources(Value root) {
    struct Task {
      Value value;
      bool is_finish;
    };
    order_.clear();
    ValueSet seen(module_);
    Vector<Task> stack(module_.arena(), 1, {root, false});
    while (!stack.empty()) {
      const Task task = stack.pop_back();
      if (task.is_finish) order_.push_back(task.value);
      if (task.is_finish || !seen.insert(task.value)) continue;
      stack.push_back({task.value, true});
      const Value origin = find_origin(task.value);
      if (path_.size() > max_indices || (path_.empty() && module_.type(origin) != module_.type(task.value)))
        return false;
      if (is_input_load(origin) || (!module_.block(origin) && !is_variable(module_.op(origin)))) continue;
      const auto [first, end] = moved_operands(origin);
      if (first == end) return false;
      for (size_t i = first; i < end; ++i) stack.push_back({module_.operand(origin, i), false});
    }
    return true;
  }

  Function& function_;
  Module& module_;
  Vector<Word> path_;
  Vector<Value> order_;
};

}  // namespace

void fix_interpolations(Module& module, const Request& /*request*/) {
  if (!module.glsl_import) return;
  for (Function* function : module.functions()) {
    InterpolationFixer fixer(*function);
    for (const Block* block : function->blocks()) {
      for (const Value value : function->instructions(block)) {
        if (is_interpolation(module.op(value))) fixer.fix(value);
      }
    }
  }
}

}  // namespace hone
