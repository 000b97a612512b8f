#include "filetests/symbols.h"

#include "filetests/source.h"

namespace hone::filetests {

Symbols::Symbol& Symbols::find_or_add(const std::string& name, int line) {
  auto& scope = in_function_ && !globals_.contains(name) ? locals_ : globals_;
  const auto [entry, is_new] = scope.try_emplace(name);
  if (is_new) entry->second = {.id = builder_.new_id(), .first_line = line};
  return entry->second;
}

Word Symbols::use(const std::string& name, int line) { return find_or_add(name, line).id; }

Word Symbols::define(const std::string& name, int line) {
  Symbol& symbol = find_or_add(name, line);
  if (symbol.is_defined) throw SyntaxError(line, name + " is defined twice");
  symbol.is_defined = true;

  const std::string bare = name.substr(name.starts_with('%') ? 1 : 0);
  if (bare.find_first_not_of("0123456789") != std::string::npos) {
    Words operands = encode_string(bare);
    operands.insert(operands.begin(), symbol.id);
    builder_.add({.op = Op::Name, .operands = operands});
  }
  return symbol.id;
}

void Symbols::leave_function() {
  for (const auto& [name, symbol] : locals_) {
    if (symbol.is_defined) continue;
    if (!name.starts_with('%')) throw SyntaxError(symbol.first_line, "there is no block " + name);
    globals_.emplace(name, symbol);  // a function that comes later, or a mistake
  }
  locals_.clear();
  in_function_ = false;
}

void Symbols::check_all_defined() const {
  for (const auto& [name, symbol] : globals_) {
    if (!symbol.is_defined) throw SyntaxError(symbol.first_line, name + " is not defined");
  }
}

}  // namespace hone::filetests
