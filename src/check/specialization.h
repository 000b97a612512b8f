// Chooses values for a module's specialization constants.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "check/check.h"
#include "check/load/program.h"

namespace hone::check {

class SpecializationPlan {
 public:
  /// Throws CannotRun if a fixed value does not suit its constant.
  SpecializationPlan(const Module& original, const Options& options);

  [[nodiscard]] Specialization for_seed(uint64_t seed) const;
  /// The first seed from this one on that varies no constant.
  [[nodiscard]] uint64_t next_plain_seed(uint64_t seed) const;
  /// As in "1=true, 4=16", or empty.
  [[nodiscard]] std::string describe(const Specialization& values) const;

 private:
  struct Constant {
    Scalar scalar = Scalar::None;
    uint64_t default_bits = 0;
    bool defaults_disagree = false;
  };

  std::map<Word, Constant> constants_;
  Specialization fixed_;
  bool varies_;
};

}  // namespace hone::check
