#include "filetests/operand_parser.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "grammar/operand_walk.h"

namespace hone::filetests {
namespace {

template <class Integer>
std::optional<Integer> parse_whole(std::string_view text, int base = 10) {
  Integer value{};
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), value, base);
  return error == std::errc() && end == first + text.size() ? std::optional(value) : std::nullopt;
}

/// The 4 of "vec4".
std::optional<Word> size_after(std::string_view prefix, std::string_view word) {
  return word.starts_with(prefix) ? parse_whole<Word>(word.substr(prefix.size())) : std::nullopt;
}

/// None unless a half holds the value exactly.
std::optional<uint64_t> half_bits(double value) {
  const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
  const double significand = std::ldexp(std::abs(value), 10 - exponent);
  if (exponent > 15 || significand != std::floor(significand)) return std::nullopt;
  // The significand's leading one carries into the exponent, which covers denormals as well.
  const uint64_t magnitude = (static_cast<uint64_t>(exponent + 14) << 10) + static_cast<uint64_t>(significand);
  return magnitude | (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace

/// Parses an operand when the walk asks for its first word.
struct OperandParser::Cursor {
  OperandParser& parser;
  Instruction& instruction;
  size_t handed_out = instruction.operands.size();

  bool done() const { return handed_out == instruction.operands.size() && parser.at_end(); }

  void id(OperandKind /*kind*/) {
    instruction.operands.push_back(parser.value());
    ++handed_out;
  }

  Word literal(OperandKind kind) {
    if (handed_out == instruction.operands.size()) {
      for (const Word word : parser.literal(kind, instruction.type)) instruction.operands.push_back(word);
    }
    return instruction.operands[handed_out++];
  }
};

bool OperandParser::at_end() const {
  const std::string_view next = tokens_.peek();
  return next.empty() || next == "," || next == ")" || next == "!" || next == "@";
}

void OperandParser::append(Layout layout, Instruction& instruction) {
  Cursor cursor{*this, instruction};
  const WalkResult result = walk_operands(layout, cursor);
  if (!result) tokens_.fail(std::string(name(instruction.op)) + " lacks an operand: " + std::string(name(result.kind)));
}

Op OperandParser::opcode() {
  const std::string word = tokens_.take();
  for (unsigned number = 0; number < op_count; ++number) {
    const auto op = static_cast<Op>(number);
    if (info(op).group != OpGroup::Internal && name(op) == word) return op;
  }
  tokens_.fail("there is no instruction '" + word + "'");
}

Word OperandParser::enumerant(OperandKind kind) {
  const std::string word = tokens_.take();
  for (const Enumerant& candidate : enumerants(kind)) {
    if (name(candidate) == word) return candidate.value;
  }
  tokens_.fail("'" + word + "' is no " + std::string(name(kind)));
}

Words OperandParser::literal(OperandKind kind, Word type) {
  switch (category(kind)) {
    case OperandCategory::String: return encode_string(tokens_.take_string());
    case OperandCategory::Number: return number(type);
    case OperandCategory::Opcode: return {info(opcode()).code};
    case OperandCategory::Enum: return {enumerant(kind)};
    case OperandCategory::Mask: {
      Word mask = enumerant(kind);
      while (tokens_.accept("|")) mask |= enumerant(kind);
      return {mask};
    }
    default: return {static_cast<Word>(integer_bits(tokens_.take(), 32, false))};
  }
}

Word OperandParser::value() {
  const std::string word = tokens_.take();
  if (word == "true" || word == "false") {
    return builder_.intern({.op = word == "true" ? Op::ConstantTrue : Op::ConstantFalse, .type = type("bool")});
  }
  if (word.find_first_of("-0123456789") == 0) return bare_number(word);
  const Word id = word.starts_with('%') ? symbols_.use(word, tokens_.line()) : type(word);
  return tokens_.accept("(") ? constant_of(id) : id;
}

Words OperandParser::values_until(std::string_view closer) {
  Words ids;
  while (!tokens_.accept(closer)) {
    if (!ids.empty()) tokens_.expect(",");
    ids.push_back(value());
  }
  return ids;
}

Word OperandParser::type(const std::string& word) {
  const auto make = [&](Op op, const Words& operands) { return builder_.intern({.op = op, .operands = operands}); };
  if (word == "void") return make(Op::TypeVoid, {});
  if (word == "bool") return make(Op::TypeBool, {});
  if (const auto width = size_after("i", word)) return make(Op::TypeInt, {*width, 1});
  if (const auto width = size_after("u", word)) return make(Op::TypeInt, {*width, 0});
  if (const auto width = size_after("f", word)) return make(Op::TypeFloat, {*width});
  if (!tokens_.accept("<")) tokens_.fail("'" + word + "' is no value or type");
  if (word == "func") return make(Op::TypeFunction, values_until(">"));

  Word id = 0;
  if (word == "ptr") {
    const Word storage = enumerant(OperandKind::StorageClass);
    tokens_.expect(",");
    id = make(Op::TypePointer, {storage, value()});
  } else if (const auto components = size_after("vec", word)) {
    id = make(Op::TypeVector, {value(), *components});
  } else if (const auto columns = size_after("mat", word)) {
    id = make(Op::TypeMatrix, {value(), *columns});
  } else {
    tokens_.fail("'" + word + "' is no type");
  }
  tokens_.expect(">");
  return id;
}

Word OperandParser::constant_of(Word type) {
  Instruction constant{.type = type};
  const Op kind = builder_.definition(type).op;
  if (tokens_.accept("null")) {
    constant.op = Op::ConstantNull;
  } else if (tokens_.accept("undef")) {
    constant.op = Op::Undef;
  } else if (kind == Op::TypeInt || kind == Op::TypeFloat) {
    constant.op = Op::Constant;
    constant.operands = number(type);
  } else {
    return builder_.intern({.op = Op::ConstantComposite, .type = type, .operands = values_until(")")});
  }
  tokens_.expect(")");
  return builder_.intern(constant);
}

Word OperandParser::bare_number(std::string word) {
  const bool is_float = !word.starts_with("0x") && word.find_first_of(".e") != std::string::npos;
  const char* type_name = is_float ? "f32" : "i32";
  if (word.ends_with('u')) {
    word.pop_back();
    type_name = "u32";
  }
  const Word scalar = type(type_name);
  return builder_.intern({.op = Op::Constant, .type = scalar, .operands = encode_number(word, scalar)});
}

Words OperandParser::encode_number(const std::string& word, Word type) {
  const Instruction& scalar = builder_.definition(type);
  if (scalar.op != Op::TypeInt && scalar.op != Op::TypeFloat) tokens_.fail("'" + word + "' needs a numeric type");
  const Word width = scalar.operands[0];
  if (width == 0 || width > 64) tokens_.fail("numbers have at most 64 bits");
  const bool is_signed = scalar.op == Op::TypeInt && scalar.operands[1] != 0;
  const bool is_decimal_float = scalar.op == Op::TypeFloat && !word.starts_with("0x");
  const uint64_t bits = is_decimal_float ? float_bits(word, width) : integer_bits(word, width, is_signed);
  if (width <= 32) return {static_cast<Word>(bits)};
  return {static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
}

uint64_t OperandParser::integer_bits(std::string_view word, Word width, bool is_signed) {
  const unsigned spare = 64 - width;
  const auto extended = [&](uint64_t bits) {
    return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(bits << spare) >> spare) : bits << spare >> spare;
  };
  if (word.starts_with("0x")) {
    const auto bits = parse_whole<uint64_t>(word.substr(2), 16);
    if (bits && *bits << spare >> spare == *bits) return extended(*bits);
  } else if (is_signed) {
    const auto value = parse_whole<int64_t>(word);
    if (value && extended(static_cast<uint64_t>(*value)) == static_cast<uint64_t>(*value))
      return static_cast<uint64_t>(*value);
  } else if (const auto value = parse_whole<uint64_t>(word); value && extended(*value) == *value) {
    return *value;
  }
  tokens_.fail("'" + std::string(word) + "' is no " + (is_signed ? "i" : "u") + std::to_string(width));
}

uint64_t OperandParser::float_bits(const std::string& word, Word width) {
  char* end = nullptr;
  const double value = width == 64 ? std::strtod(word.c_str(), &end) : std::strtof(word.c_str(), &end);
  if (*end == '\0' && std::isfinite(value)) {
    if (width == 64) return std::bit_cast<uint64_t>(value);
    if (width == 32) return std::bit_cast<Word>(static_cast<float>(value));
    if (const auto bits = half_bits(value); bits && width == 16) return *bits;
  }
  tokens_.fail("'" + word + "' is no f" + std::to_string(width));
}

}  // namespace hone::filetests
