// Makes a Private variable a local of an entry point, where promotion can reach it.
//
// An entry point runs once for each invocation, so its locals last as long as a Private variable does. The variable
// must be only loaded and stored there, and no function that the entry point still calls may name it. Each entry
// point gets a copy of its own, and the global goes when nothing uses it.
#include "analysis/call_graph.h"
#include "ir/builder.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/passes.h"

namespace hone {
namespace {

class Localizer {
 public:
  explicit Localizer(Function& function)
      : function_(function),
        module_(function.module()),
        candidate_of_(module_),
        candidates_(module_.arena()),
        uses_(module_.arena()) {}

  void run() {
    find_candidates();
    if (candidates_.empty()) return;
    find_uses();
    exclude_what_callees_name();
    for (const Use use : uses_) rewrite(use);
  }

 private:
  struct Candidate {
    Value global;
    Value local;
    bool must_stay;
  };

  struct Use {
    Value user;
    uint32_t operand;
    uint32_t candidate;
  };

  void exclude(Value value) {
    if (const uint32_t number = candidate_of_[value]) candidates_[number - 1].must_stay = true;
  }

  void find_candidates() {
    for (const Value global : module_.globals) {
      const Inst& inst = module_[global];
      if (inst.op == Op::Variable && is_pointer_to(module_, inst.type, spv::StorageClass::Private) &&
          pointee(module_, inst.type)) {
        const bool is_linked = has_decoration(module_, global, spv::Decoration::LinkageAttributes);
        const bool is_plain = !inst.has(Flag::Volatile) && !module_[pointee(module_, inst.type)].has(Flag::StorageOnly);
        candidates_.push_back({global, {}, is_linked || !is_plain});
        candidate_of_.set(global, candidates_.size());
      }
      // Another global may hold its address.
      if (inst.op == Op::DebugInfo || candidates_.empty()) continue;
      for (const Value operand : inst.ids()) exclude(operand);
    }
  }

  static bool keeps_address_to_itself(const Inst& user, size_t operand) {
    if (user.op == Op::CopyMemory || is_debug(user.op)) return true;
    return operand == 0 && (user.op == Op::Load || user.op == Op::Store || is_access_chain(user.op));
  }

  void note_use(Value user, const Inst& inst, uint32_t position, uint32_t number) {
    const Value pointer = inst.id(position);
    const bool is_chain = position == 0 && is_access_chain(inst.op);
    if (!keeps_address_to_itself(inst, position) || (is_chain && !pointee(module_, inst.type))) exclude(pointer);
    if (is_chain) candidate_of_.set(user, number);
    if (is_chain || !module_.block(pointer)) uses_.push_back({user, position, number - 1});
  }

  void find_uses() {
    Vector<Value> phis(module_.arena());
    for (const Block* block : function_.blocks()) {
      for (const Value user : function_.instructions(block)) {
        const Inst& inst = module_[user];
        if (inst.op == Op::Phi) phis.push_back(user);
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

  void exclude_what_callees_name() {
    ValueSet seen(module_);
    Vector<const Function*> pending(module_.arena());
    const auto reach = [&](const Function& function) {
      if (seen.insert(function.declaration())) pending.push_back(&function);
    };
    for_each_call(function_, [&](Value call) { reach(callee(module_, call)); });
    for (const Function* function : module_.functions()) {
      const Value declaration = function->declaration();
      // A pointer can lead to these, and an import can call back into an export.
      if (module_[declaration].has(Flag::Referenced) || (function_.may_call() && is_exported(module_, declaration)))
        reach(*function);
    }
    while (!pending.empty()) {
      const Function& function = *pending.pop_back();
      for (const Block* block : function.blocks()) {
        for (const Value value : function.instructions(block)) {
          if (module_.op(value) == Op::FunctionCall) reach(callee(module_, value));
          if (is_debug(module_.op(value))) continue;
          for (const Value operand : module_.operands(value)) exclude(operand);
        }
      }
    }
  }

  void rewrite(Use use) {
    Candidate& candidate = candidates_[use.candidate];
    if (candidate.must_stay) return;
    const Inst& user = module_[use.user];
    if (user.id(use.operand) == candidate.global) {
      if (!candidate.local) candidate.local = make_local(candidate.global);
      function_.set_operand(use.user, use.operand, candidate.local);
    }
    if (is_access_chain(user.op)) function_.set_type(use.user, local_type(user.type));
  }

  Type local_type(Type pointer) {
    if (!local_types_[pointer]) local_types_.set(pointer, local_pointer_to(module_, pointee(module_, pointer)));
    return local_types_[pointer];
  }

  Value make_local(Value global) {
    const Inst& inst = module_[global];
    const Value local = add_variable(function_, pointee(module_, inst.type), inst.ids().empty() ? Value{} : inst.id(0));
    function_.set_flags(local, inst.flags & Flags{Flag::RelaxedPrecision});
    module_.copy_annotations(global, local);
    module_.add_flags(global, {Flag::Localized});
    module_.note_change();
    return local;
  }

  Function& function_;
  Module& module_;
  ValueMap<uint32_t> candidate_of_;  // one more than the index, for variables and the chains into them
  ValueMap<Type> local_types_{module_};
  Vector<Candidate> candidates_;
  Vector<Use> uses_;  // those that have to change: of the variable itself, and by chains
};

}  // namespace

void localize_private_variables(Function& entry_point) { Localizer(entry_point).run(); }

}  // namespace hone
