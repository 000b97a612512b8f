// What a run's options ask for, in the pipeline's terms.
#pragma once

#include <vector>

#include "hone/hone.h"
#include "passes/conversion.h"

namespace hone {

/// Every conversion, folder by folder.
std::span<const Conversion> conversion_table();

struct PlannedConversion {
  const Conversion* conversion;
  std::string_view value;
};

/// Reads "name" or "name=value". Throws an `InputError` that says what is wrong with it.
PlannedConversion plan_conversion(std::string_view request);

struct Plan {
  /// Keeps views of the options' text.
  explicit Plan(const Options& options);

  bool is_empty() const { return permitted.empty() && conversions.empty(); }

  Transformations permitted;
  std::vector<PlannedConversion> conversions;
};

}  // namespace hone
