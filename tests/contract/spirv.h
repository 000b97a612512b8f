// A module as its consumers see it. Only SPIRV-Tools reads it, so a fault in hone's reader cannot hide one elsewhere.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hone/hone.h"

namespace hone::contract {

/// In the disassembler's words. An extended instruction has its own name as opcode, and neither type nor set.
struct Instruction {
  std::string result;  // such as "%12", or empty
  std::string opcode;
  std::vector<std::string> operands;  // strings come without their quotes
};

/// Always valid: making one of an invalid module throws.
class Spirv {
 public:
  explicit Spirv(std::vector<uint32_t> words);
  /// A shader that the build compiled, by its name in CMakeLists.txt.
  static Spirv compiled(const std::string& name);
  /// As SPIR-V 1.3. Ids that are numbers are kept.
  static Spirv assembled(const std::string& text);

  /// Throws on an error or a warning.
  Spirv optimized(const Options& options = {}) const;

  const std::vector<uint32_t>& words() const { return words_; }
  uint32_t id_bound() const { return words_[3]; }
  const std::vector<Instruction>& instructions() const { return instructions_; }

  std::vector<Instruction> all(const std::string& opcode) const;
  size_t count(const std::string& opcode) const { return all(opcode).size(); }
  /// Throws unless there is exactly one.
  Instruction only(const std::string& opcode) const;
  const Instruction& definition(const std::string& id) const;

  std::vector<std::string> names() const;
  /// The id that has this OpName. Throws if none has.
  std::string id_named(const std::string& name) const;
  /// Each with its parameters, such as "Location 0".
  std::vector<std::string> decorations(const std::string& id) const;
  /// The names of the variables that an entry point lists.
  std::vector<std::string> interface_of(const std::string& entry_point) const;

 private:
  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
};

/// Permits one transformation and nothing else.
inline Options just(const std::string& transformation) {
  return {.preset = Preset::None, .transformations = {transformation}};
}

/// Asks for one conversion and nothing else.
inline Options converting(const std::string& conversion) {
  return {.preset = Preset::None, .conversions = {conversion}};
}

}  // namespace hone::contract
