#include "binary/plain_forms.h"

#include "ir/effects.h"

namespace hone {
namespace {

PlainForm plain_form_of(Op op) {
  const OpInfo& about = info(op);
  const bool computes = about.has_type && (effect(op) == Effect::Pure || effect(op) == Effect::Derivative);
  if (!computes && op != Op::Load && op != Op::Store) return {};

  constexpr uint8_t many = 64;
  const auto least = static_cast<uint8_t>(1 + about.has_type + about.has_result + about.required);
  if (about.tail == OperandTail::Ids) return {op, least, many, UINT8_MAX};
  if (about.tail == OperandTail::Literals) return {op, least, many, about.leading_ids};
  // Without its optional operands.
  return about.leading_ids == about.required ? PlainForm{op, least, 1, about.leading_ids} : PlainForm{};
}

}  // namespace

const PlainForms& plain_forms() {
  static const PlainForms forms = [] {
    PlainForms all;
    for (Word code = 0; code < all.size(); ++code) {
      if (const std::optional<Op> op = core_op(code)) all[code] = plain_form_of(*op);
    }
    return all;
  }();
  return forms;
}

}  // namespace hone
