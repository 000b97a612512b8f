// Variables of one nested type that are copied to each other, and that are used only in part: some levels have only
// constant indices, and some elements, members and components are never read.

#include <algorithm>
#include <map>

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/memory.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

// The parts that may be read are always defined. The others may hold anything, so they are only ever copied.
class ArrayGroup {
 public:
  explicit ArrayGroup(Body& body) : body_(body) {}

  void write() {
    for (unsigned count = random_.pick({1U, 1U, 2U, 2U, 3U}); count > 0; --count) add_variable();
    const bool is_read = random_.chance(88);
    for (unsigned steps = random_.between(2, 5); steps > 0; --steps) {
      somewhere(body_, [&] {
        switch (random_.below(8)) {
          case 0: return interlude(body_);
          case 1:
          case 2: return copy_part();
          case 3: return is_read ? read_part() : store_anywhere();
          default: return store_anywhere();
        }
      });
    }
    for (unsigned reads = is_read ? random_.between(1, 3) : 0; reads > 0; --reads) read_part();
    if (is_all_read(type_) && random_.chance(25)) body_.scope().places.push_back(random_.pick(variables_));
  }

 private:
  struct Level {
    Words read;               // the indices of the parts that may be read
    bool is_dynamic = false;  // and then those are the first few
  };

  // With constant indices alone, the variables would just be promoted to values.
  TypeRef draw_dynamic_level() {
    std::vector<TypeRef> arrays;
    for (TypeRef type = type_; type->is_aggregate(); type = std::ranges::max(type->parts, {}, &Type::scalar_count)) {
      if (type->kind == Kind::Array && type->count() > 1) arrays.push_back(type);
    }
    return arrays.empty() || random_.chance(12) ? nullptr : random_.pick(arrays);
  }

  const Level& level(TypeRef type) {
    Level& level = levels_[type];
    if (!level.read.empty()) return level;
    level.is_dynamic = type == dynamic_level_ || (type->kind != Kind::Struct && random_.chance(12));
    const bool has_gaps = !level.is_dynamic && random_.chance(35);
    const unsigned end = random_.chance(50)
                             ? type->count()
                             : random_.between(std::min(type->count(), level.is_dynamic ? 2U : 1U), type->count());
    for (unsigned i = 0; i < end; ++i) {
      if (i + 1 == end || !has_gaps || random_.chance(50)) level.read.push_back(i);
    }
    return level;
  }

  bool is_all_read(TypeRef type) {
    return type->is_scalar() || (level(type).read.size() == type->count() &&
                                 std::ranges::all_of(type->parts, [&](TypeRef part) { return is_all_read(part); }));
  }

  void add_variable() {
    const Id initializer = random_.chance(25) ? random_constant(body_.program, type_).id : 0;
    const Place variable = new_variable_anywhere(body_, type_, initializer);
    if (!variables_.empty() && random_.chance(60)) {
      copy(variable, variables_.back());
    } else if (initializer == 0) {
      define_read_parts(variable);
    }
    variables_.push_back(variable);
  }

  void define_read_parts(const Place& place) {
    if (place.type->is_scalar() || random_.chance(place.type->kind == Kind::Vector ? 75 : 25)) {
      store(body_, place, bounded_operand(body_, place.type));
      return;
    }
    for (const Word index : level(place.type).read) define_read_parts(part_of(body_, place, {index}));
  }

  Id index_into(TypeRef type, Word index, size_t limit) {
    if (!level(type).is_dynamic || random_.chance(15)) return constant_index(body_, index);
    return dynamic_index(body_, static_cast<unsigned>(limit)).id;
  }

  Place readable_part(unsigned stop_percent) {
    const Place variable = random_.pick(variables_);
    TypeRef type = type_;
    Words indices;
    while (!type->is_scalar() && !random_.chance(stop_percent)) {
      const Word index = random_.pick(level(type).read);
      indices.push_back(index_into(type, index, level(type).read.size()));
      type = type->parts[index];
    }
    return chain(body_, variable, type, indices);
  }

  Place any_part(TypeRef wanted) {
    const Place variable = random_.pick(variables_);
    TypeRef type = type_;
    Words indices;
    for (const Word index : path_to(random_, type, wanted)) {
      indices.push_back(index_into(type, index, type->count()));
      type = type->parts[index];
    }
    return chain(body_, variable, type, indices);
  }

  void read_part() {
    Value value = load_raw(body_, readable_part(20));
    while (!is_all_read(value.type) || (value.type->is_aggregate() && random_.chance(70))) {
      const Words& read = level(value.type).read;
      const Word index = random_.pick(read);
      if (value.type->kind == Kind::Vector && random_.chance(40)) {
        const TypeRef pair = body_.types.vector(value.type->scalar(), 2);
        value = emit_value(body_, Op::VectorShuffle, pair, {value.id, value.id, index, random_.pick(read)});
        break;
      }
      value = emit_value(body_, Op::CompositeExtract, value.type->parts[index], {value.id, index});
    }
    observe_value(body_, define(body_, value));
  }

  void store_anywhere() {
    const Value value = bounded_operand(body_, random_part(random_, type_));
    store(body_, any_part(value.type), value);
  }

  void copy_part() {
    const Place from = readable_part(45);
    const Place to = any_part(from.type);
    copy(to, from);
  }

  void copy(const Place& to, const Place& from) {
    if (random_.chance(40)) {
      copy_place(body_, to, from);
    } else {
      store(body_, to, load_raw(body_, from));
    }
  }

  Body& body_;
  Random& random_ = body_.random;
  TypeRef type_ = draw_nested_type(body_, random_.pick({0U, 2U, 2U}));
  TypeRef dynamic_level_ = draw_dynamic_level();
  std::vector<Place> variables_;
  std::map<TypeRef, Level> levels_;
};

}  // namespace

bool work_on_arrays(Body& body) {
  ArrayGroup(body).write();
  return true;
}

}  // namespace hone::generator
