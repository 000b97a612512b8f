#include "contract/spirv.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <spirv-tools/libspirv.hpp>
#include <sstream>
#include <stdexcept>

namespace hone::contract {
namespace {

/// SPIRV-Tools, with exceptions for errors.
struct Tools {
  explicit Tools(spv_target_env environment) : tools(environment) {
    tools.SetMessageConsumer(
        [this](spv_message_level_t, const char*, const spv_position_t&, const char* message) { messages += message; });
  }

  void require(bool success) const {
    if (!success) throw std::runtime_error(messages);
  }

  spvtools::SpirvTools tools;
  std::string messages;
};

/// A string may span lines, so an instruction ends at the first line break outside one.
Instruction read_instruction(std::istream& text) {
  std::vector<std::string> words;
  for (std::string word; (words.empty() || text.peek() != '\n') && text >> std::quoted(word);) words.push_back(word);

  Instruction instruction;
  auto word = words.begin();
  if (word->starts_with('%')) {
    instruction.result = *word;
    word += 2;
  }
  if (*word == "OpExtInst") word += 3;
  instruction.opcode = *word;
  instruction.operands.assign(word + 1, words.end());
  return instruction;
}

}  // namespace

Spirv::Spirv(std::vector<uint32_t> words) : words_(std::move(words)) {
  Tools khronos(SPV_ENV_UNIVERSAL_1_6);
  khronos.require(khronos.tools.Validate(words_));
  std::string assembly;
  khronos.require(khronos.tools.Disassemble(words_, &assembly, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER));
  for (std::istringstream text(assembly); !(text >> std::ws).eof();) instructions_.push_back(read_instruction(text));
}

Spirv Spirv::compiled(const std::string& name) {
  std::ifstream file(std::string(HONE_SHADERS) + '/' + name + ".spv", std::ios::binary);
  std::vector<uint32_t> words;
  for (uint32_t word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);
  return Spirv(words);
}

Spirv Spirv::assembled(const std::string& text) {
  Tools khronos(SPV_ENV_UNIVERSAL_1_3);
  std::vector<uint32_t> words;
  khronos.require(khronos.tools.Assemble(text, &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS));
  return Spirv(words);
}

Spirv Spirv::optimized(const Options& options) const {
  const Result result = Context().optimize(words_, options);
  if (!result.ok()) throw std::runtime_error(result.error);
  if (!result.warnings.empty()) throw std::runtime_error(result.warnings.front());
  return Spirv(result.words);
}

std::vector<Instruction> Spirv::all(const std::string& opcode) const {
  std::vector<Instruction> found;
  std::ranges::copy_if(instructions_, std::back_inserter(found),
                       [&](const auto& each) { return each.opcode == opcode; });
  return found;
}

Instruction Spirv::only(const std::string& opcode) const {
  const std::vector<Instruction> found = all(opcode);
  if (found.size() != 1) throw std::runtime_error(std::to_string(found.size()) + " instructions are " + opcode);
  return found.front();
}

const Instruction& Spirv::definition(const std::string& id) const {
  const auto found = std::ranges::find(instructions_, id, &Instruction::result);
  if (found == instructions_.end()) throw std::runtime_error("nothing defines " + id);
  return *found;
}

std::vector<std::string> Spirv::names() const {
  std::vector<std::string> found;
  for (const Instruction& name : all("OpName")) found.push_back(name.operands[1]);
  return found;
}

std::string Spirv::id_named(const std::string& name) const {
  for (const Instruction& candidate : all("OpName")) {
    if (candidate.operands[1] == name) return candidate.operands[0];
  }
  throw std::runtime_error("nothing is named " + name);
}

std::vector<std::string> Spirv::decorations(const std::string& id) const {
  std::vector<std::string> found;
  for (const Instruction& each : instructions_) {
    if ((each.opcode != "OpDecorate" && each.opcode != "OpMemberDecorate") || each.operands[0] != id) continue;
    std::string& text = found.emplace_back(each.operands[1]);
    for (size_t i = 2; i < each.operands.size(); ++i) text += ' ' + each.operands[i];
  }
  return found;
}

std::vector<std::string> Spirv::interface_of(const std::string& entry_point) const {
  for (const Instruction& entry : all("OpEntryPoint")) {
    if (entry.operands[2] != entry_point) continue;
    std::vector<std::string> listed;
    for (const Instruction& name : all("OpName")) {
      const auto times = std::count(entry.operands.begin() + 3, entry.operands.end(), name.operands[0]);
      listed.insert(listed.end(), static_cast<size_t>(times), name.operands[1]);
    }
    return listed;
  }
  throw std::runtime_error("there is no entry point " + entry_point);
}

}  // namespace hone::contract
