// The inputs and outputs that entry points list, and how the code gets at them. A snapshot: edits outdate it.
#pragma once

#include <string>

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

struct StageAccess {
  enum Kind : uint8_t {
    Read,   // a load, an interpolation or the source of a copy
    Write,  // a store or the target of a copy
    Other,  // may do both
    Chain,
    Debug,
  };

  Value user;
  uint32_t operand;  // which of the user's operands the pointer is
  Type type;         // of what it points to; for a chain, of what that points to
  Kind kind;
  uint32_t path_start;
  uint32_t path_size;

  bool touches_memory() const { return kind <= Other; }
};

struct StageVariable {
  Value value{};
  Type type{};        // of what it holds
  Type per_vertex{};  // the same without the outer array, if it `is_arrayed`
  Value initializer{};
  spv::ExecutionModel model{};  // of the first entry point that lists it
  bool is_output = false;
  bool is_arrayed = false;  // it has an element for each vertex or primitive, and all share their locations
  bool is_shared = false;   // an output that other invocations write too
  /// Its accesses do not tell all: it is untyped, ill-typed, named by a global, or arrayed for some entry points only.
  bool is_opaque = false;
  uint32_t first_access = 0;
  uint32_t access_count = 0;

  spv::StorageClass storage() const { return is_output ? spv::StorageClass::Output : spv::StorageClass::Input; }
  /// How many indices lead to `per_vertex`.
  size_t vertex_depth() const { return is_arrayed ? 1 : 0; }
};

class StageInterface {
 public:
  explicit StageInterface(Module& module);

  std::span<const StageVariable> variables() const { return variables_; }

  /// Unless the variable is opaque, each of them fits its type.
  std::span<const StageAccess> accesses(const StageVariable& variable) const {
    return std::span(accesses_).subspan(variable.first_access, variable.access_count);
  }
  /// The indices of all the chains that lead from the variable to the access.
  std::span<const Value> path(const StageAccess& access) const {
    return std::span(indices_).subspan(access.path_start, access.path_size);
  }
  /// The same without the number of the vertex.
  std::span<const Value> inner_path(const StageVariable& variable, const StageAccess& access) const {
    return path(access).subspan(std::min<size_t>(variable.vertex_depth(), access.path_size));
  }

 private:
  struct Pointer {
    uint32_t variable;
    Type type;
    uint32_t path_start;
    uint32_t path_size;
  };

  void note_listing(Value variable, spv::ExecutionModel model);
  void note_global_users();
  void note_chain(Value chain);
  StageAccess::Kind classify_use(Value user, uint32_t operand, const Pointer& pointer);
  void collect_accesses();

  Module& module_;
  Vector<StageVariable> variables_;
  Vector<StageAccess> accesses_;  // variable by variable
  Vector<Value> indices_;
  Vector<Pointer> pointers_;  // the first is not used
  ValueMap<uint32_t> pointer_numbers_;
};

bool is_interpolation(Op op);

/// Whether the variable has the decoration, or a member of its block has.
bool has_anywhere(const Module& module, Value variable, spv::Decoration decoration);

/// Throws an `InputError` such as "cannot split the output 'color': " and `reason`.
[[noreturn]] void refuse_stage_variable(const Module& module, const char* verb, const StageVariable& variable,
                                        const std::string& reason);

}  // namespace hone
