#include "check/describe.h"

#include <array>
#include <charconv>

#include "check/run/float_format.h"

namespace hone::check {
namespace {

using std::to_string;

std::string enumerant_name(OperandKind kind, Word value) {
  const Enumerant* enumerant = find_enumerant(kind, value);
  return enumerant ? std::string(name(*enumerant)) : to_string(value);
}

template <class... Arguments>
std::string format_number(Arguments... arguments) {
  std::array<char, 32> letters{};
  return {letters.data(), std::to_chars(letters.data(), letters.data() + letters.size(), arguments...).ptr};
}

std::string describe_slot(const Place& place, const Regions& regions) {
  const std::string component = "component " + to_string(place.index) + " of ";
  const uint64_t vertex = place.element & low_bits(32);
  const std::string of_vertex = vertex == 0 ? "" : ", element " + to_string(vertex);
  const std::string in_call = place.element == 0 ? "" : " in the second call";
  switch (place.kind) {
    case Place::Discarded: return "whether the fragment is discarded";
    case Place::EffectCount: return "the number of effects";
    case Place::Effect: return place.index == 0 ? "the instruction" : "operand " + to_string(place.index - 1);
    case Place::Location: return component + "the output at location " + to_string(place.number) + of_vertex;
    case Place::BuiltIn:
      return component + "the output " + enumerant_name(OperandKind::BuiltIn, place.number) + of_vertex;
    case Place::Payload: return component + "the " + enumerant_name(OperandKind::StorageClass, place.number);
    case Place::Linked: return component + "a linked variable";
    case Place::Result: return component + "the result" + in_call;
    case Place::Argument: return component + "what argument " + to_string(place.number) + " points to" + in_call;
    case Place::Memory: break;
  }
  return regions.describe(place.element);
}

}  // namespace

std::string describe_entry(const Entry& entry) {
  const std::string kind =
      entry.model ? enumerant_name(OperandKind::ExecutionModel, static_cast<Word>(*entry.model)) + " entry point"
                  : "function";
  return kind + " \"" + entry.name + '"';
}

std::string describe_place(const Place& place, const Regions& regions) {
  std::string text = describe_slot(place, regions);
  if (place.effect != 0) text += " at effect " + to_string(place.effect);
  if (place.lane != Place::no_lane) text += " of invocation " + to_string(place.lane);
  return text;
}

std::string describe_value(Cell cell, Scalar scalar) {
  if (!cell.defined()) return "undefined";
  if (scalar == Scalar::Bool) return cell.bits != 0 ? "true" : "false";
  if (scalar == Scalar::F64) return format_number(decode_float(cell.bits, scalar));
  if (is_float(scalar)) return format_number(static_cast<float>(decode_float(cell.bits, scalar)));
  const int64_t value = sign_extend(cell.bits, bit_width(scalar));
  return is_integer(scalar) && value > -65536 && value < 65536 ? to_string(value) : "0x" + format_number(cell.bits, 16);
}

std::string describe_observation(const Place& place, Cell cell, Scalar scalar) {
  if (place.kind != Place::Effect || place.index != 0) return describe_value(cell, scalar);
  return cell.bits < op_count ? "Op" + std::string(name(Op(cell.bits))) : "a call of an import";
}

std::string describe_loss(const Loss& loss, const Module& module) {
  return module.describe(loss.instruction) + " " + loss.what;
}

}  // namespace hone::check
