// Finds what an effect still depends on: code, constructs, functions and globals alike.
//
// As in dead_code.cpp, a construct is live when its header's branch is. That follows from anything live inside it, and
// makes every way out of it live in turn. A folded value gets a constant only here, once live code turns out to use it.
#include "specialize/variant.h"

namespace hone::stencil {
namespace {

class Marker {
 public:
  explicit Marker(Variant& variant)
      : variant_(variant), stencil_(variant.stencil), facts_(variant.facts), is_live_block_(stencil_.blocks.size()) {}

  void run() {
    for (const NodeIndex root : stencil_.global_roots) mark(root);
    while (!pending_.empty()) {
      const NodeIndex node = pending_.back();
      pending_.pop_back();
      mark_needs(node);
    }
  }

 private:
  void mark(NodeIndex node) {
    if (facts_[node].is(State::Live)) return;
    facts_[node].states.add(State::Live);
    pending_.push_back(node);
  }

  void mark_needs(NodeIndex index) {
    const Node& node = stencil_.nodes[index];
    const std::span<const Use> uses = stencil_.uses(node);
    mark(node.type);
    if (node.block != 0) mark_block(node.block);
    switch (node.role) {
      case Role::Code:
        for (const Use use : uses) mark_operand(use);
        if (node.first_index != 0) repair_indices(index, uses.subspan(node.first_index));
        return;
      case Role::Phi: return mark_phi(node.block, uses);
      case Role::Branch: return mark_branch(node, uses);
      case Role::EntryPoint: return mark(uses[0].node);
      case Role::Function: mark_routine(index); [[fallthrough]];
      default:
        if (!facts_[index].is(State::Folded)) std::ranges::for_each(uses, [&](Use use) { mark(use.node); });
    }
  }

  void mark_operand(Use use) {
    if (facts_[use.node].is(State::Folded) && facts_[use.node].stand_in == use.node) {
      const NodeIndex constant = constant_for({stencil_.nodes[use.node].type, facts_[use.node].bits});
      facts_[use.node].stand_in = constant;
    }
    mark(facts_[use.node].stand_in);
  }

  NodeIndex constant_for(const Number& number) {
    if (const auto declared = stencil_.numbers.find(number); declared != stencil_.numbers.end())
      return declared->second;
    const auto [made, is_new] = new_numbers_.try_emplace(number, static_cast<NodeIndex>(facts_.size()));
    if (is_new) {
      variant_.new_numbers.push_back(number);
      facts_.push_back({number.second, made->second, {State::Constant, State::Known, State::Live}});
      mark(number.first);
    }
    return made->second;
  }

  /// As in repair_indices.cpp: a negative constant index is invalid even in code that never runs, and any other will
  /// do.
  void repair_indices(NodeIndex chain, std::span<const Use> indices) {
    for (const Use index : indices) {
      if (!variant_.is_negative(index.node)) continue;
      const NodeIndex zero = constant_for({stencil_.nodes[index.node].type, 0});
      variant_.repairs[chain].push_back({zero, index.position});
      mark(zero);
    }
  }

  void mark_phi(BlockIndex block, std::span<const Use> uses) {
    for (size_t i = 0; i < uses.size(); i += 2) {
      const BlockIndex from = stencil_.block_of(uses[i + 1]);
      if (!variant_.is_taken(from, block)) continue;
      mark_operand(uses[i]);
      mark(stencil_.blocks[from].terminator);
    }
  }

  void mark_branch(const Node& branch, std::span<const Use> uses) {
    const bool is_header = variant_.is_header(branch.block);
    if (branch.op != Op::Branch && (is_header || variant_.flows[branch.block].only_way == 0)) mark_operand(uses[0]);
    if (!is_header) return;
    const Block& header = stencil_.blocks[branch.block];
    mark_edges_into(header.merge);
    if (header.header != Header::Loop) return;
    mark_edges_into(header.continue_target);
    mark_edges_into(branch.block);
  }

  void mark_edges_into(BlockIndex block) {
    for (const BlockIndex from : stencil_.blocks[block].predecessors) {
      if (variant_.is_taken(from, block)) mark(stencil_.blocks[from].terminator);
    }
  }

  void mark_block(BlockIndex index) {
    if (std::exchange(is_live_block_[index], 1) != 0) return;
    const Block& block = stencil_.blocks[index];
    if (block.header == Header::Loop) mark(block.terminator);
    mark(stencil_.blocks[block.construct].terminator);
  }

  void mark_routine(NodeIndex declaration) {
    const Routine& routine = *std::ranges::lower_bound(stencil_.routines, declaration, {}, &Routine::declaration);
    for (NodeIndex parameter = declaration + 1; parameter < routine.body; ++parameter) mark(parameter);
    for (BlockIndex index = routine.first_block; index < routine.end_block; ++index) {
      if (!variant_.flows[index].is_reached) continue;
      const Block& block = stencil_.blocks[index];
      for (const NodeIndex root : block.roots) mark(root);
      // There is nowhere to go instead.
      if (variant_.is_header(index) && !variant_.flows[block.merge].is_reached) mark(block.terminator);
    }
  }

  Variant& variant_;
  const Stencil& stencil_;
  std::vector<Fact>& facts_;
  std::vector<uint8_t> is_live_block_;
  std::vector<NodeIndex> pending_;
  std::map<Number, NodeIndex> new_numbers_;
};

}  // namespace

void mark_live(Variant& variant) { Marker(variant).run(); }

}  // namespace hone::stencil
