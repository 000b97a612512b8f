// Reads operands from a line: names, types and constants that are spelled out, and literals as the grammar has them.
#pragma once

#include <optional>

#include "filetests/module_builder.h"
#include "filetests/symbols.h"
#include "filetests/tokens.h"

namespace hone::filetests {

class OperandParser {
 public:
  OperandParser(Tokens& tokens, ModuleBuilder& builder, Symbols& symbols)
      : tokens_(tokens), builder_(builder), symbols_(symbols) {}

  /// Whether the line ends here, or goes on with something other than an operand.
  bool at_end() const;

  Op opcode();
  Word value();
  Word label() { return symbols_.use(tokens_.take(), tokens_.line()); }
  Word enumerant(OperandKind kind);
  /// A literal of a scalar type. Hexadecimal digits give the bits.
  Words number(Word type) { return encode_number(tokens_.take(), type); }

  /// Appends the operands that `layout` describes. A number among them has the instruction's type.
  void append(Layout layout, Instruction& instruction);

 private:
  struct Cursor;

  Word type(const std::string& word);
  Word constant_of(Word type);
  Word bare_number(std::string word);
  Words values_until(std::string_view closer);
  Words literal(OperandKind kind, Word type);
  Words encode_number(const std::string& word, Word type);
  uint64_t integer_bits(std::string_view word, Word width, bool is_signed);
  uint64_t float_bits(const std::string& word, Word width);

  Tokens& tokens_;
  ModuleBuilder& builder_;
  Symbols& symbols_;
};

}  // namespace hone::filetests
