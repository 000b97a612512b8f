#include "filetests/parser.h"

#include <algorithm>
#include <utility>

#include "filetests/operand_parser.h"
#include "grammar/operand_walk.h"
#include "ir/effects.h"

namespace hone::filetests {
namespace {

template <class Enum>
constexpr Word word_of(Enum enumerant) {
  return static_cast<Word>(enumerant);
}

Words joined(Words front, const Words& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

/// The operands of the OpLine, DebugLine and DebugScope that apply. Empty where none does.
struct Location {
  Words line;
  Words debug_line;
  Words scope;
};

/// The instruction that gives a decoration depends on the kind of its parameters.
Op decorating_op(Word decoration, bool on_member) {
  const Layout parameters = layout(*find_enumerant(OperandKind::Decoration, decoration));
  const auto all_are = [&](OperandCategory wanted) {
    return !parameters.empty() &&
           std::ranges::all_of(parameters, [&](OperandSpec spec) { return category(spec.kind) == wanted; });
  };
  if (all_are(OperandCategory::Id)) return on_member ? Op::MemberDecorateIdEXT : Op::DecorateId;
  if (all_are(OperandCategory::String)) return on_member ? Op::MemberDecorateString : Op::DecorateString;
  return on_member ? Op::MemberDecorate : Op::Decorate;
}

class Parser {
 public:
  Words parse(const Source& source) {
    for (const SourceLine& line : source) {
      tokens_ = Tokens(line);
      parse_line();
      tokens_.expect_end();
    }
    end_function();
    symbols_.check_all_defined();
    complete_module();
    return builder_.words();
  }

 private:
  void parse_line() {
    if (tokens_.accept("version")) return version();
    if (tokens_.accept("func")) return begin_function();
    if (tokens_.peek(1) == ":") begin_block();
    if (tokens_.at_end()) return;
    if (block_ == 0) end_function();
    instruction();
  }

  void version() {
    const std::string text = tokens_.take();
    if (text.size() != 3 || text < "1.0" || text > "1.6") tokens_.fail("there is no version " + text);
    builder_.version = spirv_version(1, static_cast<Word>(text[2] - '0'));
  }

  Word define_value() {
    const std::string name = tokens_.take();
    if (!name.starts_with('%')) tokens_.fail("the name of a value starts with %, unlike '" + name + "'");
    return symbols_.define(name, tokens_.line());
  }

  void emit(const Instruction& instruction) { builder_.add(Section::Functions, instruction); }

  // Functions and blocks.

  void begin_function() {
    end_function();
    last_function_name_ = tokens_.peek();
    last_function_ = define_value();
    in_function_ = true;
    symbols_.enter_function();

    std::vector<Instruction> parameters;
    Words signature;
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!parameters.empty()) tokens_.expect(",");
      const Word id = define_value();
      tokens_.expect(":");
      signature.push_back(operands_.value());
      parameters.push_back({.op = Op::FunctionParameter, .type = signature.back(), .result = id});
      annotations(id);
    }
    const Word result = tokens_.accept("->") ? operands_.value() : void_type();
    Instruction function{.op = Op::Function, .type = result, .result = last_function_};
    if (operands_.at_end()) {
      function.operands = {0};
    } else {
      operands_.append(layout(Op::Function).first(1), function);
    }
    function.operands.push_back(builder_.intern({.op = Op::TypeFunction, .operands = joined({result}, signature)}));
    annotations(last_function_);
    move_to(location(), Section::Functions);
    emit(function);
    for (const Instruction& parameter : parameters) emit(parameter);
  }

  void end_function() {
    if (!std::exchange(in_function_, false)) return;
    require_block_ended();
    for (const Instruction& instruction : std::exchange(unreachable_blocks_, {})) emit(instruction);
    emit({.op = Op::FunctionEnd});
    symbols_.leave_function();
  }

  void begin_block() {
    if (!in_function_) tokens_.fail("a block needs a function");
    require_block_ended();
    block_ = symbols_.define(tokens_.take(), tokens_.line());
    tokens_.expect(":");
    block_start_ = builder_.section(Section::Functions).size();
    emit({.op = Op::Label, .result = block_});
  }

  void require_block_ended() const {
    if (block_ != 0) tokens_.fail("the last block has no terminator");
  }

  // Instructions.

  void instruction() {
    Instruction inst;
    if (tokens_.peek(1) == "=") {
      inst.result = define_value();
      tokens_.expect("=");
    }
    inst.op = operands_.opcode();
    if (info(inst.op).has_result != (inst.result != 0)) {
      tokens_.fail(std::string(name(inst.op)) + (inst.result != 0 ? " has no result" : " needs a result"));
    }
    if (info(inst.op).has_type) inst.type = operands_.value();
    instruction_operands(inst);
    const std::optional<Instruction> merge = tokens_.accept(",") ? std::optional(construct()) : std::nullopt;
    if (inst.result != 0) annotations(inst.result);

    const Section section = block_ != 0 || last_function_ != 0 ? Section::Functions : section_of(inst.op);
    if (section >= Section::Globals) move_to(location(), section);
    if (merge) emit(*merge);
    builder_.add(section, inst);
    if (is_terminator(inst.op)) {
      block_ = 0;
      location_ = {};
    }
  }

  void instruction_operands(Instruction& inst) {
    switch (inst.op) {
      case Op::Phi: return phi_operands(inst);
      case Op::Branch: inst.operands = {operands_.label()}; return;
      case Op::BranchConditional:
        inst.operands = {operands_.value(), operands_.label(), operands_.label()};
        return operands_.append(layout(inst.op).last(1), inst);
      case Op::Switch: return switch_operands(inst);
      case Op::Variable: return variable_operands(inst);
      case Op::ExtInst: {
        operands_.append(layout(inst.op).first(2), inst);
        const ExtendedSet set = extended_set_of(builder_.definition(inst.operands[0]));
        return operands_.append(extended_layout(set, inst.operands[1]).value_or(Layout{}), inst);
      }
      default: return operands_.append(layout(inst.op), inst);
    }
  }

  void phi_operands(Instruction& phi) {
    while (tokens_.accept("[")) {
      const Word predecessor = operands_.label();
      tokens_.expect(":");
      phi.operands = joined(phi.operands, {operands_.value(), predecessor});
      tokens_.expect("]");
    }
  }

  void switch_operands(Instruction& inst) {
    inst.operands = {operands_.value(), operands_.label()};
    const Word selector_type = builder_.definition(inst.operands[0]).type;
    while (tokens_.accept("[")) {
      inst.operands = joined(inst.operands, operands_.number(selector_type));
      tokens_.expect(":");
      inst.operands.push_back(operands_.label());
      tokens_.expect("]");
    }
  }

  void variable_operands(Instruction& variable) {
    const Instruction& pointer = builder_.definition(variable.type);
    if (pointer.op != Op::TypePointer) tokens_.fail("a variable's type is a pointer");
    variable.operands = {pointer.operands[0]};
    operands_.append(layout(Op::Variable).last(1), variable);
  }

  // Constructs.

  Instruction construct() {
    tokens_.expect("merge");
    Instruction merge{.op = Op::SelectionMerge};
    merge.operands = {tokens_.accept("unreachable") ? unreachable_block({.op = Op::Unreachable}) : operands_.label()};
    if (tokens_.accept(",")) {
      tokens_.expect("continue");
      merge.op = Op::LoopMerge;
      merge.operands.push_back(tokens_.accept("unreachable") ? unreachable_continue_target() : operands_.label());
    }
    if (operands_.at_end()) {
      merge.operands.push_back(0);
    } else {
      operands_.append(layout(merge.op).last(1), merge);
    }
    return merge;
  }

  Word unreachable_block(const Instruction& terminator) {
    const Word label = builder_.new_id();
    unreachable_blocks_.push_back({.op = Op::Label, .result = label});
    unreachable_blocks_.push_back(terminator);
    return label;
  }

  /// Even this must branch back to the header, whose phis then need a value for it.
  Word unreachable_continue_target() {
    const Word label = unreachable_block({.op = Op::Branch, .operands = {block_}});
    for (Instruction& inst : std::span(builder_.section(Section::Functions)).subspan(block_start_)) {
      if (inst.op != Op::Phi) continue;
      inst.operands = joined(inst.operands, {builder_.intern({.op = Op::Undef, .type = inst.type}), label});
    }
    return label;
  }

  // What follows an instruction on its line.

  void annotations(Word target) {
    while (tokens_.accept("!")) {
      Instruction annotation{.op = Op::Decorate, .operands = {target}};
      const bool on_member = tokens_.peek(1) == ":";
      if (on_member) {
        operands_.append(layout(Op::MemberName).subspan(1, 1), annotation);
        tokens_.expect(":");
      }
      if (on_member && tokens_.accept("Name")) {
        annotation.op = Op::MemberName;
        operands_.append(layout(Op::MemberName).last(1), annotation);
      } else {
        operands_.append(layout(Op::Decorate).last(1), annotation);
        annotation.op = decorating_op(annotation.operands[on_member ? 2 : 1], on_member);
      }
      builder_.add(annotation);
    }
  }

  Location location() {
    Location location;
    while (tokens_.accept("@")) {
      if (tokens_.accept("Line")) {
        Instruction line{.op = Op::Line};
        operands_.append(layout(Op::Line), line);
        location.line = line.operands;
        continue;
      }
      const bool is_line = tokens_.accept("DebugLine");
      if (!is_line) tokens_.expect("DebugScope");
      while (!operands_.at_end()) (is_line ? location.debug_line : location.scope).push_back(operands_.value());
    }
    return location;
  }

  void move_to(const Location& next, Section section) {
    if (next.scope != location_.scope) {
      debug_instruction(next.scope.empty() ? spv::DebugOp::NoScope : spv::DebugOp::Scope, next.scope);
    }
    if (next.debug_line != location_.debug_line) {
      debug_instruction(next.debug_line.empty() ? spv::DebugOp::NoLine : spv::DebugOp::Line, next.debug_line);
    }
    if (next.line != location_.line) {
      builder_.add(section, {.op = next.line.empty() ? Op::NoLine : Op::Line, .operands = next.line});
    }
    location_ = next;
  }

  void debug_instruction(spv::DebugOp op, const Words& operands) {
    const std::vector<Instruction>& imports = builder_.section(Section::Imports);
    const auto set = std::ranges::find_if(imports, is_debug_info, extended_set_of);
    if (set == imports.end()) tokens_.fail("no set of debug instructions is imported");
    emit({Op::ExtInst, void_type(), builder_.new_id(), joined({set->result, word_of(op)}, operands)});
  }

  static ExtendedSet extended_set_of(const Instruction& import) {
    return extended_set_named(decode_string(import.operands));
  }

  Word void_type() { return builder_.intern({.op = Op::TypeVoid}); }

  // What a text may leave out.

  void complete_module() {
    if (builder_.section(Section::MemoryModel).empty()) {
      const bool is_kernel = builder_.has(spv::Capability::Kernel);
      builder_.require(is_kernel ? spv::Capability::Addresses : spv::Capability::Shader);
      builder_.add({.op = Op::MemoryModel,
                    .operands = {word_of(is_kernel ? spv::AddressingModel::Physical64 : spv::AddressingModel::Logical),
                                 word_of(is_kernel ? spv::MemoryModel::OpenCL : spv::MemoryModel::GLSL450)}});
    }
    const bool states_its_roots = !builder_.section(Section::EntryPoints).empty() ||
                                  builder_.has(spv::Capability::Linkage) || has_linkage(spv::LinkageType::Export);
    if (!states_its_roots && last_function_ != 0) {
      Words operands = {last_function_, word_of(spv::Decoration::LinkageAttributes)};
      operands = joined(operands, encode_string(last_function_name_.substr(1)));
      builder_.add({.op = Op::Decorate, .operands = joined(operands, {word_of(spv::LinkageType::Export)})});
    }
    if (has_linkage(spv::LinkageType::Export) || has_linkage(spv::LinkageType::Import)) {
      builder_.require(spv::Capability::Linkage);
    }
  }

  bool has_linkage(spv::LinkageType type) {
    return std::ranges::any_of(builder_.section(Section::Annotations), [&](const Instruction& inst) {
      return inst.op == Op::Decorate && inst.operands[1] == word_of(spv::Decoration::LinkageAttributes) &&
             inst.operands.back() == word_of(type);
    });
  }

  ModuleBuilder builder_;
  Symbols symbols_{builder_};
  Tokens tokens_{SourceLine{}};
  OperandParser operands_{tokens_, builder_, symbols_};

  Word last_function_ = 0;
  std::string last_function_name_;
  bool in_function_ = false;
  Word block_ = 0;          // the label of the block that has not ended yet
  size_t block_start_ = 0;  // its place in the section of functions
  std::vector<Instruction> unreachable_blocks_;
  Location location_;
};

}  // namespace

Words parse_module(const Source& source) { return Parser().parse(source); }

}  // namespace hone::filetests
