// Each buffer is followed forward from its declaration. The members of an aggregate are not told apart, nor are the
// calls of a function.
#include "passes/legalize/buffer_choices.h"

#include "analysis/call_graph.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/users.h"
#include "ir/walks.h"

namespace hone {
namespace {

class PointerFlow {
 public:
  PointerFlow(Module& module, ReferenceTypes& types) : module_(module), types_(types) {}

  void add(const Function& function, Value value) {
    const Inst& inst = module_[value];
    if (is_debug(inst.op)) return;
    const std::span<const Value> operands = module_.operands(inst);
    switch (inst.op) {
      case Op::Store:
      case Op::CopyMemory: return add_flow(operands[1], operands[0]);
      case Op::ReturnValue: return add_flow(operands[0], function.declaration());
      case Op::PtrEqual:
      case Op::PtrNotEqual:
      case Op::PtrDiff: return compared_.append(operands);
      case Op::FunctionCall: add_call(value); break;
      default: add_result(value); break;
    }
    if (module_.confines_variable_pointers() && is_buffer_pointer(inst.type) && !is_derivation(module_, value))
      variable_pointers_.push_back(value);
    if (may_carry(value) && is_aggregate(module_, inst.type)) aggregates_.push_back(value);
  }

  /// Returns the first illegal value, and fills in what is joined with any such.
  Value find_choices(ValueSet& involved) {
    while (!globals_.empty()) add_global(globals_.pop_back());
    while (!pending_.empty()) {
      const Value value = pending_.pop_back();
      for (const Value target : targets_[value]) {
        arrive(target, buffers_[value]);
        const bool are_several = has_several_.contains(value) || outlasts_pick(target, buffers_[value]);
        if (are_several && has_several_.insert(target)) pending_.push_back(target);
      }
    }
    Vector<Value> found(module_.arena());
    for (const Value pointer : variable_pointers_) {
      if (has_several_.contains(pointer) && involved.insert(pointer)) found.push_back(pointer);
    }
    for (const Value aggregate : aggregates_) {
      // A null pointer leads into no buffer, and is no more allowed.
      const auto is_pointer = [&](Value part) { return is_buffer_pointer(module_.type(part)); };
      const bool has_pointer = buffers_[aggregate] || std::ranges::any_of(module_[aggregate].ids(), is_pointer);
      if (has_pointer && involved.insert(aggregate)) found.push_back(aggregate);
    }
    for (uint32_t i = 0; i < found.size(); ++i) {
      for (const Users* neighbours : {&sources_, &targets_}) {
        for (const Value other : (*neighbours)[found[i]]) {
          if (!is_direct(other) && involved.insert(other)) found.push_back(other);
        }
      }
    }
    return found.empty() ? Value{} : found[0];
  }

  std::span<const Value> compared() const { return compared_; }

 private:
  /// Workgroup memory counts where a pointer to it may be held.
  bool is_buffer_pointer(Type type) const {
    return is_pointer_to(module_, type, spv::StorageClass::StorageBuffer) ||
           (module_.has(Feature::VariableWorkgroupPointers) &&
            is_pointer_to(module_, type, spv::StorageClass::Workgroup));
  }

  bool is_holder(Value value) { return types_.is_holder(module_.type(value)); }

  bool may_carry(Value value) {
    const Type type = module_.type(value);
    return types_.has_reference(type) && (is_buffer_pointer(type) || is_aggregate(module_, type) || is_holder(value));
  }

  /// Whether a pointer follows from globals by derivations alone. Such a one is legal, and joins none of its users.
  bool is_direct(Value value) {
    if (module_.op(value) == Op::Function || module_.op(value) == Op::FunctionParameter) return false;
    return !is_holder(value) && (!module_.block(value) || derived_directly_.contains(value));
  }

  void add_edge(Value source, Value target) {
    targets_.add(source, target);
    sources_.add(target, source);
    // Only the globals that are met count, so that a small function costs little.
    for (const Value end : {source, target}) {
      if (is_variable(module_.op(end)) && !module_.block(end) && is_met_.insert(end)) globals_.push_back(end);
    }
  }

  void add_global(Value variable) {
    if (is_buffer_pointer(module_.type(variable))) arrive(variable, variable);
    for (const Value initializer : module_.operands(variable)) add_flow(initializer, variable);
  }

  void add_flow(Value source, Value target) {
    if (!may_carry(source) || !may_carry(target)) return;
    add_edge(source, target);
    // What is stored through either can be loaded through the other.
    if (is_holder(source) && is_holder(target)) add_edge(target, source);
  }

  void add_call(Value call) {
    const Function& target = callee(module_, call);
    const std::span<const Value> arguments = module_.operands(call).subspan(1);
    const std::span<const Value> parameters = target.parameters();
    for (size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) add_flow(arguments[i], parameters[i]);
    add_flow(target.declaration(), call);
  }

  void add_result(Value value) {
    if (!may_carry(value)) return;
    const std::span<const Value> operands = module_.operands(value);
    const auto is_indirect = [&](Value operand) { return may_carry(operand) && !is_direct(operand); };
    if (is_derivation(module_, value) && std::ranges::none_of(operands, is_indirect)) derived_directly_.insert(value);
    if (module_.op(value) == Op::BufferPointerEXT || picks_descriptor(value)) return arrive(value, value);
    for (const Value operand : operands) add_flow(operand, value);
  }

  /// Each element of an array of descriptors is a buffer of its own.
  bool picks_descriptor(Value value) const {
    if (!is_access_chain(module_.op(value)) || module_[value].ids().size() < 2) return false;
    const Inst& base = module_[module_.operand(value, 0)];
    const Op held = module_.op(pointee(module_, base.type));
    return is_variable(base.op) && is_pointer_to(module_, base.type, spv::StorageClass::StorageBuffer) &&
           (held == Op::TypeArray || held == Op::TypeRuntimeArray);
  }

  /// Whether `target` may still hold what `buffer` picked when that runs again, and picks another descriptor.
  bool outlasts_pick(Value target, Value buffer) {
    const Block* const index_home = picks_descriptor(buffer) ? module_.block(module_.operand(buffer, 1)) : nullptr;
    if (!index_home) return false;
    if (module_.op(target) != Op::Phi) return module_.op(target) == Op::Function || is_holder(target);
    const Block* const join = module_.block(target);
    return join->is_loop() && join->function == index_home->function && join->index <= index_home->index;
  }

  bool is_same_buffer(Value a, Value b) const {
    if (a == b) return true;
    if (!picks_descriptor(a) || !picks_descriptor(b) || module_.operand(a, 0) != module_.operand(b, 0)) return false;
    const std::optional<uint64_t> index = integer_value(module_, module_.operand(a, 1));
    return index ? index == integer_value(module_, module_.operand(b, 1))
                 : module_.operand(a, 1) == module_.operand(b, 1);
  }

  void arrive(Value value, Value buffer) {
    if (!buffers_[value]) {
      buffers_.set(value, buffer);
      pending_.push_back(value);
    } else if (!is_same_buffer(buffers_[value], buffer) && has_several_.insert(value)) {
      pending_.push_back(value);
    }
  }

  Module& module_;
  ReferenceTypes& types_;
  Users targets_{module_};
  Users sources_{module_};
  ValueMap<Value> buffers_{module_};  // the first that reached each value
  ValueSet has_several_{module_};
  ValueSet derived_directly_{module_};
  ValueSet is_met_{module_};
  Vector<Value> globals_{module_.arena()};  // met, and not yet added
  Vector<Value> pending_{module_.arena()};
  Vector<Value> variable_pointers_{module_.arena()};
  Vector<Value> aggregates_{module_.arena()};
  Vector<Value> compared_{module_.arena()};
};

}  // namespace

BufferChoices::BufferChoices(Module& module) : involved_(module) {
  if (!module.has(Feature::VariableBufferPointers)) return;
  ReferenceTypes types(module, ReferenceTypes::BufferPointers::AreReferences);
  find(module.functions(), types);
}

BufferChoices::BufferChoices(Function& function, ReferenceTypes& types) : involved_(function.module()) {
  if (function.module().has(Feature::VariableBufferPointers)) find(std::array{&function}, types);
}

void BufferChoices::find(std::span<Function* const> functions, ReferenceTypes& types) {
  if (functions.empty()) return;
  PointerFlow flow(functions.front()->module(), types);
  for (const Function* function : functions)
    for_each_instruction(*function, [&](Value value) { flow.add(*function, value); });
  first_ = flow.find_choices(involved_);
  is_compared_ = std::ranges::any_of(flow.compared(), [&](Value pointer) { return involves(pointer); });
}

}  // namespace hone
