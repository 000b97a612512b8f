// Values for specialization constants, in the forms that hone and its interpreter take.
#pragma once

#include <gmock/gmock.h>

#include <cstring>

#include "check/check.h"
#include "contract/spirv.h"
#include "hone/specialize.h"

namespace hone::contract {

class Values {
 public:
  /// Packs the bytes without alignment.
  template <class Number>
  Values& set(uint32_t id, Number number) {
    entries_.push_back({id, static_cast<uint32_t>(data_.size()), sizeof number});
    data_.resize(data_.size() + sizeof number);
    std::memcpy(&data_[entries_.back().offset], &number, sizeof number);
    specs_.push_back({id, std::to_string(number)});
    return *this;
  }

  SpecializationInfo info() const {
    return {static_cast<uint32_t>(entries_.size()), entries_.data(), data_.size(), data_.data()};
  }
  const std::vector<check::FixedSpec>& specs() const { return specs_; }

 private:
  std::vector<SpecializationEntry> entries_;
  std::vector<uint8_t> data_{0};
  std::vector<check::FixedSpec> specs_;
};

/// Throws unless the variant is valid, and expects it to compute what the module does with those values.
inline Spirv checked_variant(const Spirv& module, const Values& values, Unset unset = Unset::Stay,
                             const Options& options = {}) {
  const Result result = PreparedModule(module.words(), options).specialize(values.info(), unset);
  if (!result.ok()) throw std::runtime_error(result.error);
  const check::Report report = check::compare(
      module.words(), result.words, {.max_runs = 16, .specs = values.specs(), .default_specs = unset != Unset::Stay});
  EXPECT_EQ(report.verdict, check::Verdict::Same) << report.message;
  return Spirv(result.words);
}

inline size_t open_constants(const Spirv& module) {
  return module.count("OpSpecConstant") + module.count("OpSpecConstantTrue") + module.count("OpSpecConstantFalse");
}

/// The number that a constant holds.
inline std::string number_of(const Spirv& module, const std::string& id) {
  const Instruction& constant = module.definition(id);
  return constant.opcode == "OpConstant" ? constant.operands.back() : constant.opcode;
}

}  // namespace hone::contract
