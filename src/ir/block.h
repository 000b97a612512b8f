// A basic block, and its place in the graph and in the structure. Only `FlowEditor` changes these fields.
#pragma once

#include "ir/instruction.h"
#include "support/vector.h"

namespace hone {

class Function;
struct Block;

/// One end of an edge: the block at the other end, and the edge's position in that block's opposite list.
struct Edge {
  Block* block;
  uint32_t position;
};

enum class Header : uint8_t { None, Selection, Loop };

/// Every block is reachable, and no two edges join the same pair.
///
/// A phi has one operand for each predecessor, in the same order. A terminator names no block:
///   Branch             goes to the one successor;
///   BranchConditional  goes to the first successor if true and to the last if false;
///   Switch             goes to the first successor by default; each case is a value and a successor's position.
struct Block {
  Block(Function& owner, Arena& arena) : function(&owner), predecessors(arena), successors(arena) {}

  Function* function;
  Value label{};
  uint32_t index = 0;  // position in `Function::blocks`
  Vector<Edge> predecessors;
  Vector<Edge> successors;

  Header header = Header::None;
  Value hints{};  // the control operands of the merge instruction, as a record of literals, unless they are all zero
  // Null where SPIR-V would name an unreachable block. The writer makes those up.
  Block* merge = nullptr;
  Block* continue_target = nullptr;
  // The headers that name this block.
  Block* merge_of = nullptr;
  Block* continue_of = nullptr;

  bool is_header() const { return header != Header::None; }
  bool is_loop() const { return header == Header::Loop; }
  /// Whether a forward branch to this block leaves a construct. One to a loop that is its own continue target enters.
  bool is_exit() const { return merge_of || (continue_of && continue_of != this); }

  Block* successor(size_t position) const { return successors[position].block; }
  Block* predecessor(size_t position) const { return predecessors[position].block; }
  Block* if_true() const { return successors.front().block; }
  Block* if_false() const { return successors.back().block; }
};

/// In block order, only the edge that closes a loop points backward.
inline bool is_back_edge(const Block* from, const Block* to) { return to->index <= from->index; }

}  // namespace hone
