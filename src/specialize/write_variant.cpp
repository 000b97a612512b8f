// Copies the live words of a stencil, with what stands in for each operand.
//
// A dead construct becomes a jump to its merge, and a block that only the one before jumps to becomes part of that. A
// merge or continue target that is no longer reached stays as a stub for as long as a header names it.
#include "ir/constants.h"
#include "specialize/variant.h"

namespace hone::stencil {
namespace {

/// Where a block goes in the output.
struct Place {
  BlockIndex start = 0;  // the block whose label it is under; none if its code is not written
  BlockIndex jump = 0;   // where it goes, if that is all that its end says
  uint32_t ways_in = 0;
  BlockIndex named_by = 0;  // a header that stays
  bool is_entered = false;  // a header whose construct is written, whether or not it stays one
};

class VariantWriter {
 public:
  explicit VariantWriter(Variant& variant)
      : variant_(variant), stencil_(variant.stencil), facts_(variant.facts), places_(stencil_.blocks.size()) {}

  std::vector<Word> run() {
    // Names come first in a module, and need to know which labels stay.
    for (const Routine& routine : stencil_.routines) {
      if (is_live(routine.declaration)) place_blocks(routine);
    }
    out_.reserve(stencil_.words.size());
    out_.assign(stencil_.words.begin(), stencil_.words.begin() + header_words);
    out_[3] = id_of(static_cast<NodeIndex>(facts_.size()));
    if (out_[3] > stencil_.max_id_bound)
      throw InputError("the output needs more ids than the limit of " + std::to_string(stencil_.max_id_bound));

    NodeIndex next = 1;
    for (const Routine& routine : stencil_.routines) {
      while (next < routine.declaration) write_global(next++);
      if (&routine == stencil_.routines.data()) write_new_numbers();
      if (is_live(routine.declaration)) write_routine(routine);
      next = routine.end + 1;
    }
    while (next < stencil_.nodes.size()) write_global(next++);
    out_.shrink_to_fit();
    return std::move(out_);
  }

 private:
  bool is_live(NodeIndex node) const { return facts_[node].is(State::Live); }
  bool stays_header(BlockIndex block) const { return variant_.is_header(block) && places_[block].is_entered; }

  Word id_of(NodeIndex node) const {
    const auto count = static_cast<NodeIndex>(stencil_.nodes.size());
    return node < count ? stencil_.nodes[node].id : stencil_.words[3] + (node - count);
  }
  Word label_of(BlockIndex block) const { return id_of(stencil_.blocks[block].label); }

  void place_blocks(const Routine& routine) {
    Place previous;
    for (BlockIndex index = routine.first_block; index < routine.end_block; ++index) {
      const Block& block = stencil_.blocks[index];
      Place& place = places_[index];
      if (variant_.flows[index].is_reached && (block.construct == 0 || places_[block.construct].is_entered)) {
        place_end(index);
        place.start = previous.jump == index && can_absorb(index) ? previous.start : index;
      } else if (place.named_by == 0) {
        continue;
      }
      if (place.start == index || place.start == 0) facts_[block.label].states.add(State::Live);
      previous = place;
    }
  }

  void place_end(BlockIndex index) {
    const Block& block = stencil_.blocks[index];
    const Node& terminator = stencil_.nodes[block.terminator];
    const BlockIndex only_way = variant_.flows[index].only_way;
    Place& place = places_[index];
    place.is_entered = !variant_.is_header(index) || is_live(block.terminator);
    if (!place.is_entered) {
      place.jump = block.merge;
    } else if (variant_.is_header(index)) {
      places_[block.merge].named_by = places_[block.continue_target].named_by = index;
    } else {
      place.jump = variant_.sole_target(index);
    }

    if (const BlockIndex way = place.jump != 0 ? place.jump : only_way) {
      ++places_[way].ways_in;
    } else {
      for (const Use target : stencil_.targets(terminator)) ++places_[stencil_.block_of(target)].ways_in;
    }
  }

  bool can_absorb(BlockIndex index) const {
    const Block& block = stencil_.blocks[index];
    if (block.is_rigid || places_[index].ways_in != 1 || places_[index].named_by != 0) return false;
    for (NodeIndex phi = block.label + 1; stencil_.nodes[phi].role == Role::Phi; ++phi) {
      if (is_live(phi)) return false;
    }
    return block.header != Header::Loop || !stays_header(index);
  }

  /// Returns where the copy starts.
  size_t copy(const Node& node) {
    const std::span<const Word> words = stencil_.words_of(node);
    out_.insert(out_.end(), words.begin(), words.end());
    return out_.size() - words.size();
  }

  void write(Op op, std::initializer_list<Word> operands) {
    out_.push_back(static_cast<Word>(1 + operands.size()) << 16 | info(op).code);
    out_.insert(out_.end(), operands);
  }

  /// Makes one instruction of all words from `start` on.
  void close(size_t start, Op op) { out_[start] = static_cast<Word>(out_.size() - start) << 16 | info(op).code; }

  void write_global(NodeIndex index) {
    const Node& node = stencil_.nodes[index];
    if (node.role == Role::Attachment || node.role == Role::Decoration) {
      const Fact& target = facts_[stencil_.uses(node)[0].node];
      if (target.is(State::Live) && (node.role == Role::Attachment || !target.is(State::Folded))) copy(node);
      return;
    }
    const Fact& fact = facts_[index];
    if (!fact.is(State::Live)) return;
    if (fact.is(State::Folded)) return write_number({node.type, fact.bits}, node.id);
    if (node.role == Role::EntryPoint) return write_entry_point(node);
    if (node.op == Op::TypeArray) check_length(node);
    const size_t start = copy(node);
    if (node.op == Op::SpecConstantComposite && fact.is(State::Constant)) close(start, Op::ConstantComposite);
  }

  void check_length(const Node& array) const {
    const NodeIndex length = stencil_.uses(array)[1].node;
    if (facts_[length].is(State::Folded) && (facts_[length].bits == 0 || variant_.is_negative(length)))
      throw InputError("with these values the array type %" + std::to_string(array.id) + " has no elements");
  }

  void write_entry_point(const Node& node) {
    const size_t start = copy(node);
    const std::span<const Use> variables = stencil_.uses(node).subspan(1);
    out_.resize(out_.size() - variables.size());
    for (const Use variable : variables) {
      if (is_live(variable.node)) out_.push_back(id_of(variable.node));
    }
    close(start, Op::EntryPoint);
  }

  void write_new_numbers() {
    auto node = static_cast<NodeIndex>(stencil_.nodes.size());
    for (const Number& number : variant_.new_numbers) write_number(number, id_of(node++));
  }

  void write_number(const Number& number, Word id) {
    const Node& type = stencil_.nodes[number.first];
    uint64_t bits = number.second;
    if (type.op == Op::TypeBool) return write(bits != 0 ? Op::ConstantTrue : Op::ConstantFalse, {type.id, id});
    // A narrow signed integer fills its word with the sign.
    const Word width = stencil_.words_of(type)[2];
    if (stencil_.is_signed(number.first)) bits = static_cast<uint64_t>(sign_extend(bits, width));
    if (width <= 32) return write(Op::Constant, {type.id, id, static_cast<Word>(bits)});
    write(Op::Constant, {type.id, id, static_cast<Word>(bits), static_cast<Word>(bits >> 32)});
  }

  void write_routine(const Routine& routine) {
    for (NodeIndex node = routine.declaration; node < routine.body; ++node) copy(stencil_.nodes[node]);
    for (BlockIndex index = routine.first_block; index < routine.end_block; ++index) {
      const Place& place = places_[index];
      if (is_live(stencil_.blocks[index].label)) write(Op::Label, {label_of(index)});
      if (place.start != 0) {
        write_block(index);
      } else if (place.named_by != 0) {
        write_stub(index, place.named_by);
      }
    }
    copy(stencil_.nodes[routine.end]);
  }

  void write_stub(BlockIndex index, BlockIndex header) {
    if (stencil_.blocks[header].continue_target == index) return write(Op::Branch, {label_of(header)});
    write(Op::Unreachable, {});
  }

  void write_block(BlockIndex index) {
    const Block& block = stencil_.blocks[index];
    for (NodeIndex node = block.label + 1; node < block.terminator; ++node) {
      const Role role = stencil_.nodes[node].role;
      if (!(role == Role::Debug ? has_its_operands(node) : is_live(node))) continue;
      role == Role::Phi ? write_phi(stencil_.nodes[node]) : write_code(node);
    }

    if (const BlockIndex jump = places_[index].jump) {
      const bool is_absorbed = !is_live(stencil_.blocks[jump].label);
      if (!is_absorbed) write(Op::Branch, {label_of(jump)});
      return;
    }
    if (!is_live(block.terminator)) throw InternalError("a branch is written, but its condition is not");
    if (stays_header(index)) copy(stencil_.nodes[block.terminator - 1]);
    const BlockIndex only_way = variant_.flows[index].only_way;
    if (only_way == 0) return write_code(block.terminator);
    const Use selector = stencil_.uses(stencil_.nodes[block.terminator])[0];
    write(Op::Switch, {id_of(facts_[selector.node].stand_in), label_of(only_way)});
  }

  bool has_its_operands(NodeIndex node) const {
    const auto is_written = [&](Use use) { return is_live(facts_[use.node].stand_in); };
    return std::ranges::all_of(stencil_.uses(stencil_.nodes[node]), is_written);
  }

  void write_code(NodeIndex index) {
    const Node& node = stencil_.nodes[index];
    const size_t start = copy(node);
    for (const Use use : stencil_.uses(node)) {
      const NodeIndex stand_in = facts_[use.node].stand_in;
      if (stand_in != use.node) out_[start + use.position] = id_of(stand_in);
    }
    if (node.op == Op::CompositeExtract || node.op == Op::CompositeInsert) repair_path(node, start);
    if (node.first_index == 0) return;
    if (const auto repair = variant_.repairs.find(index); repair != variant_.repairs.end()) {
      for (const Use use : repair->second) out_[start + use.position] = id_of(use.node);
    }
  }

  /// As in spec_constants.cpp: an index past the end of an array is invalid even in code that never runs.
  void repair_path(const Node& node, size_t start) {
    const Use composite = stencil_.uses(node).back();
    NodeIndex type = stencil_.nodes[composite.node].type;
    for (Word& index : std::span(out_).subspan(start + composite.position + 1)) {
      const Node& level = stencil_.nodes[type];
      const std::span<const Use> parts = stencil_.uses(level);
      if (level.op == Op::TypeArray) {
        const Fact& length = facts_[parts[1].node];
        if (length.is(State::Folded) && index >= length.bits) index = 0;
        type = parts[0].node;
      } else if (level.op == Op::TypeStruct && index < parts.size()) {
        type = parts[index].node;
      } else {
        return;
      }
    }
  }

  void write_phi(const Node& phi) {
    const size_t start = out_.size();
    write(Op::Phi, {id_of(phi.type), phi.id});
    const std::span<const Use> uses = stencil_.uses(phi);
    for (size_t i = 0; i < uses.size(); i += 2) {
      const BlockIndex from = stencil_.block_of(uses[i + 1]);
      if (variant_.is_taken(from, phi.block))
        out_.insert(out_.end(), {id_of(facts_[uses[i].node].stand_in), label_of(places_[from].start)});
    }
    const BlockIndex continue_target = stencil_.blocks[phi.block].continue_target;
    if (continue_target != 0 && stays_header(phi.block) && places_[continue_target].start == 0)
      out_.insert(out_.end(), {phi.id, label_of(continue_target)});
    close(start, Op::Phi);
  }

  Variant& variant_;
  const Stencil& stencil_;
  std::vector<Fact>& facts_;
  std::vector<Place> places_;
  std::vector<Word> out_;
};

}  // namespace

std::vector<Word> write_variant(Variant& variant) { return VariantWriter(variant).run(); }

}  // namespace hone::stencil
