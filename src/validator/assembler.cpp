// Assembly to and from words, for the command's input and output.
#include <cstring>

#include "os/plugins.h"
#include "validator/tools.h"

namespace hone::validator {
namespace {

Verdict deliver(const void* data, size_t bytes, Destination destination) {
  void* const room = destination.allocate(destination.owner, bytes);
  if (room == nullptr) return {.outcome = Outcome::OutOfMemory};
  std::memcpy(room, data, bytes);
  return {};
}

}  // namespace

HONE_PLUGIN_EXPORT Assemble hone_assemble_1;
HONE_PLUGIN_EXPORT Disassemble hone_disassemble_1;

void hone_assemble_1(const char* target_env, const char* text, size_t size, Destination words, Verdict* verdict) {
  *verdict = in_environment(target_env, [&](spv_context context) {
    constexpr uint32_t options = SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS;
    spv_binary made = nullptr;
    spv_diagnostic found = nullptr;
    const spv_result_t result = spvTextToBinaryWithOptions(context, text, size, options, &made, &found);
    const auto binary = own(made, spvBinaryDestroy);
    if (result != SPV_SUCCESS) return rejection(found, found ? found->position.line + 1 : 1);
    spvDiagnosticDestroy(found);
    return deliver(binary->code, binary->wordCount * sizeof(uint32_t), words);
  });
}

void hone_disassemble_1(const char* target_env, const uint32_t* words, size_t word_count, Destination text,
                        Verdict* verdict) {
  *verdict = in_environment(target_env, [&](spv_context context) {
    constexpr uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text made = nullptr;
    spv_diagnostic found = nullptr;
    const spv_result_t result = spvBinaryToText(context, words, word_count, options, &made, &found);
    const auto assembly = own(made, spvTextDestroy);
    if (result != SPV_SUCCESS) return rejection(found, 0);
    spvDiagnosticDestroy(found);
    return deliver(assembly->str, assembly->length, text);
  });
}

}  // namespace hone::validator
