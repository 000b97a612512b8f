#include "debug/annotate.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "debug/source_instruction.h"

namespace hone::generator {
namespace {

using spv::DebugOp;

bool precedes_strings(Op op) {
  return op == Op::Capability || op == Op::Extension || op == Op::ExtInstImport || op == Op::MemoryModel ||
         op == Op::EntryPoint || op == Op::ExecutionMode || op == Op::ExecutionModeId;
}

bool precedes_names(Op op) { return op == Op::String || op == Op::Source || op == Op::SourceExtension; }

class Annotator {
 public:
  Annotator(std::span<const Word> module, DebugFormat format, Random& random)
      : module_(module), format_(format), random_(random), bound_(module[3]), instructions_(instructions_of(module)) {}

  Words run() {
    const auto code = std::ranges::find(instructions_, Op::Function, &SourceInstruction::op);
    const std::span<const SourceInstruction> front(instructions_.begin(), code);
    describe_module(front);
    std::for_each(code, instructions_.end(), [&](const SourceInstruction& instruction) { copy_code(instruction); });

    Words words(module_.begin(), module_.begin() + header_words);
    words[3] = bound_;
    auto at = front.begin();
    const auto copy_while = [&](auto holds) {
      for (; at != front.end() && holds(at->op); ++at) words.insert(words.end(), at->words.begin(), at->words.end());
    };
    copy_while([](Op op) { return op == Op::Capability || op == Op::Extension; });
    append(words, imports_);
    copy_while(precedes_strings);
    append_instruction(words, Op::String, with_text({text_}, "text"));
    copy_while(precedes_names);
    append(words, names_);
    copy_while([](Op /*op*/) { return true; });
    append(words, globals_);
    append(words, code_);
    return words;
  }

 private:
  static Words with_text(Words words, std::string_view text) {
    append(words, string_literal(text));
    return words;
  }

  bool has_set() const { return format_ != DebugFormat::Lines; }

  /// A constant in one set, and a literal in the other.
  Word number(Word value) { return format_ == DebugFormat::Shader ? constant(value) : value; }

  Id constant(Word value) {
    Id& id = constants_[value];
    if (id == 0) append_instruction(globals_, Op::Constant, {uint_, id = bound_++, value});
    return id;
  }

  Id emit(Words& section, DebugOp op, const Words& operands) {
    Words words = {void_, bound_, set_, word(op)};
    append(words, operands);
    append_instruction(section, Op::ExtInst, words);
    return bound_++;
  }

  void survey(std::span<const SourceInstruction> front) {
    for (const SourceInstruction& instruction : front) {
      const std::span<const Word> words = instruction.words;
      const bool is_number = instruction.op == Op::TypeInt || instruction.op == Op::TypeFloat;
      if (instruction.op == Op::TypeVoid) void_ = words[1];
      if (instruction.op == Op::TypeInt && words[2] == 32 && words[3] == 0) uint_ = words[1];
      if (instruction.op == Op::TypePointer) pointer_types_.insert(words[1]);
      // Narrow numbers may be there for storage alone.
      const bool is_composite =
          instruction.op == Op::TypeVector || instruction.op == Op::TypeMatrix || instruction.op == Op::TypeArray;
      const auto is_plain = [&](Id type) { return plain_types_.contains(type); };
      if (instruction.op == Op::TypeBool || (is_number && words[2] >= 32) || (is_composite && is_plain(words[2])) ||
          (instruction.op == Op::TypeStruct && std::ranges::all_of(words.subspan(2), is_plain))) {
        plain_types_.insert(words[1]);
      }
    }
  }

  void describe_module(std::span<const SourceInstruction> front) {
    text_ = bound_++;
    if (!has_set()) return;
    survey(front);
    if (uint_ == 0) append_instruction(globals_, Op::TypeInt, {uint_ = bound_++, 32, 0});
    const bool is_shader = format_ == DebugFormat::Shader;
    const bool has_stops = random_.chance(70);
    if (is_shader || has_stops)
      append_instruction(imports_, Op::Extension, string_literal("SPV_KHR_non_semantic_info"));
    if (has_stops) append_instruction(imports_, Op::ExtInstImport, with_text({printf_ = bound_++}, printf_set));
    append_instruction(
        imports_, Op::ExtInstImport,
        with_text({set_ = bound_++}, is_shader ? "NonSemantic.Shader.DebugInfo.100" : "OpenCL.DebugInfo.100"));
    source_ = emit(globals_, DebugOp::Source, {text_});
    unit_ = emit(globals_, DebugOp::CompilationUnit, {number(1), number(4), source_, number(2)});
    expression_ = emit(globals_, DebugOp::Expression, {});
    Words basic = {text_, constant(32), number(6)};
    if (is_shader) basic.push_back(constant(0));
    type_ = emit(globals_, DebugOp::TypeBasic, basic);
    function_type_ = emit(globals_, DebugOp::TypeFunction, {number(0), void_});
    for (const SourceInstruction& instruction : front) {
      if ((instruction.op != Op::Variable && instruction.op != Op::SpecConstant) || random_.chance(10)) continue;
      emit(
          globals_, DebugOp::GlobalVariable,
          {text_, type_, source_, number(++variable_count_), number(1), unit_, text_, instruction.result(), number(0)});
    }
  }

  Id add_local_variable() {
    return emit(globals_, DebugOp::LocalVariable,
                {text_, type_, source_, number(++variable_count_), number(1), function_scope_, number(0)});
  }

  void open_function(Id function) {
    function_ = function;
    is_defined_ = false;
    is_at_start_ = true;
    variables_.clear();
    undeclared_.clear();
    results_.clear();
    if (!has_set()) return;
    Words operands = {text_, function_type_, source_, number(1), number(1), unit_, text_, number(0), number(1)};
    if (format_ == DebugFormat::OpenCl) operands.push_back(function);
    function_scope_ = emit(globals_, DebugOp::Function, operands);
    inner_scope_ = emit(globals_, DebugOp::LexicalBlock, {source_, number(2), number(1), function_scope_});
  }

  void copy_code(const SourceInstruction& instruction) {
    const Op op = instruction.op;
    const bool opens_block =
        op == Op::Label || op == Op::Phi || op == Op::Variable || op == Op::Line || op == Op::NoLine;
    const bool frames_function = op == Op::Function || op == Op::FunctionParameter || op == Op::FunctionEnd;
    if (op == Op::Function) open_function(instruction.result());
    if (op == Op::Label) has_scope_ = false;
    if (!opens_block && !frames_function && !follows_merge_) describe_place(instruction);
    follows_merge_ = op == Op::SelectionMerge || op == Op::LoopMerge;
    code_.insert(code_.end(), instruction.words.begin(), instruction.words.end());

    if (instruction.type() == 0 || op == Op::Function) return;
    if (random_.chance(10)) append_instruction(names_, Op::Name, with_text({instruction.result()}, "name"));
    const bool is_named = op == Op::Variable || op == Op::FunctionParameter;
    if (!random_.chance(is_named ? 85 : plain_types_.contains(instruction.type()) ? 15 : 0)) return;
    if (pointer_types_.contains(instruction.type())) {
      undeclared_.push_back(instruction.result());
    } else {
      results_.push_back(instruction);
    }
  }

  /// Comes before an instruction that is part of a block's body.
  void describe_place(const SourceInstruction& next) {
    if (has_set() && (!std::exchange(has_scope_, true) || random_.chance(3)))
      emit(code_, DebugOp::Scope, {random_.chance(50) ? function_scope_ : inner_scope_});
    if (format_ == DebugFormat::Shader && !std::exchange(is_defined_, true))
      emit(code_, DebugOp::FunctionDefinition, {function_scope_, function_});
    if (random_.chance(40)) {
      const Word line = random_.between(1, 40);
      if (format_ == DebugFormat::Shader) {
        emit(code_, DebugOp::Line, {source_, constant(line), constant(line), constant(0), constant(0)});
      } else {
        append_instruction(code_, Op::Line, {text_, line, 0});
      }
    }
    if (has_set()) describe_variables(next);
    const bool returns = next.op == Op::Return || next.op == Op::ReturnValue;
    if (printf_ != 0 && random_.chance(returns ? 50 : 2))
      append_instruction(code_, Op::ExtInst, {void_, bound_++, printf_, 1, text_});
  }

  void describe_variables(const SourceInstruction& next) {
    // A variable is declared at the start of its function, or just before something that seems to name it.
    const bool is_start = std::exchange(is_at_start_, false);
    std::erase_if(undeclared_, [&](Id memory) {
      if (!(is_start && random_.chance(60)) && std::ranges::count(next.words.subspan(1), memory) == 0) return false;
      emit(code_, DebugOp::Declare, {add_local_variable(), memory, expression_});
      return true;
    });
    for (const SourceInstruction& result : results_) {
      Words& variables = variables_[result.type()];
      if (variables.empty() || random_.chance(30)) variables.push_back(add_local_variable());
      emit(code_, DebugOp::Value, {random_.pick(variables), result.result(), expression_});
    }
    results_.clear();
  }

  std::span<const Word> module_;
  DebugFormat format_;
  Random& random_;
  Id bound_;
  std::vector<SourceInstruction> instructions_;
  Words imports_;
  Words names_;
  Words globals_;
  Words code_;

  std::map<Word, Id> constants_;
  std::set<Id> plain_types_;
  std::set<Id> pointer_types_;
  Id void_ = 0;
  Id uint_ = 0;
  Id text_ = 0;  // every name, and the file's
  Id set_ = 0;
  Id printf_ = 0;
  Id source_ = 0;
  Id unit_ = 0;
  Id expression_ = 0;
  Id type_ = 0;  // of every variable
  Id function_type_ = 0;
  Word variable_count_ = 0;

  // Of the function at hand.
  Id function_ = 0;
  Id function_scope_ = 0;
  Id inner_scope_ = 0;
  Words undeclared_;
  std::vector<SourceInstruction> results_;  // that a DebugValue is yet to name
  std::map<Id, Words> variables_;           // that DebugValues are about, by type
  bool is_at_start_ = false;
  bool is_defined_ = false;
  bool has_scope_ = false;
  bool follows_merge_ = false;
};

}  // namespace

std::vector<uint32_t> add_debug_information(std::span<const uint32_t> module, DebugFormat format, Random& random) {
  return Annotator(module, format, random).run();
}

}  // namespace hone::generator
