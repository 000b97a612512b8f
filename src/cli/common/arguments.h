// The syntax that all commands share: flags, their values, and file names, in any order.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hone::cli {

using Words = std::span<const char* const>;

/// A cursor over the words of a command line. Whatever is malformed throws a `Failure`.
class Arguments {
 public:
  explicit Arguments(Words words) : rest_(words) {}

  /// Moves to the next argument, if there is one.
  bool next();

  /// A lone "-" is a file, and so is everything after "--".
  bool is_file() const { return only_files_ || word_.size() < 2 || !word_.starts_with('-'); }
  std::string_view word() const { return word_; }
  size_t words_left() const { return rest_.size(); }

  /// The flag with its dashes and without its value.
  std::string_view flag() const { return word_.starts_with("--") ? word_.substr(0, word_.find('=')) : word_; }

  /// Whether this is the flag `name`, which must then come without a value.
  bool is_switch(std::string_view name) const;

  /// If this is the flag `name`: its value, written as `--name=VALUE` or as the next word.
  std::optional<std::string_view> take_value(std::string_view name);

  /// The value of `--name=VALUE`.
  std::optional<std::string_view> attached_value() const;

  /// Reads this flag's value as a decimal or 0x number.
  uint32_t number(std::string_view value) const;

 private:
  Words rest_;
  std::string_view word_;
  bool only_files_ = false;
};

}  // namespace hone::cli
