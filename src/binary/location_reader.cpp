#include "binary/location_reader.h"

namespace hone {

Value LocationReader::operand(size_t index) {
  if (index >= decoder_.operands().size()) decoder_.fail("an operand is missing");
  const Word id = decoder_.operands()[index];
  const IdEntry& entry = decoder_.entry(id);
  if (entry.is_undefined()) decoder_.fail_id(id, "is not defined");
  if (entry.state != IdState::Value || entry.home != IdEntry::everywhere)
    decoder_.fail_id(id, "cannot describe a source location");
  return entry.value;
}

void LocationReader::read_line() {
  const bool has_line = decoder_.op() == Op::Line;
  current_.file = has_line ? operand(0) : Value{};
  current_.line = has_line ? decoder_.operands()[1] : 0;
  current_.column = has_line ? decoder_.operands()[2] : 0;
  is_new_ = true;
}

bool LocationReader::read_debug_location() {
  constexpr size_t first = 2;  // after the set and the number
  switch (static_cast<spv::DebugOp>(decoder_.operands()[1])) {
    case spv::DebugOp::Line:
      for (size_t i = 0; i < current_.debug_line.size(); ++i) current_.debug_line[i] = operand(first + i);
      break;
    case spv::DebugOp::NoLine: current_.debug_line = {}; break;
    case spv::DebugOp::Scope:
      current_.scope = operand(first);
      current_.inlined_at = decoder_.operands().size() > first + 1 ? operand(first + 1) : Value{};
      break;
    case spv::DebugOp::NoScope: current_.scope = current_.inlined_at = {}; break;
    default: return false;
  }
  if (operand(0) != module_.debug_import)
    decoder_.give_up("lines and scopes come from a second set of debug information");
  module_.debug_void = decoder_.result_type();
  decoder_.define_without_record(IdState::Nothing);
  is_new_ = true;
  return true;
}

void LocationReader::settle() {
  is_new_ = false;
  id_ = current_ == Location{} ? 0 : module_.add_location(current_);
}

}  // namespace hone
