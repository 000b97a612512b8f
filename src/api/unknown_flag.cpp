// Guesses which flag a mistyped one was meant to be.
#include <algorithm>
#include <numeric>
#include <utility>

#include "api/flags.h"

namespace hone {
namespace {

/// What is left of a flag without the things that people get wrong most: dashes, underscores and capitals.
std::string letters_of(std::string_view flag) {
  std::string letters;
  for (const char c : flag.substr(0, flag.find('='))) {
    const bool is_letter_or_digit = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (is_letter_or_digit) letters += c;
    if (c >= 'A' && c <= 'Z') letters += static_cast<char>(c - 'A' + 'a');
  }
  return letters;
}

/// How many letters must be added, dropped, changed or swapped with a neighbour to make `b` of `a`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (is_swap) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// How a flag differs from what was typed, the likeliest first.
enum class Mismatch : uint8_t { OneSlip, CutShort, SeveralSlips, OnlyAPart, Unrelated };

/// Lower is better.
std::pair<Mismatch, size_t> rank_as_meant(const std::string& typed, const std::string& flag) {
  using enum Mismatch;
  constexpr size_t most_slips = 3;
  constexpr size_t shortest_part = 4;
  const size_t slips = std::min(most_slips, (typed.size() + 1) / 4);
  if (typed.size() > flag.size() + slips) return {Unrelated, 0};
  const size_t distance = edit_distance(typed, flag);
  const size_t start = typed.size() < shortest_part ? std::string::npos : flag.find(typed);
  if (distance <= std::min<size_t>(slips, 1)) return {OneSlip, distance};
  if (start == 0) return {CutShort, distance};
  if (distance <= slips) return {SeveralSlips, distance};
  return {start != std::string::npos ? OnlyAPart : Unrelated, distance};
}

std::string_view likely_meant(std::string_view word, const std::vector<std::string>& known) {
  // The levels of C compilers.
  if (word == "-Oz") return "-Os";
  if (word == "-O1" || word == "-O2" || word == "-O3") return "-O";
  const std::string typed = letters_of(word);
  std::string_view best;
  std::pair<Mismatch, size_t> best_rank{Mismatch::Unrelated, 0};
  for (const std::string& flag : known) {
    const auto rank = rank_as_meant(typed, letters_of(flag));
    if (rank >= best_rank) continue;
    best = flag;
    best_rank = rank;
  }
  return best;
}

}  // namespace

std::string unknown_flag(std::string_view word, const std::vector<std::string>& known) {
  std::string message = std::string("unknown flag '").append(word).append("'");
  const std::string_view meant = likely_meant(word, known);
  if (!meant.empty()) message.append("; did you mean '").append(meant).append("'?");
  return message;
}

}  // namespace hone
