// How the Function, Private and Workgroup variables of a module are used: the memory that only its own code can see.
#pragma once

#include <optional>

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

struct VariableAccess {
  enum Kind : uint8_t { Read, Write, Chain, Debug };

  Value user;         // an OpCopyMemory can be both a read and a write
  uint32_t variable;  // an index into `ModuleVariables::all`
  uint32_t next;      // the variable's next access, or zero
  uint32_t path_start;
  uint8_t path_size;
  uint8_t operand;  // which of the user's operands the pointer is, for a read or write
  Kind kind;
};

struct SurveyedVariable {
  Value value{};
  Type type{};  // of what it holds
  Value initializer{};
  spv::StorageClass storage{};
  uint32_t first_access = 0;
  uint32_t last_access = 0;
  bool escapes = false;      // it has uses that are not among its accesses, or accesses that must stay as written
  bool is_overlaid = false;  // it shares its memory with the others that say so
  bool is_read = false;
  bool is_written = false;  // the initializer aside
  bool is_dynamic = false;  // some index into it is not a constant in range
};

/// A use of a composite that was loaded from a variable, or extracted from such a one.
struct LoadedUse {
  Value user;
  Value value;
  uint32_t operand;
};

/// One walk that several passes share. It is made on demand, and not at all where there is no such variable.
///
/// Every access fits the variable's type: a variable with an ill-typed one escapes.
class ModuleVariables {
 public:
  explicit ModuleVariables(Module& module, bool preserves_interface = false);

  /// Surveys the module, unless nothing has changed since the last call. Until the next, all else here describes the
  /// module as it is now. Returns whether some variable that does not escape may have accesses.
  bool refresh();
  /// Differs after any edit of the module.
  uint64_t module_state() const;

  std::span<const SurveyedVariable> all() const { return variables_; }
  /// Function by function, and each after those that dominate it.
  std::span<const VariableAccess> accesses() const { return std::span(accesses_).subspan(1); }
  /// In the same order, but for the uses by phis.
  std::span<const LoadedUse> loaded_uses() const { return loaded_uses_; }

  /// The indices of all the chains that lead from the variable to the access.
  std::span<const Value> path(const VariableAccess& access) const {
    return std::span(indices_).subspan(access.path_start, access.path_size);
  }

  template <class Visit>
  void for_each_access(const SurveyedVariable& variable, Visit visit) const {
    for (uint32_t at = variable.first_access; at != 0; at = accesses_[at].next) visit(accesses_[at]);
  }

  /// The variable that `pointer` is or leads into, or null.
  const SurveyedVariable* variable_of(Value pointer) const;

  /// Whether others may take the variable's place. One that the caller wants kept would take up memory beside them.
  bool can_replace(const SurveyedVariable& variable) const;

  /// How many variables SPIR-V's limits leave room for, be they all global and all listed by one entry point.
  uint32_t room() const { return room_; }

  /// How often the code had to be walked.
  uint32_t walks() const { return walks_; }

 private:
  enum Role : uint8_t { None, Variable, Chain, Loaded };

  struct Tag {
    uint32_t role : 2;
    uint32_t index : 30;  // of the variable, or of the chain's access
  };

  void survey();
  bool find_globals();
  void add_variable(Value value);
  void walk(const Function& function);
  void visit(Value user);
  void note_loaded_use(Value user, uint32_t operand);
  void note_pointer_use(Value user, uint32_t operand, Tag pointer);
  bool classify(const Inst& user, uint32_t operand, VariableAccess& access);
  bool extend_path(const Inst& chain, VariableAccess& access);

  Module& module_;
  bool preserves_interface_;
  ValueMap<Tag> tags_;
  Vector<SurveyedVariable> variables_;
  Vector<VariableAccess> accesses_;  // the first is not used
  Vector<Value> indices_;
  Vector<LoadedUse> loaded_uses_;
  uint64_t surveyed_state_ = 0;
  uint32_t room_ = 0;
  uint32_t walks_ = 0;
  bool has_candidates_ = false;
  bool has_untyped_overlay_ = false;
};

/// The member of `type` that an index names, if it is a constant in range.
std::optional<uint32_t> constant_position(const Module& module, Type type, Value index);

}  // namespace hone
