#include "cli/common/arguments.h"

#include <string>

#include "cli/common/messages.h"
#include "support/parse_number.h"

namespace hone::cli {

bool Arguments::next() {
  while (!rest_.empty()) {
    word_ = rest_.front();
    rest_ = rest_.subspan(1);
    if (only_files_ || word_ != "--") return true;
    only_files_ = true;
  }
  return false;
}

bool Arguments::is_switch(std::string_view name) const {
  if (flag() != name) return false;
  if (attached_value()) throw Failure(std::string(name) + " takes no value");
  return true;
}

std::optional<std::string_view> Arguments::take_value(std::string_view name) {
  if (flag() != name) return std::nullopt;
  if (attached_value()) return attached_value();
  if (rest_.empty()) throw Failure(std::string(name) + " needs a value");
  const std::string_view value = rest_.front();
  rest_ = rest_.subspan(1);
  return value;
}

std::optional<std::string_view> Arguments::attached_value() const {
  if (flag().size() == word_.size()) return std::nullopt;
  return word_.substr(flag().size() + 1);
}

uint32_t Arguments::number(std::string_view value) const {
  if (const auto parsed = parse_number(value)) return *parsed;
  throw Failure(std::string(flag()) + " needs a number that fits 32 bits, not " + in_quotes(value));
}

}  // namespace hone::cli
