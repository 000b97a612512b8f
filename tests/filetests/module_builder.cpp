#include "filetests/module_builder.h"

#include <algorithm>

namespace hone::filetests {
namespace {

Words interning_key(const Instruction& instruction) {
  Words key = instruction.operands;
  key.push_back(instruction.type);
  key.push_back(static_cast<Word>(instruction.op));
  return key;
}

}  // namespace

Section section_of(Op op) {
  switch (op) {
    case Op::Capability: return Section::Capabilities;
    case Op::Extension: return Section::Extensions;
    case Op::ExtInstImport: return Section::Imports;
    case Op::MemoryModel:
    case Op::SamplerImageAddressingModeNV: return Section::MemoryModel;
    case Op::EntryPoint: return Section::EntryPoints;
    case Op::ExecutionMode:
    case Op::ExecutionModeId: return Section::Modes;
    case Op::String:
    case Op::Source:
    case Op::SourceContinued:
    case Op::SourceExtension: return Section::Sources;
    case Op::Name:
    case Op::MemberName: return Section::Names;
    case Op::ModuleProcessed: return Section::Processes;
    case Op::Decorate:
    case Op::DecorateId:
    case Op::DecorateString:
    case Op::MemberDecorate:
    case Op::MemberDecorateIdEXT:
    case Op::MemberDecorateString: return Section::Annotations;
    default: return Section::Globals;
  }
}

Words encode_string(std::string_view text) {
  Words words(text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i) words[i / 4] |= Word{static_cast<unsigned char>(text[i])} << (i % 4 * 8);
  return words;
}

void ModuleBuilder::push(Section which, const Instruction& instruction) {
  if (instruction.result != 0) definitions_[instruction.result] = instruction;
  // Types of these kinds must be unique, so one that was declared by name also serves where it is spelled out.
  const Op op = instruction.op;
  if (op == Op::TypeFunction || op == Op::ExtInstImport)
    interned_.emplace(interning_key(instruction), instruction.result);
  section(which).push_back(instruction);
}

void ModuleBuilder::add(Section section, Instruction instruction) {
  const OpInfo& row = info(instruction.op);
  if (row.group == OpGroup::Glsl || row.group == OpGroup::Cl) {
    const Words set_name = encode_string(row.group == OpGroup::Glsl ? "GLSL.std.450" : "OpenCL.std");
    const Word set = intern({.op = Op::ExtInstImport, .operands = set_name});
    instruction.operands.insert(instruction.operands.begin(), {set, row.code});
    instruction.op = Op::ExtInst;
  }
  push(section, instruction);
}

Word ModuleBuilder::intern(Instruction instruction) {
  const auto [entry, is_new] = interned_.try_emplace(interning_key(instruction));
  if (is_new) {
    entry->second = instruction.result = new_id();
    push(section_of(instruction.op), instruction);
  }
  return entry->second;
}

const Instruction& ModuleBuilder::definition(Word id) const {
  static const Instruction none;
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? none : found->second;
}

bool ModuleBuilder::has(spv::Capability capability) {
  return std::ranges::any_of(section(Section::Capabilities), [&](const Instruction& declared) {
    return declared.operands.front() == static_cast<Word>(capability);
  });
}

void ModuleBuilder::require(spv::Capability capability) {
  if (!has(capability)) add({.op = Op::Capability, .operands = {static_cast<Word>(capability)}});
}

Words ModuleBuilder::words() const {
  Words words = {spirv_magic, version, 0, id_bound_, 0};
  for (const std::vector<Instruction>& instructions : sections_) {
    for (const Instruction& instruction : instructions) {
      const size_t start = words.size();
      words.push_back(info(instruction.op).code);
      if (instruction.type != 0) words.push_back(instruction.type);
      if (instruction.result != 0) words.push_back(instruction.result);
      words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
      words[start] |= static_cast<Word>(words.size() - start) << 16;
    }
  }
  return words;
}

}  // namespace hone::filetests
