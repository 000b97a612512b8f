// The types of generated programs. Asking for one leaves no trace in the module: it is declared at its first use.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace hone::generator {

enum class Kind : uint8_t { Void, Bool, Int, Float, Vector, Matrix, Array, RuntimeArray, Struct };

struct Type;
using TypeRef = const Type*;

struct Type {
  Kind kind = Kind::Void;
  unsigned width = 0;
  bool is_signed = false;
  /// One for each component, column, element or member. A runtime array has one.
  std::vector<TypeRef> parts{};
  /// Of an array or a struct with offsets and strides: the same type without them.
  TypeRef logical = nullptr;

  bool operator==(const Type&) const = default;

  [[nodiscard]] unsigned count() const { return static_cast<unsigned>(parts.size()); }
  [[nodiscard]] bool is_scalar() const { return parts.empty(); }
  [[nodiscard]] bool is_scalar_or_vector() const { return is_scalar() || kind == Kind::Vector; }
  [[nodiscard]] bool is_aggregate() const { return kind == Kind::Array || kind == Kind::Struct; }
  [[nodiscard]] unsigned scalar_count() const;
  /// Of a scalar, a vector or a matrix.
  [[nodiscard]] TypeRef scalar() const { return is_scalar() ? this : parts[0]->scalar(); }
  [[nodiscard]] bool contains(TypeRef other) const;
  [[nodiscard]] bool contains(Kind other) const;
  /// The width of the narrowest scalar inside. A bool has none.
  [[nodiscard]] unsigned least_width() const;

  /// The bytes that the type takes as a member or an element in a buffer. Generous, so that one layout suits uniform
  /// and storage buffers alike.
  [[nodiscard]] unsigned stride() const;
  [[nodiscard]] unsigned alignment() const;
  [[nodiscard]] unsigned offset(unsigned member) const;
};

class TypeTable {
 public:
  TypeRef nothing() { return intern({}); }
  TypeRef boolean() { return intern({.kind = Kind::Bool}); }
  TypeRef integer(unsigned width, bool is_signed) { return intern({Kind::Int, width, is_signed}); }
  TypeRef floating(unsigned width) { return intern({Kind::Float, width}); }
  TypeRef u32() { return integer(32, false); }
  TypeRef f32() { return floating(32); }
  TypeRef vector(TypeRef scalar, unsigned count) { return repeated(Kind::Vector, scalar, count); }
  TypeRef matrix(TypeRef column, unsigned count) { return repeated(Kind::Matrix, column, count); }
  TypeRef array(TypeRef element, unsigned count) { return repeated(Kind::Array, element, count); }
  TypeRef runtime_array(TypeRef element) { return repeated(Kind::RuntimeArray, element, 1); }
  TypeRef structure(std::vector<TypeRef> members);
  /// A laid-out struct that is distinct from all others, so that it can be decorated as a block.
  TypeRef block(std::vector<TypeRef> members);

  /// `scalar`, or a vector of it if `shape` is one.
  TypeRef shaped(TypeRef scalar, TypeRef shape);
  /// With every integer inside of the given signedness.
  TypeRef with_sign(TypeRef type, bool is_signed);
  /// The twin of `type` that a buffer can hold.
  TypeRef laid_out(TypeRef type);

 private:
  TypeRef repeated(Kind kind, TypeRef part, unsigned count);
  TypeRef intern(const Type& type);

  std::deque<Type> types_;
  std::deque<Type> blocks_;
};

}  // namespace hone::generator
