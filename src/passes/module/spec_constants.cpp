// Sets and freezes the defaults of specialization constants.
//
//   %k = SpecConstant u32 1 !SpecId 3   =>   %k = SpecConstant u32 7 !SpecId 3   =>   %k = Constant u32 7
#include "passes/module/spec_constants.h"

#include <charconv>
#include <memory>

#include "analysis/cache.h"
#include "hone/hone.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "passes/module/conversions.h"
#include "passes/module/scalar_text.h"

namespace hone {
namespace {

std::optional<Op> frozen_opcode(Op op) {
  switch (op) {
    case Op::SpecConstant: return Op::Constant;
    case Op::SpecConstantTrue: return Op::ConstantTrue;
    case Op::SpecConstantFalse: return Op::ConstantFalse;
    case Op::SpecConstantDataKHR: return Op::ConstantDataKHR;
    case Op::SpecConstantStringAMDX: return Op::ConstantStringAMDX;
    default: return std::nullopt;
  }
}

struct NewDefault {
  Word id;
  std::string_view text;
  bool is_found = false;
};

/// In ascending order of id.
Vector<NewDefault> parse_defaults(Arena& arena, std::string_view list) {
  constexpr std::string_view blanks = " \t\n\v\f\r";
  const std::string flag = "--set-spec-const-default-value ";
  Vector<NewDefault> defaults(arena);
  for (size_t start = list.find_first_not_of(blanks); start < list.size();) {
    const std::string_view pair = list.substr(start, list.find_first_of(blanks, start) - start);
    start = list.find_first_not_of(blanks, start + pair.size());
    const size_t colon = pair.find(':');
    const std::optional<uint64_t> id = parse_integer(pair.substr(0, colon), 32, false);
    if (!id || std::ranges::count(pair, ':') != 1 || pair.ends_with(':'))
      throw InputError(flag + "takes pairs of the form ID:VALUE, and '" + std::string(pair) + "' is not one");
    defaults.push_back({static_cast<Word>(*id), pair.substr(colon + 1)});
  }
  std::ranges::sort(defaults, {}, &NewDefault::id);
  const NewDefault* const twice = std::ranges::adjacent_find(defaults, {}, &NewDefault::id);
  if (twice != defaults.end()) throw InputError(flag + "has two values for id " + std::to_string(twice->id));
  return defaults;
}

/// Words in hexadecimal, with commas between them. Empty if the text is anything else.
Vector<Word> parse_hex_words(Arena& arena, std::string_view text) {
  Vector<Word> words(arena);
  for (size_t start = 0; start <= text.size();) {
    std::string_view digits = text.substr(start, text.find(',', start) - start);
    start += digits.size() + 1;
    if (digits.starts_with("0x")) digits.remove_prefix(2);
    const char* const end = std::to_address(digits.end());
    const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, *words.extend(1), 16);
    if (error != std::errc{} || stop != end) return Vector<Word>(arena);
  }
  return words;
}

/// An index past the end of an array is invalid even in code that never runs, and any other will do.
void repair_literal_indices(Function& function) {
  Module& module = function.module();
  Vector<Word> path(module.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Inst& inst = module[value];
      if (inst.op != Op::CompositeExtract && inst.op != Op::CompositeInsert) continue;
      Type type = module.type(module.operand(value, inst.op == Op::CompositeInsert ? 1 : 0));
      path.clear();
      for (const Word index : inst.literals()) {
        const bool is_array = module.op(type) == Op::TypeArray;
        const uint32_t count = member_count(module, type);
        path.push_back(is_array && count != 0 && index >= count ? 0 : index);
        type = is_array ? module[type].id(0) : member_type(module, type, index);
      }
      const Literals repaired(path.begin(), path.size());
      if (!std::ranges::equal(repaired, inst.literals())) function.rewrite(value, inst.op, inst.ids(), repaired);
    }
  }
}

}  // namespace

bool set_default_from_text(Module& module, Value constant, std::string_view text) {
  if (text.starts_with('#')) return set_default(module, constant, parse_hex_words(module.arena(), text.substr(1)));
  const Inst& type = module[module.type(constant)];
  const std::optional<uint64_t> bits = parse_scalar(type, text);
  if (!bits) return false;
  const std::array<Word, 2> words = {static_cast<Word>(*bits), static_cast<Word>(*bits >> 32)};
  return set_default(module, constant, {words.data(), type.op != Op::TypeBool && type.literal(0) > 32 ? 2U : 1U});
}

std::optional<Word> spec_id(const Module& module, Value global) {
  if (!frozen_opcode(module.op(global))) return std::nullopt;
  const Inst* const decoration = find_decoration(module, global, spv::Decoration::SpecId);
  return decoration ? std::optional(decoration->literal(1)) : std::nullopt;
}

bool set_default(Module& module, Value constant, std::span<const Word> words) {
  const Inst& inst = module[constant];
  const Inst& type = module[inst.type];
  if (words.empty() || words.size() > max_members) return false;
  if (inst.op == Op::SpecConstantDataKHR) {
    // Its length may be a specialization constant too, so there is no size to check.
    module.rewrite(constant, inst.op, {}, words);
  } else if (type.op == Op::TypeBool) {
    const bool is_true = std::ranges::any_of(words, [](Word word) { return word != 0; });
    module.rewrite(constant, is_true ? Op::SpecConstantTrue : Op::SpecConstantFalse, {}, {});
  } else {
    if (inst.op != Op::SpecConstant || !is_scalar_type(type) || words.size() != (type.literal(0) + 31) / 32)
      return false;
    // A narrow signed integer fills its word with the sign; anything else, with zeros.
    const uint64_t given = uint64_t{words.back()} << 32 | words.front();
    const bool is_signed = type.op == Op::TypeInt && type.literal(1) != 0;
    const uint64_t bits =
        is_signed ? static_cast<uint64_t>(sign_extend(given, type.literal(0))) : low_bits(given, type.literal(0));
    const std::array<Word, 2> literals = {static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
    module.rewrite(constant, inst.op, {}, Literals(literals.data(), words.size()));
  }
  module.note_change();
  return true;
}

void freeze(Module& module, Value global) {
  const Inst& inst = module[global];
  const std::optional<Op> op = frozen_opcode(inst.op);
  // Passes take a true or a false for a boolean without a look at its type.
  if (!op || inst.literals().empty() != (module.op(inst.type) == Op::TypeBool)) return;
  module.rewrite(global, *op, {}, inst.literals());
  module.remove_annotations_if(global, [](const Inst& annotation) {
    return annotation.op == Op::Decorate && annotation.literal_as<spv::Decoration>(0) == spv::Decoration::SpecId;
  });
  module.offer(global);
  module.note_change();
}

void note_new_constants(Module& module) {
  module.workgroup_size.reset();
  for (Function* function : module.functions()) {
    drop_analyses(*function);
    repair_indices(*function);
    repair_literal_indices(*function);
  }
}

void check_spec_defaults(std::string_view value) {
  Arena arena;
  parse_defaults(arena, value);
}

void set_spec_defaults(Module& module, const Request& request) {
  Vector<NewDefault> defaults = parse_defaults(module.arena(), request.value);
  const auto ignore = [&](const NewDefault& given, const char* cause) {
    request.result.warnings.push_back("the default value " + std::to_string(given.id) + ":" + std::string(given.text) +
                                      " is ignored, since " + cause);
  };
  for (const Value global : module.globals) {
    const std::optional<Word> id = spec_id(module, global);
    if (!id) continue;
    NewDefault* const given = std::ranges::lower_bound(defaults, *id, {}, &NewDefault::id);
    if (given == defaults.end() || given->id != *id) continue;
    given->is_found = true;
    if (!set_default_from_text(module, global, given->text)) ignore(*given, "it does not fit the constant's type");
  }
  for (const NewDefault& given : defaults) {
    if (!given.is_found) ignore(given, "no specialization constant has that id");
  }
}

void freeze_spec_constants(Module& module, const Request& /*request*/) {
  const uint64_t epoch = module.epoch();
  for (const Value global : module.globals) freeze(module, global);
  if (module.epoch() != epoch) note_new_constants(module);
}

void fold_spec_constants(Module& module, const Request& /*request*/) { fold_spec_expressions(module); }

}  // namespace hone
