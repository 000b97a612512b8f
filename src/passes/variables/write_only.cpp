// Removes the variables and struct members that nothing reads, with their stores and the work that only fed those.
//
//   shared float sum;  ...  sum += sin(x);      =>      (nothing)
//
// Only this module's code can see such a variable. A load counts as a read only if some effect depends on it, so a
// variable that feeds nothing but itself, or others that are never read, goes too.
#include "analysis/call_graph.h"
#include "ir/effects.h"
#include "ir/users.h"
#include "ir/walks.h"
#include "passes/debug/declarations.h"
#include "passes/debug/salvage.h"
#include "passes/passes.h"
#include "passes/variables/narrowing.h"
#include "passes/variables/variable_editor.h"

namespace hone {
namespace {

class UnreadVariableRemover {
 public:
  UnreadVariableRemover(Module& module, const ModuleVariables& variables, Transformation credited)
      : module_(module),
        variables_(variables),
        credited_(credited),
        editor_(module, variables),
        live_(module),
        pending_(module.arena()),
        functions_(module.arena()) {}

  void run() {
    find_functions();
    find_live();
    Vector<Value> doomed(module_.arena());
    for (const VariableAccess& access : variables_.accesses()) {
      const bool moves_data = access.kind == VariableAccess::Read || access.kind == VariableAccess::Write;
      if (moves_data && is_dead(variables_.all()[access.variable]) && doomed_.insert(access.user))
        doomed.push_back(access.user);
    }
    if (in_doubt_ != 0) add_users(doomed);
    if (!doomed.empty()) erase_with_feeders(doomed);
    for (const SurveyedVariable& variable : variables_.all()) {
      if (!is_dead(variable)) continue;
      if (variable.is_written) note_fired(module_, credited_);
      editor_.retire(variable);
    }
  }

 private:
  bool is_dead(const SurveyedVariable& variable) const { return !variable.escapes && !is_read_[number_of(variable)]; }
  size_t number_of(const SurveyedVariable& variable) const { return &variable - variables_.all().data(); }

  void find_functions() {
    ValueSet seen(module_);
    for (const VariableAccess& access : variables_.accesses()) {
      Function& function = editor_.function_of(access.user);
      if (seen.insert(function.declaration())) functions_.push_back(&function);
    }
  }

  template <class Visit>
  void for_each_instruction(Visit visit) const {
    for (const Function* function : functions_) hone::for_each_instruction(*function, visit);
  }

  bool has_effect(Value value) const {
    const Inst& inst = module_[value];
    if (inst.op != Op::Store && inst.op != Op::CopyMemory) return !is_removable_if_unused(inst) && !is_debug(inst.op);
    const SurveyedVariable* const target = variables_.variable_of(inst.id(0));
    return !target || target->escapes;
  }

  /// Stops as soon as every variable is known to be read, which is the usual outcome.
  void find_live() {
    for (const SurveyedVariable& variable : variables_.all()) in_doubt_ += !variable.escapes && variable.is_read;
    for (const Function* function : functions_) {
      for (const Block* block : reversed(function->blocks())) {
        for (const Value value : function->instructions_backward(block)) {
          if (in_doubt_ == 0) return;
          if (has_effect(value)) mark_needs(value, true);
        }
      }
    }
  }

  /// Marks `root` and what it needs.
  void mark_needs(Value root, bool through_memory) {
    pending_.push_back(root);
    while (!pending_.empty() && (in_doubt_ != 0 || !through_memory)) {
      const Value value = pending_.pop_back();
      if (!live_.insert(value)) continue;
      const Inst& inst = module_[value];
      for (const Value operand : inst.ids()) {
        if (module_.block(operand) && !live_.contains(operand)) pending_.push_back(operand);
      }
      if (!through_memory || (inst.op != Op::Load && inst.op != Op::CopyMemory)) continue;
      if (const SurveyedVariable* const source = variables_.variable_of(inst.id(inst.op == Op::Load ? 0 : 1)))
        note_read(*source);
    }
  }

  void note_read(const SurveyedVariable& variable) {
    if (!is_dead(variable)) return;
    const auto revive = [&](const SurveyedVariable& revived) {
      is_read_[number_of(revived)] = true;
      in_doubt_ -= revived.is_read;
      variables_.for_each_access(revived, [&](const VariableAccess& access) {
        if (access.kind == VariableAccess::Write) pending_.push_back(access.user);
      });
    };
    if (!variable.is_overlaid) return revive(variable);
    for (const SurveyedVariable& other : variables_.all()) {
      if (other.is_overlaid) revive(other);
    }
  }

  /// What uses a dead load is dead too. It cannot stay with an undefined operand, which it may divide by.
  void add_users(Vector<Value>& doomed) {
    Users users(module_);
    for_each_instruction([&](Value user) {
      if (live_.contains(user) || is_debug(module_.op(user))) return;
      for (const Value operand : module_[user].ids()) users.add(operand, user);
    });
    for (uint32_t i = 0; i < doomed.size(); ++i) {
      for (const Value user : users[doomed[i]]) {
        if (doomed_.insert(user)) doomed.push_back(user);
      }
    }
  }

  void erase_with_feeders(Vector<Value>& doomed) {
    for (uint32_t i = 0; i < doomed.size(); ++i) {
      for (const Value operand : module_[doomed[i]].ids()) {
        const Inst& inst = module_[operand];
        const bool is_computed = module_.block(operand) && inst.op != Op::Variable && is_removable_if_unused(inst);
        if (is_computed && doomed_.insert(operand)) doomed.push_back(operand);
      }
    }

    // What any other instruction uses stays, even if that one is dead code itself.
    Vector<Value> debug(module_.arena());
    for_each_instruction([&](Value value) {
      if (is_debug(module_.op(value))) return debug.push_back(value);
      if (!doomed_.contains(value)) mark_needs(value, false);
    });
    doomed.erase_if([&](Value value) { return live_.contains(value); });
    if (!debug.empty()) describe_writes(doomed, debug);
    for (const Value value : doomed) editor_.function_of(value).erase(value);
    for (const Value value : debug) salvager_of_erased(editor_.function_of(value)).repair(value);
  }

  void describe_writes(std::span<const Value> doomed, Vector<Value>& debug) {
    if (!can_describe_values(module_)) return;
    Declarations declarations(module_);
    for (const Value value : debug) declarations.add(value);
    Vector<Value> writes(module_.arena());
    for (const Value value : doomed) {
      if (module_.op(value) == Op::Store || module_.op(value) == Op::CopyMemory) writes.push_back(value);
    }
    declarations.describe_writes(writes);
    debug.append(declarations.made());
  }

  Module& module_;
  const ModuleVariables& variables_;
  Transformation credited_;
  VariableEditor editor_;
  ValueSet live_;
  ValueSet doomed_{module_};  // unless it turns out to be live
  Vector<Value> pending_;
  Vector<Function*> functions_;  // those with accesses
  Vector<bool> is_read_{module_.arena(), variables_.all().size()};
  uint32_t in_doubt_ = 0;  // variables that are loaded, and not yet known to be read
};

bool holds_structs(const Module& module, const SurveyedVariable& variable) {
  return module.op(without_arrays(module, variable.type)) == Op::TypeStruct;
}

void remove_unread_members(Module& module, const ModuleVariables& variables) {
  Shapes shapes(module, variables, Shapes::Extracts::Followed, holds_structs);
  if (shapes.empty()) return;
  const Vector<bool> is_narrowable = find_narrowable(shapes, module.arena());
  Vector<Narrowing> plan(module.arena(), shapes.end());
  for (uint32_t node = 1; node < shapes.end(); ++node) {
    if (shapes[node].kind != ShapeNode::Struct || shapes.leader(node) != node || !is_narrowable[node]) continue;
    uint32_t read = 0;
    for (uint32_t member = node + 1; member < node + shapes[node].size; member += shapes[member].size) {
      read += shapes.use(member).read != 0;
    }
    plan[node].drops_unread_members = read != 0 && read != member_count(module, shapes[node].type);
  }
  narrow_variables(module, variables, shapes, plan, Transformation::WriteOnlyVariables);
}

bool has_own_global_memory(Module& module) {
  return std::ranges::any_of(module.globals, [&](Value global) {
    const Inst& inst = module[global];
    if (inst.op != Op::Variable || inst.has(Flag::Erased)) return false;
    const auto storage = inst.literal_as<spv::StorageClass>(0);
    // What was localized in the only function has no use left.
    return storage == spv::StorageClass::Workgroup ||
           (storage == spv::StorageClass::Private && !(inst.has(Flag::Localized) && module.functions().size() == 1));
  });
}

bool has_calls(Module& module) {
  bool is_found = false;
  for (const Function* function : module.functions()) {
    if (!is_found) for_each_call(*function, [&](Value /*call*/) { is_found = true; });
  }
  return is_found;
}

}  // namespace

void remove_write_only_variables(Module& module, ModuleVariables& variables, Transformations permitted) {
  using enum Transformation;
  if (!permitted.has(WriteOnlyVariables)) {
    // As in spirv-opt, whole variables count as dead code once all is inlined. Each function drops its own locals.
    if (has_own_global_memory(module) && !has_calls(module) && variables.refresh())
      UnreadVariableRemover(module, variables, DeadCode).run();
    return;
  }
  if (variables.refresh()) UnreadVariableRemover(module, variables, WriteOnlyVariables).run();
  if (variables.refresh()) remove_unread_members(module, variables);
}

}  // namespace hone
