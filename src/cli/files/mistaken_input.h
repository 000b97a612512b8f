// Recognizes what people pass in place of SPIR-V. Each function returns the error's cause.
#pragma once

#include <optional>
#include <string_view>

namespace hone::cli {

/// Nothing if the bytes may be text.
std::optional<std::string_view> explain_other_binary(std::string_view bytes);

/// For the `plain_text` of a file that holds neither assembly nor a list of numbers.
std::string_view explain_other_text(std::string_view text);

}  // namespace hone::cli
