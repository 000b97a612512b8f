// Builds one function's blocks, and tracks which definitions dominate the block being written.
#pragma once

#include <vector>

#include "generator/scope.h"

namespace hone::generator {

/// The end of a block, before its terminator.
struct Cursor {
  size_t block = 0;
  Scope scope;
  bool reachable = true;
};

/// A block that is yet to be written, and the blocks that branch to it so far.
struct Target {
  Id label = 0;
  std::vector<Cursor> predecessors{};
};

class FunctionBuilder {
 public:
  FunctionBuilder(ModuleBuilder& module, Scope globals);

  /// Whether there is a current block. There is none between a terminator and the next `begin`.
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] const Cursor& cursor() const { return cursor_; }
  Scope& scope() { return cursor_.scope; }
  [[nodiscard]] Id label(const Cursor& cursor) const { return blocks_[cursor.block].label; }

  Target new_target() { return {module_.new_id()}; }
  void begin(Id label, Scope scope, bool reachable);
  /// Makes a block current again, to add code before its terminator.
  void resume(Cursor cursor);

  /// Takes GLSL.std.450's opcodes too.
  Id emit(Op op, Id type, const Words& operands);
  void emit_effect(Op op, const Words& operands);
  /// An initializer of 0 means none.
  Id variable(TypeRef type, Id initializer = 0);
  void add_phi(size_t block, const Value& result, const Words& values_and_labels);

  void declare_merge(Op op, const Words& operands);
  /// Ends the current block, and makes it a predecessor of the targets.
  void terminate(Op op, const Words& operands, const std::vector<Target*>& targets = {});

  /// The words from the first label to the last terminator.
  [[nodiscard]] Words finish() const;

 private:
  struct Block {
    Id label = 0;
    Words head{};  // variables or phis
    Words code{};
    Words tail{};  // merge and terminator
  };

  ModuleBuilder& module_;
  std::vector<Block> blocks_;
  Cursor cursor_;
  bool open_ = false;
};

/// What dominates all of the cursors, of which there is at least one.
Scope common_scope(const std::vector<Cursor>& cursors);

}  // namespace hone::generator
