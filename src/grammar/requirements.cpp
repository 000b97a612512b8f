#include "grammar/requirements.h"

#include <algorithm>

namespace hone {
namespace {

struct RequirementRow {
  uint64_t key;  // an opcode, or an operand kind above a value
  uint16_t first_capability;
  uint16_t first_extension;
  uint8_t capability_count;
  uint8_t extension_count;
  uint8_t minor_version;
};

#include "grammar/generated/requirements.inc"

Requirements find_requirements(std::span<const RequirementRow> rows, uint64_t key) {
  const auto row = std::ranges::lower_bound(rows, key, {}, &RequirementRow::key);
  if (row == rows.end() || row->key != key) return {};
  return {{capability_lists + row->first_capability, row->capability_count},
          {extension_lists + row->first_extension, row->extension_count},
          spirv_version(1, row->minor_version)};
}

}  // namespace

Requirements requirements(Op op) { return find_requirements(op_requirements, static_cast<uint64_t>(op)); }

Requirements requirements(OperandKind kind, Word value) {
  return find_requirements(enumerant_requirements, static_cast<uint64_t>(kind) << 32 | value);
}

std::string_view extension_name(uint16_t extension) { return extension_letters + extension; }

}  // namespace hone
