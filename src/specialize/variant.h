// One set of values for a stencil, and what follows from it.
#pragma once

#include "specialize/stencil.h"

namespace hone::stencil {

/// What a variant knows about a block.
struct Flow {
  bool is_reached = false;
  bool is_dissolved = false;  // a header that is none any more
  BlockIndex only_way = 0;    // where its branch goes, if that has folded
};

struct Variant {
  explicit Variant(const Stencil& from) : stencil(from), facts(from.facts), flows(from.blocks.size()) {}

  void fold(NodeIndex node, uint64_t bits) {
    facts[node] = {bits, node, {State::Constant, State::Known, State::Folded}};
  }

  bool is_negative(NodeIndex node) const {
    const Node& value = stencil.nodes[node];
    return facts[node].is(State::Known) && facts[node].bits >> (value.width - 1) != 0 && stencil.is_signed(value.type);
  }

  bool is_taken(BlockIndex from, BlockIndex to) const {
    return flows[from].is_reached && (flows[from].only_way == 0 || flows[from].only_way == to);
  }

  /// Whether a block is a header even after folding.
  bool is_header(BlockIndex index) const {
    return stencil.blocks[index].header != Header::None && !flows[index].is_dissolved;
  }

  /// Where a block goes, if there is only one place.
  BlockIndex sole_target(BlockIndex index) const {
    const Node& terminator = stencil.nodes[stencil.blocks[index].terminator];
    return terminator.op == Op::Branch ? stencil.block_of(stencil.uses(terminator)[0]) : flows[index].only_way;
  }

  const Stencil& stencil;
  std::vector<Fact> facts;  // of the stencil's nodes, and then of the new numbers
  std::vector<Flow> flows;
  std::vector<Number> new_numbers;
  std::map<NodeIndex, std::vector<Use>> repairs;  // operands that one access chain must have in place of its own
};

// The steps, in order. The first and the last throw an `InputError` for values that the module cannot take.

void set_values(Variant& variant, const SpecializationInfo& values, Unset unset);
void evaluate(Variant& variant);
void mark_live(Variant& variant);
std::vector<Word> write_variant(Variant& variant);

}  // namespace hone::stencil
