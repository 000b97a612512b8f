// Fixes the specialization constant that an id or a name stands for, and no other.
//
//   --specialize k=7:   %k = SpecConstant u32 1 !SpecId 3   =>   %k = Constant u32 7
//
// As in Vulkan, a value goes to every constant with the same id: a workgroup size often shares its id with a named one.
#include "ir/constants.h"
#include "ir/names.h"
#include "passes/module/conversions.h"
#include "passes/module/spec_constants.h"
#include "support/parse_number.h"

namespace hone {
namespace {

struct Assignment {
  explicit Assignment(std::string_view text) : whole(text), constant(text.substr(0, text.rfind('='))) {
    if (constant.empty() || constant.size() + 1 >= text.size())
      throw InputError("--specialize takes ID=VALUE or NAME=VALUE, not '" + std::string(text) + "'");
    value = text.substr(constant.size() + 1);
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(std::string("--specialize ").append(whole).append(": ").append(cause));
  }

  std::string_view whole;
  std::string_view constant;
  std::string_view value;
};

Word id_in(const Module& module, const Assignment& assignment) {
  if (const std::optional<Word> number = parse_number(assignment.constant)) return *number;
  const std::string quoted = std::string("'").append(assignment.constant).append("'");
  std::optional<Word> found;
  for (const Value global : module.globals) {
    const std::optional<Word> id = spec_id(module, global);
    if (!id || name_of(module, global) != assignment.constant) continue;
    if (found && found != id)
      assignment.refuse(quoted + " names both id " + std::to_string(*found) + " and id " + std::to_string(*id));
    found = id;
  }
  if (!found) assignment.refuse("no specialization constant is named " + quoted + ", or it is already fixed");
  return *found;
}

/// The assembler reads 010 as 8, which few would expect.
bool looks_octal(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

std::string describe_type(const Inst& type) {
  if (type.op == Op::TypeBool) return "a boolean";
  if (!is_scalar_type(type)) return "its type";
  const char* const kind = type.op == Op::TypeFloat ? "a float"
                           : type.literal(1) != 0   ? "a signed integer"
                                                    : "an unsigned integer";
  return std::string(kind) + " of " + std::to_string(type.literal(0)) + " bits";
}

}  // namespace

void check_specialization(std::string_view value) { static_cast<void>(Assignment(value)); }

void specialize(Module& module, const Request& request) {
  const Assignment assignment(request.value);
  const Word id = id_in(module, assignment);
  const uint64_t epoch = module.epoch();
  for (const Value global : module.globals) {
    if (spec_id(module, global) != id) continue;
    const Inst& type = module[module.type(global)];
    std::string_view text = assignment.value;
    if (type.op == Op::TypeBool && (text == "0" || text == "1")) text = text == "1" ? "true" : "false";
    if (type.op == Op::TypeInt && looks_octal(text)) assignment.refuse("write the number without a leading 0");
    if (!set_default_from_text(module, global, text))
      assignment.refuse(std::string("'").append(text).append("' does not fit ").append(describe_type(type)));
    freeze(module, global);
  }
  if (module.epoch() == epoch)
    assignment.refuse("no specialization constant has the id " + std::to_string(id) + ", or it is already fixed");
  note_new_constants(module);
}

// This waits until the end, since an array without elements does no harm in code that has gone.
void check_array_lengths(Module& module, const Request& /*request*/) {
  for (const Value global : module.globals) {
    if (module.op(global) != Op::TypeArray) continue;
    const Value length = module.operand(global, 1);
    const std::optional<uint64_t> bits = integer_value(module, length);
    if (!bits) continue;
    const Inst& type = module[module.type(length)];
    if (*bits != 0 && (type.literal(1) == 0 || sign_extend(*bits, type.literal(0)) > 0)) continue;
    throw InputError("with these values the array type %" + std::to_string(module.source_id(global)) +
                     " has no elements");
  }
}

}  // namespace hone
