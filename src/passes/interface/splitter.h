// Replaces an input or output by a variable for each of its parts, each in the place where that part lay.
#pragma once

#include "passes/conversion.h"
#include "passes/interface/locations.h"
#include "passes/interface/relocator.h"

namespace hone {

enum class SplitInto : uint8_t {
  Members,   // of a block, and of each block in an array
  Elements,  // of arrays and matrices, down to what is neither
};

/// Whether the variable is a block, or an array of them.
bool holds_blocks(const Module& module, const StageVariable& variable);

class StageSplitter final : Relocation {
 public:
  /// The interface map credits the moves to `conversion`.
  StageSplitter(Module& module, const StageInterface& surveyed, const Request& request, SplitInto depth,
                const char* conversion);

  void split(const StageVariable& variable);

 private:
  /// A node in the tree of a variable's parts. The leaves become variables.
  struct Part {
    Type type{};
    Placement place{};
    uint32_t parent = 0;
    uint32_t position = 0;      // in the parent
    uint32_t first_child = 0;   // zero for a leaf
    uint32_t block_number = 0;  // within an array of blocks
    uint32_t captured_at = 0;   // bytes from the start of the variable, or of its block
    bool is_accessed = false;
    Value variable{};
  };

  NewPlace find(Builder& builder, Ids path, Type type) override;

  bool is_divided(uint32_t part) const;
  void add_children(uint32_t part);
  void mark_accessed_parts();
  bool needs_variable(uint32_t leaf) const;
  Vector<Word> positions_of(uint32_t part) const;
  std::string name_of_part(uint32_t part, bool shows_vertices) const;
  Value initializer_of(uint32_t leaf, Type type) const;
  void decorate_piece(uint32_t leaf);
  void add_piece(uint32_t leaf);
  void report(uint32_t leaf) const;

  Module& module_;
  const StageInterface& surveyed_;
  const Request& request_;
  SplitInto depth_;
  const char* conversion_;
  LocationLayout layout_;
  Relocator relocator_;
  const StageVariable* whole_ = nullptr;
  Vector<Part> parts_;  // the first is `whole_`, without its array of vertices
};

}  // namespace hone
