// A conversion changes a whole module on request. Each folder that has some lists them in its conversions.h.
#pragma once

#include <string_view>

#include "passes/passes.h"

namespace hone {

struct Result;

enum class Stage : uint8_t {
  First,   // on the module as it was read
  Middle,  // once calls are inlined and locals promoted, as far as that is permitted; cleaning follows
  Late,    // once the code is final; unused globals go after it
  Last,    // once unused globals are gone; only writing follows
};

struct Request {
  std::string_view value;  // what follows the flag's "="
  Preserve preserve;
  Result& result;  // for warnings, and whatever else the conversion reports
};

struct Conversion {
  std::string_view name;
  Stage stage;
  /// Throws an `InputError` that names what it cannot convert.
  void (*run)(Module& module, const Request& request);
  std::string_view summary;

  std::string_view value{};  // as in `ConversionInfo`
  /// Throws an `InputError` if a value is malformed whatever the module. `run` sees no value that this refuses.
  void (*check_value)(std::string_view value) = nullptr;
  Transformations needs{};  // what is permitted with it, since it cannot work without
};

}  // namespace hone
