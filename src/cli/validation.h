// The Khronos validator, from a module that is loaded only when it is asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "validator/interface.h"

namespace hone::cli {

class Validator {
 public:
  /// Throws a `Failure` where the module is missing.
  explicit Validator(const validator::Rules& rules);

  /// The place and cause of the first fault, on one line.
  std::optional<std::string> find_fault(std::span<const uint32_t> words) const;

 private:
  validator::Rules rules_;
  validator::Validate* validate_;
};

}  // namespace hone::cli
