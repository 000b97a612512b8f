// Reading and giving the names of objects. What has none has the empty name.
#pragma once

#include <string>

#include "grammar/operand_walk.h"
#include "ir/module.h"

namespace hone {

inline std::string name_of(const Module& module, Value object) {
  std::string text;
  module.for_each_annotation(object, [&](Value annotation) {
    if (module.op(annotation) == Op::Name) text = decode_string(module[annotation].literals());
  });
  return text;
}

inline std::string member_name(const Module& module, Type structure, Word member) {
  std::string text;
  module.for_each_annotation(structure, [&](Value annotation) {
    const Inst& inst = module[annotation];
    if (inst.op == Op::MemberName && inst.literal(0) == member) text = decode_string(inst.literals().subspan(1));
  });
  return text;
}

/// For an object without a name. One that no instruction could hold is left out.
inline void set_name(Module& module, Value object, std::string_view text) {
  if (text.empty() || text.size() / 4 + 3 > max_instruction_words) return;
  Vector<Word> words(module.arena(), text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i) words[i / 4] |= Word{static_cast<uint8_t>(text[i])} << (i % 4 * 8);
  module.annotate(object, module.create(Op::Name, {}, {}, words));
}

}  // namespace hone
