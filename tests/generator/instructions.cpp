#include "generator/instructions.h"

#include "grammar/operand_walk.h"

namespace hone::generator {
namespace {

struct IdFinder {
  std::span<const Word> words;
  size_t next = 0;
  std::vector<size_t> positions{};

  [[nodiscard]] bool done() const { return next == words.size(); }
  void id(OperandKind /*kind*/) { positions.push_back(next++); }
  Word literal(OperandKind /*kind*/) { return words[next++]; }
};

size_t leading_words(Op op) { return 1 + (info(op).has_type ? 1 : 0) + (info(op).has_result ? 1 : 0); }

}  // namespace

std::optional<Listing> decode(std::span<const Word> words) {
  if (words.size() < header_words) return std::nullopt;
  Listing listing{{words.begin(), words.begin() + header_words}, {}};
  for (words = words.subspan(header_words); !words.empty(); words = words.subspan(words[0] >> 16)) {
    const size_t size = words[0] >> 16;
    const std::optional<Op> op = core_op(words[0] & 0xFFFF);
    if (!op || size < leading_words(*op) || size > words.size()) return std::nullopt;
    const std::span operands = words.first(size).subspan(leading_words(*op));
    listing.instructions.push_back({.op = *op,
                                    .type = info(*op).has_type ? words[1] : 0,
                                    .result = info(*op).has_result ? words[leading_words(*op) - 1] : 0,
                                    .operands = {operands.begin(), operands.end()}});
  }
  return listing;
}

std::vector<Word> encode(const Listing& listing) {
  std::vector<Word> words = listing.header;
  for (const auto& [op, type, result, operands] : listing.instructions) {
    words.push_back(static_cast<Word>(leading_words(op) + operands.size()) << 16 | info(op).code);
    if (info(op).has_type) words.push_back(type);
    if (info(op).has_result) words.push_back(result);
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return words;
}

std::vector<size_t> id_positions(const Instruction& instruction) {
  IdFinder finder{instruction.operands};
  walk_operands(layout(instruction.op), finder);
  return finder.positions;
}

}  // namespace hone::generator
