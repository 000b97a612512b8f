// The record that every instruction, type, constant and decoration is stored in.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <initializer_list>
#include <span>

#include "grammar/grammar.h"
#include "grammar/limits.h"
#include "support/enum_set.h"
#include "support/errors.h"

namespace hone {

/// An instruction's place in its module's pool, and so also its result. `Value{}` is none.
struct Value {
  uint32_t index;

  explicit operator bool() const { return index != 0; }
  friend bool operator==(Value, Value) = default;
};

using Type = Value;

enum class Flag : uint8_t {
  // Decorations that an instruction must keep.
  NoContraction,
  NonUniform,
  Invariant,  // no decoration of its own: it feeds an output that has one
  // Decorations that an instruction may lose.
  RelaxedPrecision,
  NoSignedWrap,
  NoUnsignedWrap,

  Annotated,   // has names or other decorations
  Decorated,   // has other decorations
  Volatile,    // an access that must happen as written; a variable or type that holds volatile memory
  ReadOnly,    // a variable that nothing changes while the shader runs
  Referenced,  // a global that is named ahead; a function that more than calls and entry points name
  Localized,   // a global variable that others have replaced, or that nothing reads
  Erased,      // no longer part of the module, but not yet freed

  // What a type's values cannot do.
  Opaque,       // go through a phi
  StorageOnly,  // be constants or be computed with: 8 or 16 bits without the capability for arithmetic
  Handle,       // be used outside the block that made them: images and samplers
};

using Flags = EnumSet<Flag, uint16_t>;

inline constexpr Flags obligations = {Flag::NoContraction, Flag::NonUniform, Flag::Invariant};
inline constexpr Flags permissions = {Flag::RelaxedPrecision, Flag::NoSignedWrap, Flag::NoUnsignedWrap};

struct FlagDecoration {
  Flag flag;
  spv::Decoration decoration;
};

inline constexpr std::array<FlagDecoration, 5> flag_decorations = {{
    {Flag::NoContraction, spv::Decoration::NoContraction},
    {Flag::NonUniform, spv::Decoration::NonUniform},
    {Flag::RelaxedPrecision, spv::Decoration::RelaxedPrecision},
    {Flag::NoSignedWrap, spv::Decoration::NoSignedWrap},
    {Flag::NoUnsignedWrap, spv::Decoration::NoUnsignedWrap},
}};

inline bool is_variable(Op op) { return op == Op::Variable || op == Op::UntypedVariableKHR; }

/// A span that can also be written as a braced list in a call.
template <class T>
struct Operands : std::span<const T> {
  using std::span<const T>::span;
  Operands(std::span<const T> all) : std::span<const T>(all) {}
  Operands(std::initializer_list<T> list) : std::span<const T>(list.begin(), list.size()) {}
};

using Ids = Operands<Value>;
using Literals = Operands<Word>;

/// Operands are stored ids first and literals last, so that a pass needs no grammar to find the ids. The writer
/// interleaves them again. Branch targets are not operands: see `Block`.
class Inst {
 public:
  Op op;
  Flags flags;
  Type type;

  /// These may name values that have since been replaced. `Module::operands` gives the replacements.
  std::span<const Value> ids() const { return {storage(), id_count_}; }
  std::span<const Word> literals() const {
    return {reinterpret_cast<const Word*>(storage() + id_count_), literal_count_};
  }

  Value id(size_t index) const {
    expect(index < id_count_, "an instruction has no such id operand");
    return storage()[index];
  }
  Word literal(size_t index) const {
    expect(index < literal_count_, "an instruction has no such literal operand");
    return storage()[id_count_ + index].index;
  }
  template <class Enum>
  Enum literal_as(size_t index) const {
    return static_cast<Enum>(literal(index));
  }

  /// Nearly every instruction has at most this many operands, and these lie in the record itself.
  static constexpr unsigned few = 3;

  /// The first operands, ids or literals, and zero for each that is missing.
  std::array<Value, few> first_words() const { return first(std::min(operand_count(), few)); }
  unsigned operand_count() const { return unsigned{id_count_} + literal_count_; }

  bool has(Flag flag) const { return flags.has(flag); }

  /// Neighbours in a block, where the list is a ring through the label.
  Value next() const { return next_; }
  Value previous() const { return previous_; }

 private:
  friend class Pool;

  /// Masks take the place of branches. Storage is never shorter than `few`.
  std::array<Value, few> first(unsigned count) const {
    static constexpr std::array<uint32_t, size_t{2} * few> window = {~0U, ~0U, ~0U};
    const uint32_t* const masks = window.data() + (few - count);
    const Value* const words = storage();
    return {{{words[0].index & masks[0]}, {words[1].index & masks[1]}, {words[2].index & masks[2]}}};
  }

  Value* storage() const {
    if (operand_count() <= few) return const_cast<Value*>(operands_.data());
    Value* outside = nullptr;
    std::memcpy(static_cast<void*>(&outside), &operands_[1], sizeof(void*));
    return outside;
  }

  Value next_;
  Value previous_;
  uint16_t id_count_;
  uint16_t literal_count_;
  std::array<Value, few> operands_;  // or, in the last two, a pointer to them
};

static_assert(sizeof(Inst) == 32);

}  // namespace hone
