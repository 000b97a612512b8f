// Collects instructions in any order, and lays them out as a SPIR-V module.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "grammar/grammar.h"

namespace hone::filetests {

using Words = std::vector<Word>;

struct Instruction {
  Op op = Op::Nop;
  Word type = 0;
  Word result = 0;
  Words operands{};
};

/// In the order that the specification requires.
enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  Modes,
  Sources,
  Names,
  Processes,
  Annotations,
  Globals,
  Functions,
};

/// Where an instruction belongs that is not part of a function.
Section section_of(Op op);

Words encode_string(std::string_view text);

class ModuleBuilder {
 public:
  Word version = spirv_version(1, 3);

  Word new_id() { return id_bound_++; }

  /// A flattened opcode becomes an OpExtInst, and its set is imported.
  void add(Section section, Instruction instruction);
  void add(const Instruction& instruction) { add(section_of(instruction.op), instruction); }
  /// The id of an equal instruction that was interned before, or else of this one, which is added.
  Word intern(Instruction instruction);

  std::vector<Instruction>& section(Section which) { return sections_[static_cast<size_t>(which)]; }
  /// What has been added with this result. An OpNop if nothing has.
  const Instruction& definition(Word id) const;

  bool has(spv::Capability capability);
  void require(spv::Capability capability);

  Words words() const;

 private:
  void push(Section which, const Instruction& instruction);

  std::array<std::vector<Instruction>, static_cast<size_t>(Section::Functions) + 1> sections_;
  std::map<Word, Instruction> definitions_;
  std::map<Words, Word> interned_;
  Word id_bound_ = 1;
};

}  // namespace hone::filetests
