#include "generator/types.h"

#include <algorithm>
#include <utility>

namespace hone::generator {
namespace {

unsigned round_up(unsigned bytes, unsigned alignment) { return (bytes + alignment - 1) / alignment * alignment; }

}  // namespace

bool Type::contains(TypeRef other) const {
  return this == other || std::ranges::any_of(parts, [&](TypeRef part) { return part->contains(other); });
}

bool Type::contains(Kind other) const {
  return kind == other || std::ranges::any_of(parts, [&](TypeRef part) { return part->contains(other); });
}

unsigned Type::scalar_count() const {
  unsigned total = is_scalar() ? 1 : 0;
  for (const TypeRef part : parts) total += part->scalar_count();
  return total;
}

unsigned Type::least_width() const {
  unsigned least = is_scalar() ? width : 64;
  for (const TypeRef part : parts) least = std::min(least, part->least_width());
  return least;
}

unsigned Type::alignment() const {
  unsigned bytes = kind == Kind::Vector && scalar()->width == 64 ? 32 : 16;
  for (const TypeRef part : parts) bytes = std::max(bytes, part->alignment());
  return bytes;
}

unsigned Type::offset(unsigned member) const {
  unsigned bytes = 0;
  for (unsigned i = 0; i < member; ++i) bytes = round_up(bytes + parts[i]->stride(), parts[i + 1]->alignment());
  return bytes;
}

unsigned Type::stride() const {
  if (is_scalar_or_vector()) return alignment();
  return round_up(offset(count() - 1) + parts.back()->stride(), alignment());
}

TypeRef TypeTable::structure(std::vector<TypeRef> members) {
  return intern({.kind = Kind::Struct, .parts = std::move(members)});
}

TypeRef TypeTable::block(std::vector<TypeRef> members) {
  return &blocks_.emplace_back(*laid_out(structure(std::move(members))));
}

TypeRef TypeTable::shaped(TypeRef scalar, TypeRef shape) {
  return shape->is_scalar() ? scalar : vector(scalar, shape->count());
}

TypeRef TypeTable::with_sign(TypeRef type, bool is_signed) {
  Type changed = *type;
  if (type->kind == Kind::Int) changed.is_signed = is_signed;
  for (TypeRef& part : changed.parts) part = with_sign(part, is_signed);
  return intern(changed);
}

TypeRef TypeTable::laid_out(TypeRef type) {
  if (type->is_scalar_or_vector() || type->kind == Kind::Matrix) return type;
  Type twin = *type;
  twin.logical = type;
  for (TypeRef& part : twin.parts) part = laid_out(part);
  return intern(twin);
}

TypeRef TypeTable::repeated(Kind kind, TypeRef part, unsigned count) {
  return intern({.kind = kind, .parts = std::vector(count, part)});
}

TypeRef TypeTable::intern(const Type& type) {
  const auto known = std::ranges::find(types_, type);
  return known != types_.end() ? &*known : &types_.emplace_back(type);
}

}  // namespace hone::generator
