#include "fuzz/mutator.h"

#include <algorithm>
#include <utility>

#include "fuzz/examine.h"
#include "generator/instructions.h"
#include "generator/random.h"
#include "grammar/operand_walk.h"

namespace hone::fuzz {
namespace {

using generator::Instruction;
using generator::Listing;

class Mutator {
 public:
  Mutator(Listing& listing, uint64_t seed) : header_(listing.header), code_(listing.instructions), random_(seed) {}

  void mutate() {
    using M = Mutator;
    do {
      at_ = random_.below(code_.size());
      const auto mutation = random_.pick({&M::change_id,
                                          &M::change_id,
                                          &M::change_id,
                                          &M::change_id,
                                          &M::change_id,
                                          &M::change_type,
                                          &M::change_literal,
                                          &M::change_literal,
                                          &M::change_opcode,
                                          &M::change_opcode,
                                          &M::change_operand_count,
                                          &M::swap_operands,
                                          &M::remove,
                                          &M::remove,
                                          &M::duplicate,
                                          &M::move,
                                          &M::move_block,
                                          &M::insert,
                                          &M::insert,
                                          &M::change_header});
      (this->*mutation)();
    } while (!code_.empty() && random_.chance(30));
  }

 private:
  // Makes up operands as the grammar's walk asks for them.
  struct OperandMaker {
    Mutator& mutator;
    size_t wanted;
    std::vector<Word> words{};

    [[nodiscard]] bool done() const { return words.size() >= wanted; }
    void id(OperandKind /*kind*/) { words.push_back(mutator.some_id()); }
    Word literal(OperandKind kind) {
      const std::span choices = enumerants(kind);
      if (choices.empty()) return words.emplace_back(mutator.some_literal());
      // The core's enumerants come first, and mean the most to an optimizer.
      const size_t count = mutator.random_.chance(70) ? std::min<size_t>(choices.size(), 48) : choices.size();
      const Enumerant& chosen = choices[mutator.random_.below(count)];
      wanted += layout(chosen).size();
      return words.emplace_back(chosen.value);
    }
  };

  Instruction& chosen() { return code_[at_]; }
  auto position(size_t index) { return code_.begin() + static_cast<ptrdiff_t>(index); }
  Word new_id() { return header_[3]++; }

  template <class Predicate>
  Word id_where(Predicate accepts) {
    std::vector<Word> found;
    size_t before = 0;
    for (size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].result == 0 || !accepts(code_[i])) continue;
      found.push_back(code_[i].result);
      if (i < at_) before = found.size();
    }
    if (found.empty()) return new_id();
    // What comes shortly before is likely to dominate, and so to get past the reader.
    return before != 0 && random_.chance(65) ? found[random_.recent(before)] : random_.pick(found);
  }

  Word some_id() {
    if (random_.chance(3)) return random_.pick<Word>({0, header_[3], header_[3] - 1, ~Word{0}});
    return id_where([](const Instruction&) { return true; });
  }

  // A value of the same type, or else an id of the same sort: a label, a type.
  Word id_like(Word id) {
    const auto original = std::ranges::find(code_, id, &Instruction::result);
    if (original == code_.end() || random_.chance(15)) return some_id();
    const bool any_type = random_.chance(25);
    return id_where([&](const Instruction& other) {
      if (other.result == id) return false;
      if (original->type != 0) return any_type ? other.type != 0 : other.type == original->type;
      return other.type == 0 && info(other.op).role == info(original->op).role;
    });
  }

  Word some_literal() {
    if (random_.chance(60)) return random_.below(random_.chance(70) ? 5 : 70);
    return random_.pick<Word>({0xFF, 0xFFFF, 0x10000, 0x3FFFFF, 0x7F800000, 0x7FC00000, 0x7FFFFFFF, 0x80000000,
                               0xFFFFFFFF, Word{1} << random_.below(32), static_cast<Word>(random_.bits())});
  }

  template <class Predicate>
  Op opcode_where(Predicate accepts) {
    // The original instructions come first in the table, and get a larger share.
    const unsigned limit = random_.chance(70) ? static_cast<unsigned>(Op::GroupNonUniformQuadSwap) + 1 : op_count;
    for (unsigned tries = 200; tries > 0; --tries) {
      const auto op = static_cast<Op>(random_.below(limit));
      if (info(op).group == OpGroup::Core && accepts(info(op))) return op;
    }
    return Op::Nop;
  }

  void change_id() {
    const std::vector<size_t> positions = id_positions(chosen());
    if (positions.empty()) return;
    Word& id = chosen().operands[random_.pick(positions)];
    id = id_like(id);
  }

  void change_type() {
    Word& id = chosen().type != 0 && random_.chance(90) ? chosen().type : chosen().result;
    id = id_like(id);
  }

  void change_literal() {
    if (chosen().operands.empty()) return;
    const size_t index = random_.below(chosen().operands.size());
    if (std::ranges::count(id_positions(chosen()), index) != 0) return change_id();
    Word& literal = chosen().operands[index];
    literal = random_.pick({some_literal(), some_literal(), literal + 1, literal - 1});
  }

  void change_opcode() {
    const OpInfo& old = info(chosen().op);
    chosen().op = opcode_where([&](const OpInfo& other) {
      return other.has_type == old.has_type && other.has_result == old.has_result && other.role == old.role &&
             other.required == old.required;
    });
  }

  void change_operand_count() {
    std::vector<Word>& operands = chosen().operands;
    const size_t step = std::min<size_t>(random_.between(1, 2), operands.size());  // phis and switches take pairs
    if (random_.chance(40)) return operands.resize(operands.size() - step);
    if (step == 0 || random_.chance(40)) return operands.push_back(random_.pick({some_id(), some_literal()}));
    for (size_t i = 0; i < step; ++i) operands.push_back(operands[operands.size() - step]);
  }

  void swap_operands() {
    std::vector<Word>& operands = chosen().operands;
    if (operands.empty()) return;
    Word& first = operands[random_.below(operands.size())];
    std::swap(first, operands[random_.below(operands.size())]);
  }

  void redirect_uses(Word from, Word to, unsigned percent) {
    for (Instruction& user : code_) {
      if (user.type == from && random_.chance(percent)) user.type = to;
      if (std::ranges::count(user.operands, from) == 0) continue;
      for (const size_t index : id_positions(user)) {
        if (user.operands[index] == from && random_.chance(percent)) user.operands[index] = to;
      }
    }
  }

  void remove() {
    if (chosen().result != 0 && random_.chance(90)) redirect_uses(chosen().result, id_like(chosen().result), 100);
    code_.erase(position(at_));
  }

  void duplicate() {
    Instruction copy = chosen();
    if (copy.result != 0) {
      copy.result = new_id();
      redirect_uses(chosen().result, copy.result, 50);
    }
    code_.insert(position(random_.chance(60) ? at_ : random_.below(code_.size())), copy);
  }

  void move_range(size_t first, size_t last, size_t before) {
    if (before < first) std::rotate(position(before), position(first), position(last));
    if (before > last) std::rotate(position(first), position(last), position(before));
  }

  void move() {
    const size_t nearby = std::clamp<size_t>(at_ + random_.below(9), 4, code_.size() + 4) - 4;
    move_range(at_, at_ + 1, random_.chance(70) ? nearby : random_.below(code_.size()));
  }

  [[nodiscard]] size_t next_block_boundary(size_t index) const {
    while (index < code_.size() && code_[index].op != Op::Label && code_[index].op != Op::FunctionEnd) ++index;
    return index;
  }

  void move_block() {
    const size_t first = next_block_boundary(at_);
    if (first == code_.size()) return;
    const size_t somewhere =
        random_.chance(70) ? std::min(code_.size(), at_ + random_.below(40)) : random_.below(at_ + 1);
    move_range(first, next_block_boundary(first + 1), next_block_boundary(somewhere));
  }

  // Beside an instruction of its own sort, so that it is likely to be in the right section.
  void insert() {
    const OpRole role = info(chosen().op).role;
    const Op op =
        random_.chance(40) ? chosen().op : opcode_where([&](const OpInfo& other) { return other.role == role; });
    OperandMaker maker{*this, info(op).required + random_.pick<size_t>({0, 0, 1, 3})};
    walk_operands(layout(op), maker);
    const Word type = chosen().type != 0 && random_.chance(70)
                          ? chosen().type
                          : id_where([](const Instruction& other) { return info(other.op).role == OpRole::Type; });
    const Instruction made{op, type, info(op).has_result ? new_id() : 0, maker.words};
    // Without a use, it would only ever meet dead code elimination.
    if (made.result != 0 && chosen().result != 0) redirect_uses(chosen().result, made.result, 50);
    code_.insert(position(at_), made);
  }

  void change_header() {
    switch (random_.below(6)) {
      case 0: header_[1] = spirv_version(1, random_.below(7)); break;
      case 1: header_[3] = random_.pick<Word>({header_[3] - 1, header_[3] + 100, 0x3FFFFF, some_literal()}); break;
      case 2: header_[options_word] = 0; break;
      default: header_[options_word] = static_cast<Word>(random_.bits()) | options_are_random;
    }
  }

  std::vector<Word>& header_;
  std::vector<Instruction>& code_;
  generator::Random random_;
  size_t at_ = 0;  // the instruction to change
};

}  // namespace

std::optional<std::vector<uint32_t>> mutate(std::span<const uint32_t> words, uint64_t seed) {
  std::optional<Listing> listing = generator::decode(words);
  if (!listing || listing->instructions.empty()) return std::nullopt;
  Mutator(*listing, seed).mutate();
  return encode(*listing);
}

}  // namespace hone::fuzz
