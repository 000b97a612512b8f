#include "ir/printer.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "grammar/operand_walk.h"
#include "ir/constants.h"

namespace hone {
namespace {

constexpr size_t label_width = 8;
constexpr size_t max_name_length = 64;
// A type or constant of more parts than this is declared, and not spelled out at each use. This bounds the recursion.
constexpr int max_inline_parts = 48;

std::string hex(uint64_t bits) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), bits, 16).ptr);
}

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') {
      out += {'\\', letter};
    } else if (letter == '\n') {
      out += "\\n";
    } else if (code < ' ' || code > '~') {
      out += "\\x" + hex(0x100U | code).substr(3);
    } else {
      out += letter;
    }
  }
  return out + '"';
}

/// The shortest text that reads back exactly. Infinities and NaNs are written as their bits.
template <class Float>
std::string float_text(Float value, uint64_t bits) {
  if (!std::isfinite(value)) return hex(bits);
  std::array<char, 32> digits{};
  const std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

float widen_half(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  if (exponent == 31) return INFINITY;
  const auto significand = static_cast<float>((bits & 0x3FF) | (exponent != 0 ? 0x400 : 0));
  return std::ldexp((bits & 0x8000) != 0 ? -significand : significand, std::max(exponent, 1) - 25);
}

std::string number_text(const Inst& type, std::span<const Word> words) {
  uint64_t bits = words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0);
  const Word width = type.op == Op::TypeInt || type.op == Op::TypeFloat ? type.literal(0) : 0;
  if (width == 0 || width > 64) return hex(bits);
  bits = low_bits(bits, width);
  if (type.op == Op::TypeInt) {
    return type.literal(1) != 0 ? std::to_string(sign_extend(bits, width)) : std::to_string(bits);
  }
  if (type.literals().size() > 1) return hex(bits);  // not an IEEE encoding
  if (width == 16) return float_text(widen_half(bits), bits);
  if (width == 32) return float_text(std::bit_cast<float>(static_cast<Word>(bits)), bits);
  return float_text(std::bit_cast<double>(bits), bits);
}

std::string enumerant_text(OperandKind kind, Word value) {
  const Enumerant* const enumerant = find_enumerant(kind, value);
  return enumerant ? std::string(name(*enumerant)) : std::to_string(value);
}

std::string mask_text(OperandKind kind, Word mask) {
  if (mask == 0) return enumerant_text(kind, 0);
  std::string text;
  for (; mask != 0; mask &= mask - 1) {
    if (!text.empty()) text += '|';
    text += enumerant_text(kind, mask & (0 - mask));
  }
  return text;
}

/// Gives each value a name that no other in scope has: its OpName, else its id, else its place in the pool.
class Names {
 public:
  explicit Names(const Module& module) : module_(module) {}

  const std::string& of(Value value) {
    const bool is_local = module_.block(value) != nullptr;
    Scope& scope = is_local ? locals_ : globals_;
    const auto [entry, is_new] = scope.names.try_emplace(value.index);
    if (is_new) {
      std::string text = preferred(value);
      while (globals_.taken.contains(text) || locals_.taken.contains(text)) text += '.' + number(value);
      scope.taken.insert(text);
      entry->second = std::move(text);
    }
    return entry->second;
  }

  void start_function() { locals_ = {{}, {"unreachable"}}; }

 private:
  struct Scope {
    std::unordered_map<uint32_t, std::string> names;
    std::unordered_set<std::string> taken;
  };

  std::string number(Value value) const {
    const Word id = module_.source_id(value);
    return id != 0 ? std::to_string(id) : 'n' + std::to_string(value.index);
  }

  std::string preferred(Value value) const {
    std::string text;
    module_.for_each_annotation(value, [&](Value annotation) {
      if (module_.op(annotation) == Op::Name) text = decode_string(module_[annotation].literals());
    });
    text.resize(std::min(text.size(), max_name_length));
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    for (char& c : text) {
      if (!is_digit(c) && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && c != '.') c = '_';
    }
    if (text.empty())
      text = number(value);
    else if (is_digit(text[0]))
      text = '_' + text;
    return module_.op(value) == Op::Label ? (is_digit(text[0]) ? 'b' + text : text) : '%' + text;
  }

  const Module& module_;
  Scope globals_;
  Scope locals_;
};

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module), names_(module) {}

  std::string take() { return std::move(out_); }

  void module(std::span<Function* const> functions) {
    for (const Value global : module_.globals) {
      if (module_.op(global) == Op::TypeForwardPointer) forward_pointers_.insert(module_.operand(global, 0).index);
    }
    // Named first, so that a clash renames the local.
    for (const Function* function : functions) names_.of(function->declaration());
    out_ +=
        "version " + std::to_string(module_.version >> 16) + '.' + std::to_string(module_.version >> 8 & 0xFF) + '\n';
    for (const Vector<Value>* list : {&module_.preamble, &module_.processes, &module_.globals}) declarations(*list);
    for (const Function* each : functions) {
      out_ += '\n';
      function(*each);
    }
    declarations(module_.epilogue);
  }

  void function(const Function& function) {
    names_.start_function();
    signature(function);
    for (const Block* block : function.blocks()) {
      std::string margin = names_.of(block->label) + ": ";
      margin.resize(std::max(margin.size(), label_width), ' ');
      for (const Value value : function.instructions(block)) {
        out_ += std::exchange(margin, std::string(label_width, ' '));
        instruction(value, block);
      }
    }
  }

 private:
  /// Prints a record's operands in the order of a layout.
  struct Cursor {
    Printer& printer;
    std::span<const Value> ids;
    std::span<const Word> literals;
    Type type{};             // of a number
    size_t words_ahead = 0;  // of a literal that was printed whole at its first word

    bool done() const { return ids.empty() && literals.empty(); }

    void id(OperandKind /*kind*/) {
      if (ids.empty()) return void(literal(OperandKind::LiteralInteger));
      printer.word(printer.operand(ids.front()));
      ids = ids.subspan(1);
    }

    Word literal(OperandKind kind) {
      if (literals.empty()) {
        id(kind);
        return 0;
      }
      if (words_ahead == 0) printer.word(literal_text(kind));
      --words_ahead;
      return std::exchange(literals, literals.subspan(1)).front();
    }

    std::string literal_text(OperandKind kind) {
      const Word first = literals.front();
      words_ahead = 1;
      switch (category(kind)) {
        case OperandCategory::Enum: return enumerant_text(kind, first);
        case OperandCategory::Mask: return mask_text(kind, first);
        case OperandCategory::Opcode: return std::string(name(core_op(first).value_or(Op::Nop)));
        case OperandCategory::Number:
          words_ahead = std::min<size_t>(literals.size(), 2);
          return number_text(printer.module_[type], literals);
        case OperandCategory::String: {
          const std::string text = decode_string(literals);
          words_ahead = text.size() / 4 + 1;
          return quoted(text);
        }
        default: return std::to_string(first);
      }
    }

    /// Whatever the layout does not account for is printed too: this text is read when something is wrong.
    void print(Layout operands) {
      walk_operands(operands, *this);
      while (!done()) id(OperandKind::IdRef);
    }
  };

  Cursor operands_of(const Inst& inst) { return {*this, inst.ids(), inst.literals(), inst.type}; }

  void word(std::string_view text) {
    out_ += ' ';
    out_ += text;
  }

  // Operands.

  bool is_inline(Value value) const {
    int budget = max_inline_parts;
    return has_inline_form(value) && fits(value, budget);
  }

  bool has_inline_form(Value value) const {
    const Inst& inst = module_[value];
    if (inst.has(Flag::Decorated) || inst.flags.has_any(obligations | permissions)) return false;
    if (is_constant(inst.op) || inst.op == Op::Undef) return !inst.has(Flag::Annotated);
    switch (inst.op) {
      case Op::TypeVoid:
      case Op::TypeBool:
      case Op::TypeInt:
      case Op::TypeVector:
      case Op::TypeMatrix:
      case Op::TypeFunction: return true;
      case Op::TypeFloat: return inst.literals().size() == 1;
      case Op::TypePointer: return !forward_pointers_.contains(value.index);
      default: return false;
    }
  }

  bool fits(Value value, int& budget) const {
    if (--budget < 0) return false;
    if (!has_inline_form(value)) return true;
    return std::ranges::all_of(module_[value].ids(), [&](Value part) { return fits(module_.resolve(part), budget); });
  }

  std::string operand(Value value) {
    value = module_.resolve(value);
    if (!value) return "none";
    if (!is_inline(value)) return names_.of(value);
    return info(module_.op(value)).role == OpRole::Type ? inline_type(module_[value]) : inline_constant(module_[value]);
  }

  std::string operand_list(std::span<const Value> values) {
    std::string text;
    for (const Value value : values) text += (text.empty() ? "" : ", ") + operand(value);
    return text;
  }

  std::string inline_type(const Inst& type) {
    const auto size = [&] { return std::to_string(type.literal(0)); };
    const std::string parts = operand_list(type.ids());
    switch (type.op) {
      case Op::TypeVoid: return "void";
      case Op::TypeBool: return "bool";
      case Op::TypeInt: return (type.literal(1) != 0 ? 'i' : 'u') + size();
      case Op::TypeFloat: return 'f' + size();
      case Op::TypeVector: return "vec" + size() + '<' + parts + '>';
      case Op::TypeMatrix: return "mat" + size() + '<' + parts + '>';
      case Op::TypePointer:
        return "ptr<" + enumerant_text(OperandKind::StorageClass, type.literal(0)) + ", " + parts + '>';
      default: return "func<" + parts + '>';
    }
  }

  std::string inline_constant(const Inst& constant) {
    // Only in an invalid module is this no type. Naming it keeps a chain of such constants from recursing.
    const bool is_typed = info(module_.op(constant.type)).role == OpRole::Type;
    const std::string type = is_typed ? operand(constant.type) : names_.of(constant.type);
    switch (constant.op) {
      case Op::ConstantTrue: return "true";
      case Op::ConstantFalse: return "false";
      case Op::ConstantNull: return type + "(null)";
      case Op::Undef: return type + "(undef)";
      case Op::ConstantComposite: return type + '(' + operand_list(constant.ids()) + ')';
      default: break;
    }
    std::string number = number_text(module_[constant.type], constant.literals());
    if (type == "u32") return number + 'u';
    if (type == "i32" || (type == "f32" && !number.starts_with("0x"))) return number;
    return type + '(' + number + ')';
  }

  // Lines.

  void declarations(std::span<const Value> values) {
    for (const Value value : values) {
      // The instructions of these two sets are opcodes of their own.
      const bool is_implied = value == module_.glsl_import || value == module_.cl_import;
      if (!is_implied && !module_[value].has(Flag::Erased) && !is_inline(value)) instruction(value, nullptr);
    }
  }

  void signature(const Function& function) {
    const Inst& declaration = module_[function.declaration()];
    out_ += "func " + names_.of(function.declaration()) + '(';
    for (const Value parameter : function.parameters()) {
      if (parameter != function.parameters().front()) out_ += ", ";
      out_ += names_.of(parameter) + ':';
      word(operand(module_.type(parameter)));
      annotations(parameter);
    }
    out_ += ')';
    if (module_.op(declaration.type) != Op::TypeVoid) word("-> " + operand(declaration.type));
    if (declaration.literal(0) != 0) word(mask_text(OperandKind::FunctionControl, declaration.literal(0)));
    annotations(function.declaration());
    location(function.declaration());
    out_ += '\n';
  }

  void instruction(Value value, const Block* block) {
    const Inst& inst = module_[value];
    // Debug instructions have opcodes of their own only to be told apart quickly.
    const Op op = info(inst.op).group == OpGroup::Internal && !inst.literals().empty() ? Op::ExtInst : inst.op;
    if (info(op).has_result) out_ += names_.of(value) + " = ";
    out_ += name(op);
    if (inst.type) word(operand(inst.type));
    Cursor cursor = operands_of(inst);
    if (block && op == Op::Phi) {
      phi_operands(inst, *block);
    } else if (block && inst.next() == block->label && !block->successors.empty()) {
      branch_operands(value, *block);
    } else if (op == Op::Variable) {
      cursor.literals = {};  // the type names the storage class
      cursor.print({});
    } else if (op == Op::ExtInst) {
      walk_operands(layout(op).first(2), cursor);
      const ExtendedSet set = module_.extended_set(module_.operand(value, 0));
      cursor.print(extended_layout(set, inst.literal(0)).value_or(Layout{}));
    } else {
      cursor.print(layout(op));
    }
    if (block && inst.next() == block->label) construct(*block);
    annotations(value);
    location(value);
    out_ += '\n';
  }

  std::string label(const Block* block) { return block ? names_.of(block->label) : "unreachable"; }

  /// In block order, so that the text does not depend on the order in which edges were made.
  void phi_operands(const Inst& phi, const Block& block) {
    std::vector<std::pair<uint32_t, uint32_t>> order;
    for (uint32_t i = 0; i < block.predecessors.size(); ++i) order.emplace_back(block.predecessor(i)->index, i);
    std::ranges::sort(order);
    for (const auto& [index, position] : order) {
      word('[' + label(block.predecessor(position)) + ':');
      word(operand(phi.id(position)) + ']');
    }
  }

  void branch_operands(Value value, const Block& block) {
    const Inst& branch = module_[value];
    if (branch.op != Op::Branch) word(operand(branch.id(0)));
    word(label(block.if_true()));
    if (branch.op == Op::BranchConditional) {
      word(label(block.if_false()));
      for (const Word weight : branch.literals()) word(std::to_string(weight));
    } else if (branch.op == Op::Switch) {
      const Inst& type = module_[module_.type(module_.operand(value, 0))];
      const size_t width = switch_case_words(module_, value) - 1;
      for (std::span<const Word> rest = branch.literals(); rest.size() > width; rest = rest.subspan(width + 1)) {
        word('[' + number_text(type, rest.first(width)) + ": " + label(block.successor(rest[width])) + ']');
      }
    }
  }

  void construct(const Block& block) {
    if (!block.is_header()) return;
    out_ += ", merge " + label(block.merge);
    if (block.is_loop()) out_ += ", continue " + label(block.continue_target);
    if (!block.hints) return;
    operands_of(module_[block.hints]).print(layout(block.is_loop() ? Op::LoopMerge : Op::SelectionMerge).last(1));
  }

  void annotations(Value value) {
    for (const auto [flag, decoration] : flag_decorations) {
      if (module_[value].has(flag)) word('!' + enumerant_text(OperandKind::Decoration, static_cast<Word>(decoration)));
    }
    module_.for_each_annotation(value, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (inst.op == Op::Name) return;
      Cursor cursor = operands_of(inst);
      Layout operands = layout(inst.op).subspan(1);
      word("!");
      if (operands.front().kind == OperandKind::LiteralInteger) {
        out_ += std::to_string(inst.literal(0)) + (inst.op == Op::MemberName ? ":Name " : ":");
        cursor.literals = cursor.literals.subspan(1);
        operands = operands.subspan(1);
      }
      const size_t gap = out_.size();
      cursor.print(operands);
      out_.erase(gap, 1);
    });
  }

  void location(Value value) {
    const Location& at = module_.locations[module_.location(value)];
    if (at.file) word("@Line " + operand(at.file) + ' ' + std::to_string(at.line) + ' ' + std::to_string(at.column));
    if (at.debug_line.front()) {
      word("@DebugLine");
      for (const Value part : at.debug_line) word(operand(part));
    }
    if (at.scope) word("@DebugScope " + operand(at.scope));
    if (at.inlined_at) word(operand(at.inlined_at));
  }

  const Module& module_;
  Names names_;
  std::unordered_set<uint32_t> forward_pointers_;
  std::string out_;
};

}  // namespace

std::string print_function(const Function& function) {
  Printer printer(function.module());
  printer.function(function);
  return printer.take();
}

std::string print_module(Module& module) {
  Printer printer(module);
  printer.module(module.functions());
  return printer.take();
}

}  // namespace hone
