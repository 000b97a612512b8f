// What the Khronos grammar says about opcodes and their operands.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "grammar/generated/enums.h"
#include "grammar/generated/op.h"

namespace hone {

using Word = uint32_t;

inline constexpr Word spirv_magic = 0x07230203;
inline constexpr unsigned header_words = 5;
inline constexpr unsigned max_instruction_words = 0xFFFF;

constexpr Word spirv_version(Word major, Word minor) { return major << 16 | minor << 8; }

/// Whether a mask operand has `bit` set.
template <class Mask>
constexpr bool has_bit(Word mask, Mask bit) {
  return (mask & static_cast<Word>(bit)) != 0;
}

enum class Quantifier : uint8_t { One, Optional, Any };

enum class OperandCategory : uint8_t {
  Id,
  Literal,
  String,
  Number,  // as wide as the result type: all the remaining words
  Opcode,  // followed by that opcode's operands
  Enum,    // followed by the enumerant's parameters
  Mask,    // followed by the parameters of each set bit, lowest first
  LiteralIdPair,
  IdLiteralPair,
};

struct OperandSpec {
  OperandKind kind;
  Quantifier quantifier;
};

/// Operands in order, without the result type and the result id.
using Layout = std::span<const OperandSpec>;

/// Where an opcode's number is defined. Internal opcodes exist only in the IR.
enum class OpGroup : uint8_t { Internal, Core, Glsl, Cl };
enum class OpRole : uint8_t { Other, Type, Constant };
/// What follows the leading ids, for the two cases that need no walk over the layout.
enum class OperandTail : uint8_t { Other, Ids, Literals };

struct OpInfo {
  uint16_t name;
  uint16_t code;  // the opcode, or the number within an extended set
  uint16_t layout_start;
  uint8_t layout_size;
  uint8_t required;     // operands that must be present
  uint8_t leading_ids;  // how many of those are ids that come first
  OperandTail tail;
  OpGroup group;
  OpRole role;
  bool has_type;
  bool has_result;
};

struct KindInfo {
  uint16_t name;
  OperandCategory category;
  uint16_t enumerant_start;
  uint16_t enumerant_count;
};

struct Enumerant {
  Word value;
  uint16_t name;
  uint16_t layout_start;
  uint8_t layout_size;
};

enum class ExtendedSet : uint8_t {
  Glsl,
  Cl,
  ShaderDebugInfo,
  OpenClDebugInfo,
  DebugInfo,
  NonSemantic,  // any other set whose name says that it has no meaning
  Unknown,
};

namespace tables {
extern const OpInfo op_infos[op_count];
extern const KindInfo kind_infos[operand_kind_count];
extern const OperandSpec layout_rows[];
extern const uint16_t core_ops[];
extern const Word core_op_limit;
}  // namespace tables

inline const OpInfo& info(Op op) { return tables::op_infos[static_cast<unsigned>(op)]; }
inline OperandCategory category(OperandKind kind) { return tables::kind_infos[static_cast<unsigned>(kind)].category; }
inline Layout layout(Op op) { return {tables::layout_rows + info(op).layout_start, info(op).layout_size}; }
inline Layout layout(const Enumerant& enumerant) {
  return {tables::layout_rows + enumerant.layout_start, enumerant.layout_size};
}

/// The opcode with this number, unless it is newer than the tables.
inline std::optional<Op> core_op(Word code) {
  if (code >= tables::core_op_limit || tables::core_ops[code] == 0) return std::nullopt;
  return static_cast<Op>(tables::core_ops[code]);
}

/// The opcode that stands for an instruction of GLSL.std.450 or OpenCL.std.
std::optional<Op> flattened_op(ExtendedSet set, Word number);

/// The operands of any other extended instruction, after its set and number.
std::optional<Layout> extended_layout(ExtendedSet set, Word number);

ExtendedSet extended_set_named(std::string_view name);

constexpr bool is_debug_info(ExtendedSet set) {
  return set == ExtendedSet::ShaderDebugInfo || set == ExtendedSet::OpenClDebugInfo || set == ExtendedSet::DebugInfo;
}

/// In ascending order of value. A mask has one for each bit.
std::span<const Enumerant> enumerants(OperandKind kind);
const Enumerant* find_enumerant(OperandKind kind, Word value);

/// Names as in the specification, without the leading "Op". Flattened opcodes read "GlslSin" and "ClSin".
std::string_view name(Op op);
std::string_view name(OperandKind kind);
std::string_view name(const Enumerant& enumerant);

}  // namespace hone
