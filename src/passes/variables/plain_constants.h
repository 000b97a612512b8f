// Constants that can be taken apart down to their last scalar.
#pragma once

#include "ir/constants.h"
#include "ir/types.h"
#include "ir/value_map.h"

namespace hone {

/// Types that nest deeper are left as they are. This bounds each recursion over a type or a constant.
inline constexpr unsigned max_type_depth = 32;

inline Value zero_of(Module& module, Type type) {
  const Value scalar = scalar_constant(module, type, 0);
  return scalar ? scalar : module.intern(Op::ConstantNull, type);
}

class PlainConstants {
 public:
  explicit PlainConstants(Module& module) : module_(module), verdicts_(module) {}

  /// Whether `value` is made only of numbers, nulls and undefined members, each of the type that its place asks for.
  bool contains(Value value, unsigned depth = 0) {
    const Inst& inst = module_[value];
    if (inst.op == Op::ConstantNull || inst.op == Op::Undef) return true;
    if (inst.op != Op::ConstantComposite) return scalar_bits(module_, value).has_value();
    if (verdicts_[value] == Unknown) {
      bool is_plain =
          depth < max_type_depth && !inst.ids().empty() && inst.ids().size() == member_count(module_, inst.type);
      for (uint32_t i = 0; is_plain && i < inst.ids().size(); ++i) {
        is_plain = module_.type(inst.id(i)) == member_type(module_, inst.type, i) && contains(inst.id(i), depth + 1);
      }
      verdicts_.set(value, is_plain ? Plain : NotPlain);
    }
    return verdicts_[value] == Plain;
  }

 private:
  enum Verdict : uint32_t { Unknown, Plain, NotPlain };

  Module& module_;
  ValueMap<Verdict> verdicts_;
};

}  // namespace hone
