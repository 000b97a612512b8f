#include "filetests/listing.h"

#include <map>
#include <vector>

#include "binary/reader.h"
#include "filetests/tokens.h"
#include "hone/hone.h"
#include "ir/printer.h"

namespace hone::filetests {
namespace {

using Lines = std::vector<std::string>;

/// The same lines in three forms.
struct Listing {
  Lines shown;
  Lines numbered;  // values and blocks are numbered in order of appearance
  Lines shapes;    // they have no names at all
};

void forget_local_names(Module& module) {
  const auto forget = [&](Value value) {
    module.remove_annotations_if(value, [](const Inst& annotation) { return annotation.op == Op::Name; });
  };
  for (const Function* function : module.functions()) {
    for (const Value parameter : function->parameters()) forget(parameter);
    for (const Block* block : function->blocks()) {
      forget(block->label);
      for (const Value value : function->instructions(block)) forget(value);
    }
  }
}

/// Whether the printer made the name up, from an id or a place in the pool: %12, %n12, b12 or bn12.
bool is_made_up(std::string_view token) {
  if (!token.starts_with('%') && !token.starts_with('b')) return false;
  token.remove_prefix(token.substr(1).starts_with('n') ? 2 : 1);
  return !token.empty() && token.find_first_not_of("0123456789") == std::string_view::npos;
}

Listing list(std::span<const Word> words) {
  Arena arena;
  Module module(arena, expected_instructions(words));
  read_module(words, module, Options().max_id_bound);

  Listing listing;
  for (const SourceLine& line : split_lines(print_module(module))) listing.shown.push_back(line.text);
  forget_local_names(module);
  std::map<std::string, size_t> numbers;
  for (const SourceLine& line : split_lines(print_module(module))) {
    std::string& numbered = listing.numbered.emplace_back();
    std::string& shape = listing.shapes.emplace_back();
    for (Tokens tokens(line); !tokens.at_end();) {
      const std::string token = tokens.take();
      const bool is_free = is_made_up(token);
      numbered += (is_free ? '#' + std::to_string(numbers.emplace(token, numbers.size()).first->second) : token) + ' ';
      shape += (is_free ? "#" : token) + ' ';
    }
  }
  return listing;
}

/// Element [i][j] is the length of the longest common subsequence of a[i..] and b[j..].
std::vector<std::vector<int>> common_lengths(const Lines& a, const Lines& b) {
  std::vector<std::vector<int>> lengths(a.size() + 1, std::vector<int>(b.size() + 1));
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      lengths[i][j] = a[i] == b[j] ? lengths[i + 1][j + 1] + 1 : std::max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  return lengths;
}

}  // namespace

std::string print_words(std::span<const uint32_t> words) {
  Arena arena;
  Module module(arena, expected_instructions(words));
  read_module(words, module, Options().max_id_bound);
  return print_module(module);
}

std::string difference(std::span<const uint32_t> expected, std::span<const uint32_t> actual) {
  const Listing wanted = list(expected);
  const Listing found = list(actual);
  if (wanted.numbered == found.numbered) return "";

  // One extra instruction shifts all later numbers, so they are looked at only where nothing else differs.
  const Lines Listing::* const form = wanted.shapes == found.shapes ? &Listing::numbered : &Listing::shapes;
  const Lines& a = wanted.*form;
  const Lines& b = found.*form;
  const std::vector<std::vector<int>> lengths = common_lengths(a, b);
  std::string text;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && a[i] == b[j]) {
      text += "  " + found.shown[j++] + '\n';
      ++i;
    } else if (j == b.size() || (i < a.size() && lengths[i + 1][j] >= lengths[i][j + 1])) {
      text += "- " + wanted.shown[i++] + '\n';
    } else {
      text += "+ " + found.shown[j++] + '\n';
    }
  }
  return text;
}

}  // namespace hone::filetests
