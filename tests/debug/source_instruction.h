// The instructions of a module that is known to be well-formed, as views of its words.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "generator/module_builder.h"

namespace hone::generator {

inline constexpr std::string_view printf_set = "NonSemantic.DebugPrintf";

struct SourceInstruction {
  explicit SourceInstruction(std::span<const Word> all) : words(all), op(*core_op(all[0] & 0xFFFF)) {}

  Id type() const { return info(op).has_type ? words[1] : 0; }
  Id result() const { return info(op).has_result ? words[info(op).has_type ? 2 : 1] : 0; }

  std::span<const Word> words;
  Op op;
};

inline std::vector<SourceInstruction> instructions_of(std::span<const Word> module) {
  std::vector<SourceInstruction> all;
  for (size_t at = header_words; at < module.size(); at += module[at] >> 16) {
    all.emplace_back(module.subspan(at, module[at] >> 16));
  }
  return all;
}

}  // namespace hone::generator
