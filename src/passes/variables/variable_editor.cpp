#include "passes/variables/variable_editor.h"

#include "analysis/call_graph.h"
#include "ir/builder.h"
#include "passes/debug/declarations.h"

namespace hone {
namespace {

Type pointer_type_in(Module& module, spv::StorageClass storage, Type type) {
  return module.intern(Op::TypePointer, {}, {type}, {static_cast<Word>(storage)});
}

}  // namespace

Value VariableEditor::add_global(Type type, spv::StorageClass storage, Value initializer) {
  const bool is_initialized = initializer && module_.op(initializer) != Op::Undef;
  const Value variable = module_.create(Op::Variable, pointer_type_in(module_, storage, type),
                                        Ids(&initializer, is_initialized ? 1 : 0), {static_cast<Word>(storage)});
  module_.add_global(variable);
  return variable;
}

Value VariableEditor::add_beside(const SurveyedVariable& model, Type type, Value initializer) {
  // Only OpConstantNull may initialize shared memory, and a zero that is spelled out is not that.
  if (initializer && model.storage == spv::StorageClass::Workgroup && module_.op(model.initializer) == Op::ConstantNull)
    initializer = module_.intern(Op::ConstantNull, type);
  const Value variable = model.storage == spv::StorageClass::Function
                             ? add_variable(function_of(model.value), type, initializer)
                             : add_global(type, model.storage, initializer);
  module_.add_flags(variable, module_[model.value].flags & Flags{Flag::RelaxedPrecision});
  module_.set_location(variable, module_.location(model.value));
  module_.for_each_annotation(model.value, [&](Value annotation) {
    if (module_.op(annotation) != Op::Name) module_.annotate(variable, module_.clone(annotation));
  });
  return variable;
}

Value VariableEditor::pointer(Value access, Value variable, Ids indices, Type type) {
  Function& function = function_of(access);
  if (!module_.block(variable) && module_.version >= spirv_version(1, 4)) {
    uses_.push_back({function.number(), uses_.size(), variable});
  }
  if (indices.empty()) return variable;
  Vector<Value> operands(module_.arena(), 1, variable);
  operands.append(indices);
  const auto storage = module_[variable].literal_as<spv::StorageClass>(0);
  return Builder::before(function, access).emit(Op::AccessChain, pointer_type_in(module_, storage, type), operands);
}

Value VariableEditor::lower_copy(Value copy) {
  Function& function = function_of(copy);
  const Value load = Builder::before(function, copy).load(module_.operand(copy, 1));
  function.rewrite(copy, Op::Store, {module_.operand(copy, 0), load});
  return load;
}

void VariableEditor::describe_writes(std::span<const SurveyedVariable* const> retiring) {
  if (retiring.empty() || !can_describe_values(module_)) return;
  Declarations declarations(module_);
  Vector<Value> writes(module_.arena());
  for (const SurveyedVariable* variable : retiring) {
    variables_.for_each_access(*variable, [&](const VariableAccess& access) {
      if (access.kind == VariableAccess::Debug && !module_[access.user].has(Flag::Erased))
        declarations.add(access.user);
      if (access.kind == VariableAccess::Write) writes.push_back(access.user);
    });
  }
  declarations.describe_writes(writes);
  for (const Value debug : declarations.made()) {
    const Value value = module_.operand(debug, debug_operand::described);
    // It may come from a variable that is about to lose parts.
    const bool is_loaded = module_.op(value) == Op::Load || module_.op(value) == Op::CompositeExtract;
    const bool is_from_own_memory = module_.op(value) != Op::Load || variables_.variable_of(module_.operand(value, 0));
    const Type type = module_.type(value);
    if (is_loaded && (is_aggregate(module_, type) || (is_vector(module_, type) && is_from_own_memory)))
      lose_value(function_of(debug), debug);
  }
}

void VariableEditor::describe_constant(const SurveyedVariable& variable, Value contents) {
  if (!can_describe_values(module_)) return;
  uint32_t sources = variable.initializer ? 1 : 0;
  variables_.for_each_access(
      variable, [&](const VariableAccess& access) { sources += access.kind == VariableAccess::Write ? 1 : 0; });
  // Until the last write it may hold something else.
  if (sources > 1) return describe_writes(std::array{&variable});
  Declarations declarations(module_);
  variables_.for_each_access(variable, [&](const VariableAccess& access) {
    if (access.kind == VariableAccess::Debug && !module_[access.user].has(Flag::Erased) &&
        declarations.add(access.user))
      declarations.describe(access.user, access.user, contents);
  });
}

void VariableEditor::retire(const SurveyedVariable& variable) {
  variables_.for_each_access(variable, [&](const VariableAccess& access) {
    if (module_[access.user].has(Flag::Erased)) return;
    if (access.kind == VariableAccess::Chain) function_of(access.user).erase(access.user);
    if (access.kind == VariableAccess::Debug) lose_value(function_of(access.user), access.user);
  });
  if (module_.block(variable.value)) return function_of(variable.value).erase(variable.value);
  if (module_[variable.value].has(Flag::Localized)) return;
  module_.add_flags(variable.value, {Flag::Localized});
  module_.note_change();
}

void VariableEditor::finish() {
  if (uses_.empty()) return;
  std::ranges::sort(uses_, {}, [](GlobalUse use) { return std::pair(use.function, use.order); });
  Vector<const Function*> behind_pointers(module_.arena());
  for (const Function* function : module_.functions()) {
    if (module_[function->declaration()].has(Flag::Referenced)) behind_pointers.push_back(function);
  }
  for (const Value value : module_.preamble) {
    if (module_.op(value) != Op::EntryPoint) continue;
    Vector<const Function*> roots(module_.arena(), 1, module_.function(module_[value].id(0)));
    roots.append(behind_pointers);
    extend_interface(value, std::move(roots));
  }
  uses_.clear();
}

void VariableEditor::extend_interface(Value entry_point, Vector<const Function*> pending) {
  const Inst& inst = module_[entry_point];
  Vector<Value> listed(module_.arena());
  listed.assign(inst.ids());
  ValueSet seen(module_);
  for (const Value variable : inst.ids().subspan(1)) seen.insert(variable);
  while (!pending.empty()) {
    const Function& function = *pending.pop_back();
    if (!seen.insert(function.declaration())) continue;
    const auto first = std::ranges::lower_bound(uses_, function.number(), {}, &GlobalUse::function);
    const auto last = std::ranges::upper_bound(uses_, function.number(), {}, &GlobalUse::function);
    for (const GlobalUse use : std::span(first, last)) {
      if (seen.insert(use.global)) listed.push_back(use.global);
    }
    for_each_call(function, [&](Value call) { pending.push_back(&callee(module_, call)); });
  }
  if (listed.size() == inst.ids().size()) return;
  if (listed.size() + inst.literals().size() >= max_instruction_words) {
    throw Unsupported("an entry point would list too many variables");
  }
  module_.rewrite(entry_point, Op::EntryPoint, listed, inst.literals());
  module_.note_change();
}

void copy_names(Module& module, Value from, Value to) {
  module.for_each_annotation(from, [&](Value annotation) {
    if (module.op(annotation) == Op::Name) module.annotate(to, module.clone(annotation));
  });
}

}  // namespace hone
