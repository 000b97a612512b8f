// Collects a module's words section by section, and declares each type and constant once.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "generator/types.h"
#include "grammar/grammar.h"

namespace hone::generator {

using Id = Word;
using Words = std::vector<Word>;

template <class Enum>
constexpr Word word(Enum value) {
  return static_cast<Word>(value);
}

void append(Words& words, const Words& more);
void append_instruction(Words& words, Op op, const Words& operands);
Words string_literal(std::string_view text);
/// The words of a number of a scalar type, from the low bits of `bits`.
Words number_literal(TypeRef type, uint64_t bits);

enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Preamble,
  EntryPoints,
  Modes,
  Sources,
  Names,
  Decorations,
  Globals,
  Code
};

class ModuleBuilder {
 public:
  ModuleBuilder(TypeTable& types, Word version);

  Id new_id() { return bound_++; }
  [[nodiscard]] Id bound() const { return bound_; }
  [[nodiscard]] Id glsl_set() const { return glsl_set_; }

  void add(Section section, Op op, const Words& operands);
  void add_function(const Words& function, bool before_the_others);
  /// The extension is named if the module's version lacks the capability.
  void require(spv::Capability capability, std::string_view extension = {});
  void name(Id target, std::string_view text);
  void decorate(Id target, spv::Decoration decoration, const Words& parameters = {});

  Id type_id(TypeRef type);
  Id pointer_type(spv::StorageClass storage, TypeRef pointee);
  Id function_type(const Words& result_and_parameters);

  /// A constant or an `OpUndef`, shared with any equal one.
  Id constant(Op op, TypeRef type, const Words& operands = {});
  Id spec_constant(Op op, TypeRef type, const Words& operands = {});
  /// An initializer of 0 means none.
  Id variable(spv::StorageClass storage, TypeRef type, Id initializer = 0);

  [[nodiscard]] Words finish() const;

 private:
  Words& section(Section which) { return sections_[word(which)]; }
  Id declare_type(Op op, const Words& operands);
  Id declare_type(const Type& type);
  Id unique_type(Op op, const Words& operands);
  void decorate_layout(Id id, const Type& type);

  TypeTable& types_;
  Word version_;
  Id bound_ = 1;
  Id glsl_set_ = new_id();
  std::array<Words, word(Section::Code) + 1> sections_;
  std::vector<spv::Capability> capabilities_;
  std::map<TypeRef, Id> type_ids_;
  std::map<Words, Id> unique_;  // by opcode and operands
};

}  // namespace hone::generator
