// What the Khronos grammar says that a module must declare in order to use an opcode or an enumerant.
#pragma once

#include "grammar/grammar.h"

namespace hone {

struct Requirements {
  /// Any one will do. For a capability, these are the ones that it implies.
  std::span<const spv::Capability> capabilities;
  /// Any one will do, and none is needed from `core_version` on. `extension_name` gives their names.
  std::span<const uint16_t> extensions;
  Word core_version = 0;
};

Requirements requirements(Op op);
/// For a mask, of one bit.
Requirements requirements(OperandKind kind, Word value);
inline Requirements requirements(spv::Capability capability) {
  return requirements(OperandKind::Capability, static_cast<Word>(capability));
}

std::string_view extension_name(uint16_t extension);

}  // namespace hone
