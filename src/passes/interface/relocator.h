// Moves the accesses of an input or output to wherever a lowering has put its parts.
#pragma once

#include "ir/builder.h"
#include "passes/interface/stage_interface.h"

namespace hone {

/// The answer to "where is this part now?". With neither field set, its members have gone separate ways.
struct NewPlace {
  Value pointer{};
  /// The position in the path of an index that chooses among variables, and so has to be a constant in range.
  std::optional<size_t> choosing_index{};
};

class Relocation {
 public:
  /// `path` leads from the old variable to a `type`. Makes instructions only if it gives a pointer.
  virtual NewPlace find(Builder& builder, Ids path, Type type) = 0;

 protected:
  ~Relocation() = default;
};

class Relocator {
 public:
  /// `verb` says in an error what could not be done.
  Relocator(Module& module, const StageInterface& surveyed, const char* verb);

  /// Afterwards no instruction names the variable, unless `relocation` has made it.
  void relocate(const StageVariable& variable, Relocation& relocation);
  /// Has the entry points list `successors` in place of a relocated variable, which is removed later.
  void retire(const StageVariable& variable, std::span<const Value> successors);

  [[noreturn]] void refuse(const StageVariable& variable, const std::string& reason) const {
    refuse_stage_variable(module_, verb_, variable, reason);
  }

 private:
  /// An access whose pointer is still to be set.
  struct Task {
    Value user;
    uint32_t operand;
    Type type;
    uint32_t path_start;
    uint32_t path_size;
  };

  Function& function_of(Value instruction) const { return *module_.block(instruction)->function; }

  void queue(Value user, uint32_t operand, Type type);
  void settle(const StageVariable& variable, Task task, Relocation& relocation);
  Value lower_copy(Value copy);
  void access_members(const StageVariable& variable, const Task& task);
  void access_each_choice(const StageVariable& variable, const Task& task, size_t position);

  Module& module_;
  const StageInterface& surveyed_;
  const char* verb_;
  Vector<Task> tasks_;
  Vector<Value> task_paths_;
  Vector<Value> path_;          // of the task at hand
  ValueMap<Value> copy_loads_;  // for a copy that has become a store, the load before it
  uint64_t budget_;             // of further tasks
};

Value add_stage_variable(Module& module, Type type, spv::StorageClass storage, Value initializer = {});
Type array_of(Module& module, Type element, Value length);
Value index_constant(Module& module, uint64_t position);
/// The pointer itself, or a chain that leads from it to a `type`.
Value chain_into(Module& module, Builder& builder, Value base, Ids indices, Type type);

}  // namespace hone
