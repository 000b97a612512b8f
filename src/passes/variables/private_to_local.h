// Makes a Private variable a local of an entry point, where promotion can reach it.
//
// An entry point runs once for each invocation, so its locals last as long as a Private variable does. The variable
// must be only loaded and stored there, and no function that the entry point still calls may name it. Each entry
// point gets a copy of its own, and the global goes when nothing uses it.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"
#include "passes/debug/localized_declarations.h"

namespace hone {

/// Looks at the module once, so that each entry point costs only its own size.
class PrivateLocalizer {
 public:
  explicit PrivateLocalizer(Module& module);

  bool has_candidates() const { return !candidates_.empty(); }
  /// Nothing in the module may call `entry_point`.
  void localize(Function& entry_point);

 private:
  struct Candidate {
    Value global;
    Value local;  // in the entry point at hand
    uint32_t excluded_in;
  };

  struct Use {
    Value user;
    uint32_t operand;
    uint32_t candidate;
  };

  static constexpr uint32_t everywhere = UINT32_MAX;

  void find_candidates();
  void exclude(Value value);
  void exclude_what_is_named_from(Vector<const Function*> pending);
  void find_uses(Function& function, Vector<const Function*>& callees);
  void note_use(Value user, const Inst& inst, uint32_t position, uint32_t number);
  /// `local_types` remembers what each type of Private pointer becomes.
  void rewrite(Function& function, Use use, ValueMap<Type>& local_types);
  Value make_local(Function& function, Value global);

  Module& module_;
  ValueMap<uint32_t> candidate_of_;  // one more than the index, for variables and the chains into them
  Vector<Candidate> candidates_;
  Vector<const Function*> exports_;
  uint32_t run_ = everywhere;  // numbers the entry points
  Vector<Use> uses_;           // those that have to change: of the variable itself, and by chains
  std::optional<LocalizedDeclarations> declarations_;
};

}  // namespace hone
