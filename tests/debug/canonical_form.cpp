#include "debug/canonical_form.h"

#include <spirv-tools/libspirv.h>

#include <memory>
#include <stdexcept>

#include "grammar/grammar.h"

namespace hone::generator {
namespace {

struct ParsedInstruction {
  Op op;
  Word result;
  std::vector<Word> words;  // after the first
  std::vector<bool> is_id;
};

spv_result_t add_parsed(void* all, const spv_parsed_instruction_t* parsed) {
  ParsedInstruction instruction{*core_op(parsed->opcode), parsed->result_id,
                                std::vector<Word>(parsed->words + 1, parsed->words + parsed->num_words),
                                std::vector<bool>(parsed->num_words - 1U)};
  for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
    const spv_operand_type_t type = operand.type;
    instruction.is_id[operand.offset - 1U] = type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
                                             type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
                                             type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
  }
  static_cast<std::vector<ParsedInstruction>*>(all)->push_back(std::move(instruction));
  return SPV_SUCCESS;
}

std::vector<ParsedInstruction> parse(std::span<const Word> module) {
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                      spvContextDestroy);
  std::vector<ParsedInstruction> all;
  if (spvBinaryParse(context.get(), &all, module.data(), module.size(), nullptr, add_parsed, nullptr) != SPV_SUCCESS)
    throw std::runtime_error("SPIRV-Tools cannot parse a module");
  return all;
}

class Canonicalizer {
 public:
  explicit Canonicalizer(Word bound) : numbers_(bound), details_(bound) {}

  std::vector<std::string> run(const std::vector<ParsedInstruction>& all) {
    std::vector<const ParsedInstruction*> roots;
    std::vector<Word> visible;  // to the application, used or not
    bool is_code = false;
    for (const ParsedInstruction& instruction : all) {
      const std::string_view opcode = name(instruction.op);
      is_code |= instruction.op == Op::Function;
      if (opcode.starts_with("Decorate") || opcode.starts_with("MemberDecorate")) {
        details_[instruction.words[0]].push_back(&instruction);
      } else if (is_code || instruction.result == 0) {
        roots.push_back(&instruction);
      } else {
        details_[instruction.result].push_back(&instruction);
        if (instruction.op == Op::Variable || opcode.starts_with("SpecConstant")) visible.push_back(instruction.result);
      }
    }
    for (const ParsedInstruction* root : roots) print(*root);
    for (const Word id : visible) number(id);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (size_t i = 0; i < named_.size(); ++i) {
      for (const ParsedInstruction* detail : details_[named_[i]]) print(*detail);
    }
    return std::move(lines_);
  }

 private:
  size_t number(Word id) {
    if (numbers_[id] == 0) {
      named_.push_back(id);
      numbers_[id] = named_.size();
    }
    return numbers_[id];
  }

  void print(const ParsedInstruction& instruction) {
    std::string line(name(instruction.op));
    for (size_t i = 0; i < instruction.words.size(); ++i) {
      line += instruction.is_id[i] ? " %" : " ";
      line += std::to_string(instruction.is_id[i] ? number(instruction.words[i]) : instruction.words[i]);
    }
    lines_.push_back(std::move(line));
  }

  std::vector<size_t> numbers_;
  std::vector<Word> named_;
  std::vector<std::vector<const ParsedInstruction*>> details_;  // each id's decorations, and a global's definition
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> canonical_form(std::span<const uint32_t> module) {
  return Canonicalizer(module[3]).run(parse(module));
}

}  // namespace hone::generator
