// A stencil is an optimized module's words, with all that can be known about them before the constants have values.
//
// A variant is made from it in four walks, none of which builds IR or edits anything: values are set, `evaluate` goes
// forward through what depends on them, `mark_live` goes back from the effects, and `write_variant` copies the words
// that are left. Each variant keeps what it learns in tables of its own, so the stencil is only ever read.
#pragma once

#include <map>
#include <vector>

#include "hone/specialize.h"
#include "passes/passes.h"

namespace hone::stencil {

// Both count in the order of the words, and zero is none.
using NodeIndex = uint32_t;
using BlockIndex = uint32_t;

enum class Role : uint8_t {
  Global,      // names its operands themselves, since what stands in for one may be declared too late
  EntryPoint,  // lists only the variables that are live
  Attachment,  // a name or a forward pointer, which goes with its first operand
  Decoration,  // the same, and also goes when that is folded
  Function,
  Code,  // names what stands in for its operands
  Phi,
  Branch,  // a terminator with targets
  Debug,   // keeps no code alive, and goes with any of its operands
};

/// An instruction.
struct Node {
  uint32_t offset = 0;  // of its first word
  Word id = 0;
  NodeIndex type = 0;
  BlockIndex block = 0;
  uint32_t first_use = 0;
  uint16_t use_count = 0;
  Op op = Op::Nop;  // for an extended instruction or a SpecConstantOp, the one that it stands for
  Role role = Role::Global;
  uint8_t width = 0;        // of a scalar result that a constant can hold, with 1 for a boolean
  uint8_t first_index = 0;  // in a logical access chain, the use where the indices start
};

/// An id operand.
struct Use {
  NodeIndex node;
  uint32_t position;  // among the words of the instruction
};

/// What a branch turns into once its way is known.
enum class Folding : uint8_t {
  Never,
  ToJump,   // and a header stops being one. A loop's header folds only if the first trip leaves at once.
  ToScope,  // a switch without cases, which nested breaks still need
};

struct Block {
  NodeIndex label = 0;
  NodeIndex terminator = 0;
  Header header = Header::None;
  Folding folding = Folding::Never;
  /// In a function whose control flow is copied as it is. Such a block counts as no header, and lies in no construct.
  bool is_rigid = true;
  BlockIndex construct = 0;  // the innermost header around it
  BlockIndex merge = 0;
  BlockIndex continue_target = 0;
  std::vector<BlockIndex> predecessors{};
  std::vector<NodeIndex> steps{};  // what values can decide
  std::vector<NodeIndex> roots{};  // what is live wherever the block is reached
};

struct Routine {
  NodeIndex declaration = 0;
  NodeIndex body = 0;  // what follows the parameters
  NodeIndex end = 0;   // the OpFunctionEnd
  BlockIndex first_block = 0;
  BlockIndex end_block = 0;
};

enum class State : uint8_t {
  Constant,  // no longer specializable
  Known,     // a scalar constant, whose bits are at hand
  Folded,    // known, though its words do not say so
  Live,
};

/// What a variant knows about a node.
struct Fact {
  uint64_t bits = 0;       // zero-extended
  NodeIndex stand_in = 0;  // what code names in its place: mostly itself
  EnumSet<State, uint8_t> states{};

  bool is(State state) const { return states.has(state); }
};

/// A scalar constant: its type and its bits.
using Number = std::pair<NodeIndex, uint64_t>;

struct Stencil {
  std::vector<Word> words;
  Word max_id_bound = 0;
  std::vector<Node> nodes;
  std::vector<Use> all_uses;
  std::vector<Block> blocks;
  std::vector<Routine> routines;
  std::vector<Fact> facts;  // with which each variant starts

  std::vector<NodeIndex> global_steps;
  std::vector<NodeIndex> global_roots;
  std::map<Number, NodeIndex> numbers;  // those that the words declare

  std::vector<SpecializationConstant> constants;  // by rising id
  std::vector<NodeIndex> constant_nodes;          // in the same order
  std::vector<NodeIndex> defaults;                // every scalar that has one, with an id or without
  std::vector<Word> other_constant_ids;           // of what is no scalar, such as data

  std::span<const Word> words_of(const Node& node) const { return {&words[node.offset], words[node.offset] >> 16}; }
  std::span<const Use> uses(const Node& node) const { return {all_uses.data() + node.first_use, node.use_count}; }
  BlockIndex block_of(Use label) const { return nodes[label.node].block; }

  /// The labels that a terminator goes to.
  std::span<const Use> targets(const Node& terminator) const {
    if (terminator.role != Role::Branch) return {};
    return uses(terminator).subspan(terminator.op == Op::Branch ? 0 : 1);
  }

  bool is_signed(NodeIndex type) const { return nodes[type].op == Op::TypeInt && words_of(nodes[type])[3] != 0; }
};

/// `words` are as hone's writer leaves them. The stencil keeps nothing in `arena`.
/// Throws what `read_module` does.
Stencil cut_stencil(Arena& arena, std::span<const Word> words, Preserve preserve, Word max_id_bound);

}  // namespace hone::stencil
