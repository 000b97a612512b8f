// Finds the instructions, id operands, blocks and functions in words that the reader has accepted.
#include "binary/annotation_reader.h"
#include "grammar/operand_walk.h"
#include "specialize/cut.h"

namespace hone::stencil {
namespace {

class UseCollector {
 public:
  UseCollector(std::vector<Use>& uses, const Definitions& definitions, std::span<const Word> words, uint32_t position)
      : uses_(uses), definitions_(definitions), words_(words), position_(position) {}

  bool done() const { return position_ >= words_.size(); }
  void id(OperandKind /*kind*/ = OperandKind::IdRef) {
    uses_.push_back({definitions_[words_[position_]], position_});
    ++position_;
  }
  Word literal(OperandKind /*kind*/) { return words_[position_++]; }
  void skip(uint32_t count) { position_ += count; }

 private:
  std::vector<Use>& uses_;
  const Definitions& definitions_;
  std::span<const Word> words_;
  uint32_t position_;
};

Role role_of(Op op, bool in_block) {
  switch (op) {
    case Op::EntryPoint: return Role::EntryPoint;
    case Op::Name:
    case Op::MemberName:
    case Op::TypeForwardPointer: return Role::Attachment;
    case Op::Function: return Role::Function;
    case Op::Phi: return Role::Phi;
    case Op::Branch:
    case Op::BranchConditional:
    case Op::Switch: return Role::Branch;
    case Op::Line:
    case Op::NoLine: return in_block ? Role::Debug : Role::Global;
    default: return in_block ? Role::Code : is_annotation(op) ? Role::Decoration : Role::Global;
  }
}

class WordCutter {
 public:
  explicit WordCutter(Stencil& stencil) : stencil_(stencil), definitions_(stencil.words[3]) {}

  Definitions run() {
    stencil_.nodes.resize(1);
    stencil_.blocks.resize(1);
    for (uint32_t offset = header_words; offset < stencil_.words.size(); offset += stencil_.words[offset] >> 16)
      add_node(offset);
    for (Node& node : std::span(stencil_.nodes).subspan(1)) {
      if (info(node.op).has_type) node.type = definitions_[stencil_.words_of(node)[1]];
      node.first_use = static_cast<uint32_t>(stencil_.all_uses.size());
      add_uses(node);
      node.use_count = static_cast<uint16_t>(stencil_.all_uses.size() - node.first_use);
      for (const Use target : stencil_.targets(node))
        stencil_.blocks[stencil_.block_of(target)].predecessors.push_back(node.block);
    }
    return std::move(definitions_);
  }

 private:
  void add_node(uint32_t offset) {
    const auto index = static_cast<NodeIndex>(stencil_.nodes.size());
    const auto next_block = static_cast<BlockIndex>(stencil_.blocks.size());
    const Op op = core_op(stencil_.words[offset] & 0xFFFF).value_or(Op::Nop);
    const OpInfo& about = info(op);
    const Word id = about.has_result ? stencil_.words[offset + 1 + about.has_type] : 0;
    if (id != 0) definitions_[id] = index;

    if (op == Op::Function) stencil_.routines.push_back({index, index + 1, 0, next_block, next_block});
    if (op == Op::FunctionParameter) ++stencil_.routines.back().body;
    if (op == Op::FunctionEnd) stencil_.routines.back().end = index;
    if (op == Op::Label) {
      block_ = stencil_.routines.back().end_block++;
      stencil_.blocks.push_back({.label = index});
    }
    stencil_.nodes.push_back({.offset = offset, .id = id, .block = block_, .op = op, .role = role_of(op, block_ != 0)});
    if (is_terminator(op)) stencil_.blocks[std::exchange(block_, 0)].terminator = index;
  }

  void add_uses(Node& node) {
    const std::span<const Word> words = stencil_.words_of(node);
    const OpInfo& about = info(node.op);
    UseCollector collector(stencil_.all_uses, definitions_, words, 1U + about.has_type + about.has_result);
    Layout operands = layout(node.op);
    if (node.op == Op::Switch) return add_cases(collector, words);
    if (node.op == Op::SpecConstantOp) {
      node.op = core_op(words[3]).value_or(Op::Nop);
    } else if (node.op == Op::ExtInst || node.op == Op::ExtInstWithForwardRefsKHR) {
      const Node& import = stencil_.nodes[definitions_[words[3]]];
      const ExtendedSet set = extended_set_named(decode_string(stencil_.words_of(import).subspan(2)));
      const std::optional<Op> flattened = flattened_op(set, words[4]);
      operands = flattened ? layout(*flattened) : extended_layout(set, words[4]).value_or(Layout{});
      node.op = flattened.value_or(node.op);
      if (node.block != 0 && is_debug_info(set)) node.role = Role::Debug;
      collector.skip(2);  // the import stays in any case
    }
    // Where this stops early, the reader has let literals pass that fit no layout, such as the padding after a name.
    walk_operands(operands, collector);
  }

  /// The grammar does not say how wide the literals are.
  void add_cases(UseCollector& collector, std::span<const Word> words) {
    const Node& type = stencil_.nodes[stencil_.nodes[definitions_[words[1]]].type];
    const uint32_t literal_words = stencil_.words_of(type)[2] > 32 ? 2 : 1;
    collector.id();
    for (; !collector.done(); collector.skip(literal_words)) collector.id();
  }

  Stencil& stencil_;
  Definitions definitions_;
  BlockIndex block_ = 0;
};

}  // namespace

Definitions cut_words(Stencil& stencil) { return WordCutter(stencil).run(); }

}  // namespace hone::stencil
