// Tells ids from literals. The reader, the writer and the printer all follow a layout through this one walk.
#pragma once

#include <concepts>
#include <span>
#include <string>

#include "grammar/grammar.h"

namespace hone {

/// Hands out an instruction's operand words, one at each call of `id` or `literal`.
template <class T>
concept OperandCursor = requires(T cursor, OperandKind kind) {
  { cursor.done() } -> std::same_as<bool>;
  cursor.id(kind);
  { cursor.literal(kind) } -> std::same_as<Word>;
};

struct WalkResult {
  enum Status : uint8_t { Ok, MissingOperand, UnterminatedString, UnknownEnumerant };

  Status status = Ok;
  OperandKind kind = OperandKind::IdRef;  // of the operand at fault
  Word value = 0;                         // the unknown enumerant

  explicit operator bool() const { return status == Ok; }
};

constexpr bool ends_string(Word word) { return ((word - 0x01010101U) & ~word & 0x80808080U) != 0; }

/// The text of a string operand that starts at the first word.
inline std::string decode_string(std::span<const Word> words) {
  std::string text;
  for (const Word word : words) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto letter = static_cast<char>(word >> shift);
      if (letter == '\0') return text;
      text += letter;
    }
  }
  return text;
}

/// Takes from `cursor` the words that `operands` describes. Words beyond those are left in it.
template <OperandCursor Cursor>
WalkResult walk_operands(Layout operands, Cursor& cursor);

namespace detail {

template <OperandCursor Cursor>
WalkResult walk_parameters(OperandKind kind, Word value, Cursor& cursor) {
  const Enumerant* enumerant = find_enumerant(kind, value);
  if (!enumerant) return {WalkResult::UnknownEnumerant, kind, value};
  return enumerant->layout_size == 0 ? WalkResult{} : walk_operands(layout(*enumerant), cursor);
}

template <OperandCursor Cursor>
WalkResult walk_special_operand(OperandKind kind, Cursor& cursor) {
  switch (category(kind)) {
    case OperandCategory::Id:
    case OperandCategory::Literal: break;  // the caller takes these
    case OperandCategory::String:
      while (!ends_string(cursor.literal(kind))) {
        if (cursor.done()) return {WalkResult::UnterminatedString, kind};
      }
      break;
    case OperandCategory::Number:
      while (!cursor.done()) cursor.literal(kind);
      break;
    case OperandCategory::Opcode: {
      const Word code = cursor.literal(kind);
      const std::optional<Op> op = core_op(code);
      if (!op || *op == Op::SpecConstantOp) return {WalkResult::UnknownEnumerant, kind, code};
      return walk_operands(layout(*op), cursor);
    }
    case OperandCategory::Enum: return walk_parameters(kind, cursor.literal(kind), cursor);
    case OperandCategory::Mask:
      for (Word bits = cursor.literal(kind); bits != 0; bits &= bits - 1) {
        if (const WalkResult result = walk_parameters(kind, bits & (0 - bits), cursor); !result) return result;
      }
      break;
    case OperandCategory::LiteralIdPair:
      cursor.literal(OperandKind::LiteralInteger);
      if (cursor.done()) return {WalkResult::MissingOperand, kind};
      cursor.id(OperandKind::IdRef);
      break;
    case OperandCategory::IdLiteralPair:
      cursor.id(OperandKind::IdRef);
      if (cursor.done()) return {WalkResult::MissingOperand, kind};
      cursor.literal(OperandKind::LiteralInteger);
      break;
  }
  return {};
}

}  // namespace detail

template <OperandCursor Cursor>
WalkResult walk_operands(Layout operands, Cursor& cursor) {
  for (const OperandSpec spec : operands) {
    if (cursor.done()) {
      return spec.quantifier == Quantifier::One ? WalkResult{WalkResult::MissingOperand, spec.kind} : WalkResult{};
    }
    do {
      if (category(spec.kind) == OperandCategory::Id) {
        cursor.id(spec.kind);
      } else if (category(spec.kind) == OperandCategory::Literal) {
        cursor.literal(spec.kind);
      } else if (const WalkResult result = detail::walk_special_operand(spec.kind, cursor); !result) {
        return result;
      }
    } while (spec.quantifier == Quantifier::Any && !cursor.done());
  }
  return {};
}

}  // namespace hone
