//
//   private float g = 1;  void main() { g += x; }      =>      void main() { float g = 1;  g += x; }
#include "passes/variables/private_to_local.h"

#include "analysis/call_graph.h"
#include "ir/builder.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "passes/debug/debug_values.h"
#include "passes/transformation.h"

namespace hone {
namespace {

bool keeps_address_to_itself(const Inst& user, size_t operand) {
  if (user.op == Op::CopyMemory || is_debug(user.op)) return true;
  return operand == 0 && (user.op == Op::Load || user.op == Op::Store || is_access_chain(user.op));
}

}  // namespace

PrivateLocalizer::PrivateLocalizer(Module& module)
    : module_(module),
      candidate_of_(module),
      candidates_(module.arena()),
      exports_(module.arena()),
      uses_(module.arena()) {
  find_candidates();
  if (candidates_.empty()) return;
  Vector<const Function*> behind_pointers(module.arena());
  for (const Function* function : module.functions()) {
    if (module[function->declaration()].has(Flag::Referenced)) behind_pointers.push_back(function);
    if (is_exported(module, function->declaration())) exports_.push_back(function);
  }
  exclude_what_is_named_from(std::move(behind_pointers));
  run_ = 0;
  if (can_describe_values(module)) declarations_.emplace(module);
}

void PrivateLocalizer::find_candidates() {
  for (const Value global : module_.globals) {
    const Inst& inst = module_[global];
    if (inst.op == Op::Variable && is_pointer_to(module_, inst.type, spv::StorageClass::Private)) {
      const Type type = pointee(module_, inst.type);
      const bool is_plain = type && !inst.has(Flag::Volatile) && !module_[type].has(Flag::StorageOnly);
      if (is_plain && !has_decoration(module_, global, spv::Decoration::LinkageAttributes)) {
        candidates_.push_back({global, {}, 0});
        candidate_of_.set(global, candidates_.size());
      }
    }
    // Another global may hold its address.
    if (inst.op == Op::DebugInfo || candidates_.empty()) continue;
    for (const Value operand : inst.ids()) exclude(operand);
  }
}

void PrivateLocalizer::exclude(Value value) {
  const uint32_t number = candidate_of_[value];
  if (number != 0 && candidates_[number - 1].excluded_in != everywhere) candidates_[number - 1].excluded_in = run_;
}

void PrivateLocalizer::exclude_what_is_named_from(Vector<const Function*> pending) {
  if (pending.empty()) return;
  ValueSet seen(module_);
  bool has_called_import = false;
  while (!pending.empty()) {
    const Function& function = *pending.pop_back();
    if (!seen.insert(function.declaration())) continue;
    // An import can call back into any export.
    if (!function.has_body() && !std::exchange(has_called_import, true)) pending.append(exports_);
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        if (module_.op(value) == Op::FunctionCall) pending.push_back(&callee(module_, value));
        if (is_debug(module_.op(value))) continue;
        for (const Value operand : module_.operands(value)) exclude(operand);
      }
    }
  }
}

void PrivateLocalizer::localize(Function& entry_point) {
  ++run_;
  uses_.clear();
  Vector<const Function*> callees(module_.arena());
  find_uses(entry_point, callees);
  exclude_what_is_named_from(std::move(callees));
  ValueMap<Type> local_types(module_);
  for (const Use use : uses_) rewrite(entry_point, use, local_types);
  for (const Use use : uses_) {
    const Value local = candidates_[use.candidate].local;
    if (local && is_debug(module_.op(use.user))) entry_point.set_operand(use.user, use.operand, local);
  }
  for (const Use use : uses_) {
    candidates_[use.candidate].local = {};
    candidate_of_.set(use.user, 0);
  }
}

void PrivateLocalizer::find_uses(Function& function, Vector<const Function*>& callees) {
  Vector<Value> phis(module_.arena());
  for (const Block* block : function.blocks()) {
    for (const Value user : function.instructions(block)) {
      const Inst& inst = module_[user];
      if (inst.op == Op::Phi) phis.push_back(user);
      if (inst.op == Op::FunctionCall) callees.push_back(&callee(module_, user));
      if (!candidate_of_.has_operand_of(module_, inst)) continue;
      module_.for_each_operand(inst, [&](Value operand, uint32_t position) {
        if (const uint32_t number = candidate_of_[operand]) note_use(user, inst, position, number);
      });
    }
  }
  // A phi can name a chain that comes after it.
  for (const Value phi : phis) {
    for (const Value operand : module_.operands(phi)) exclude(operand);
  }
}

void PrivateLocalizer::note_use(Value user, const Inst& inst, uint32_t position, uint32_t number) {
  const Value pointer = inst.id(position);
  const bool is_chain = position == 0 && is_access_chain(inst.op);
  if (!keeps_address_to_itself(inst, position) || (is_chain && !pointee(module_, inst.type))) exclude(pointer);
  if (is_chain) candidate_of_.set(user, number);
  if (is_chain || !module_.block(pointer)) uses_.push_back({user, position, number - 1});
}

void PrivateLocalizer::rewrite(Function& function, Use use, ValueMap<Type>& local_types) {
  Candidate& candidate = candidates_[use.candidate];
  if (candidate.excluded_in == run_ || candidate.excluded_in == everywhere) return;
  const Inst& user = module_[use.user];
  // Debug information must not decide where or whether a local is made.
  if (is_debug(user.op)) return;
  if (user.id(use.operand) == candidate.global) {
    if (!candidate.local) candidate.local = make_local(function, candidate.global);
    function.set_operand(use.user, use.operand, candidate.local);
  }
  if (!is_access_chain(user.op)) return;
  if (!local_types[user.type]) local_types.set(user.type, local_pointer_to(module_, pointee(module_, user.type)));
  function.set_type(use.user, local_types[user.type]);
}

Value PrivateLocalizer::make_local(Function& function, Value global) {
  const Inst& inst = module_[global];
  const Value local = add_variable(function, pointee(module_, inst.type), inst.ids().empty() ? Value{} : inst.id(0));
  function.set_flags(local, inst.flags & Flags{Flag::RelaxedPrecision});
  module_.copy_annotations(global, local);
  if (declarations_) declarations_->declare(function, global, local);
  module_.add_flags(global, {Flag::Localized});
  module_.note_change();
  note_fired(module_, Transformation::PrivateToLocal);
  return local;
}

}  // namespace hone
