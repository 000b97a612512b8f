#include "ir/float_modes.h"

#include "ir/constants.h"
#include "ir/decorations.h"

namespace hone {
namespace {

constexpr Freedoms special_values = {Freedom::IgnoreNan, Freedom::IgnoreInf, Freedom::IgnoreZeroSign};
constexpr Freedoms fast_math =
    special_values | Freedoms{Freedom::Reciprocal, Freedom::Contract, Freedom::Reassociate, Freedom::Approximate};
constexpr std::array<unsigned, 3> float_widths = {16, 32, 64};

Freedoms from_mask(uint64_t bits) {
  using enum spv::FPFastMathMode;
  const auto mask = static_cast<Word>(bits);
  if (has_bit(mask, Fast)) return fast_math;
  Freedoms result;
  if (has_bit(mask, NotNaN)) result.add(Freedom::IgnoreNan);
  if (has_bit(mask, NotInf)) result.add(Freedom::IgnoreInf);
  if (has_bit(mask, NSZ)) result.add(Freedom::IgnoreZeroSign);
  if (has_bit(mask, AllowRecip)) result.add(Freedom::Reciprocal);
  if (has_bit(mask, AllowContract)) result.add(Freedom::Contract);
  if (has_bit(mask, AllowReassoc)) result.add(Freedom::Reassociate);
  if (has_bit(mask, AllowTransform)) result.add(Freedom::Approximate);
  return result;
}

/// What one entry point asks for.
class EntryModes {
 public:
  EntryModes() = default;

  void add(const Module& module, const Inst& inst) {
    using enum spv::ExecutionMode;
    const auto which = inst.literal_as<spv::ExecutionMode>(0);
    if (which == FPFastMathDefault && inst.ids().size() == 3) return add_default(module, inst);
    if (inst.literals().size() != 2) return;
    Width& width = widths_[std::min(inst.literal(1) / 32, 2U)];
    switch (which) {
      case DenormPreserve: width.denormals = Denormals::Preserved; break;
      case DenormFlushToZero: width.denormals = Denormals::Flushed; break;
      case SignedZeroInfNanPreserve: width.preserves_special_values = true; break;
      case RoundingModeRTZ: width.rounding = Rounding::TowardZero; break;
      case RoundingModeRTPINTEL:
      case RoundingModeRTNINTEL:
      case FloatingPointModeALTINTEL: width.rounding = Rounding::Unknown; break;
      default: break;
    }
  }

  FloatMode mode(size_t index, bool is_shader) const {
    const Width& width = widths_[index];
    Freedoms allowed = is_shader ? fast_math : Freedoms{};
    if (width.preserves_special_values) allowed = allowed - special_values;
    // Once any type has a default, one without has no liberty.
    if (has_defaults_) allowed = width.by_default;
    return {width.rounding, width.denormals, allowed, fast_math};
  }

 private:
  struct Width {
    Rounding rounding = Rounding::Nearest;
    Denormals denormals = Denormals::Either;
    bool preserves_special_values = false;
    Freedoms by_default;
  };

  void add_default(const Module& module, const Inst& inst) {
    has_defaults_ = true;
    const Inst& type = module[inst.id(1)];
    if (type.op != Op::TypeFloat || type.literals().size() != 1) return;
    // A specialization constant could be anything, and so grants nothing.
    widths_[std::min(type.literal(0) / 32, 2U)].by_default = from_mask(integer_value(module, inst.id(2)).value_or(0));
  }

  std::array<Width, 3> widths_{};
  bool has_defaults_ = false;
};

FloatMode common_mode(const FloatMode& a, const FloatMode& b) {
  return {a.rounding == b.rounding ? a.rounding : Rounding::Unknown,
          a.denormals == b.denormals ? a.denormals : Denormals::Unknown, a.allowed & b.allowed, a.ceiling};
}

/// One for each function that is an entry point, or the defaults if there is none.
Vector<EntryModes> modes_of_entry_points(const Module& module) {
  struct Entry {
    Value function;
    uint32_t index;

    explicit operator bool() const { return bool(function); }
  };
  Vector<EntryModes> entries(module.arena());
  HashTable<Entry> by_function(module.arena(), 0);
  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    if (inst.op != Op::EntryPoint && inst.op != Op::ExecutionMode && inst.op != Op::ExecutionModeId) continue;
    Entry& entry =
        by_function.find(mix_hash(0, inst.id(0).index), [&](Entry other) { return other.function == inst.id(0); });
    if (!entry) {
      entry = {inst.id(0), entries.size()};
      entries.push_back({});
    }
    if (inst.op != Op::EntryPoint) entries[entry.index].add(module, inst);
  }
  if (entries.empty()) entries.push_back({});
  return entries;
}

}  // namespace

FloatModes find_float_modes(const Module& module, bool strict) {
  const Vector<EntryModes> entries = modes_of_entry_points(module);
  const bool is_shader = module.has(Feature::Structured) && !module.has(Feature::Kernel);
  FloatModes modes;
  for (size_t i = 0; i < float_widths.size(); ++i) {
    FloatMode mode = entries[0].mode(i, is_shader);
    for (const EntryModes& entry : entries) mode = common_mode(mode, entry.mode(i, is_shader));
    if (module.has(Feature::FloatModesByFunction)) mode = {Rounding::Unknown, Denormals::Unknown, {}, {}};
    if (strict) mode.allowed = mode.ceiling = {};
    modes.by_width[i] = mode;
  }
  return modes;
}

Freedoms freedoms(const Module& module, Value value, unsigned width) {
  const FloatMode& mode = module.float_modes[width];
  const Inst& inst = module[value];
  Freedoms result = mode.allowed;
  if (inst.has(Flag::Decorated)) {
    const Inst* const flags = find_decoration(module, value, spv::Decoration::FPFastMathMode);
    if (flags) result = from_mask(flags->literal(1)) & mode.ceiling;
  }
  // NoContraction would let special values be ignored, but whoever writes `precise` does not expect that.
  if (inst.flags.has_any({Flag::NoContraction, Flag::Invariant})) result = {};
  if (mode.denormals == Denormals::Either || mode.denormals == Denormals::Preserved) result.add(Freedom::IgnoreFlush);
  if (mode.rounding == Rounding::Nearest) result.add(Freedom::RoundToNearest);
  return result;
}

}  // namespace hone
