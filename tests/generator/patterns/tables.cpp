// Arrays that hold constants and are indexed at run time, and arrays that only seem to.

#include "generator/constants.h"
#include "generator/expressions.h"
#include "generator/globals.h"
#include "generator/memory.h"
#include "generator/patterns/constructs.h"
#include "generator/patterns/patterns.h"
#include "generator/results.h"

namespace hone::generator {
namespace {

// A table of these fits in the bits of one integer, or just fails to.
Value tiny_entry(Body& body, TypeRef type, unsigned limit, unsigned below_zero) {
  const int number = static_cast<int>(body.random.below(limit)) - static_cast<int>(below_zero);
  if (type->kind == Kind::Float) return float_constant(body.program, type, 4 * number);
  return integer_constant(body.program, type, static_cast<uint64_t>(int64_t{number}));
}

Words draw_entries(Body& body, TypeRef table) {
  const TypeRef element = table->parts[0];
  const bool is_tiny = (element->kind == Kind::Int || element->kind == Kind::Float) && body.random.chance(50);
  const unsigned limit = body.random.pick({2U, 4U, 5U, 16U, 17U});
  const unsigned below_zero = body.random.pick({0U, 0U, 1U, limit / 2});
  Words entries;
  while (entries.size() < table->count()) {
    entries.push_back(
        (is_tiny ? tiny_entry(body, element, limit, below_zero) : random_constant(body.program, element)).id);
  }
  return entries;
}

Place make_table(Body& body, TypeRef type, const Words& entries) {
  const auto declare = [&](Id initializer) {
    return body.random.chance(75) ? new_variable(body, type, initializer)
                                  : private_variable(body.program, type, initializer);
  };
  if (type->count() <= 8 && body.random.chance(40)) {
    const Place table = declare(0);
    const unsigned first = body.random.pick({0U, 0U, 1U});
    for (unsigned i = first; i < first + type->count(); ++i) {
      const unsigned index = i % type->count();
      store(body, part_of(body, table, {index}), {entries[index], type->parts[0]});
    }
    return table;
  }
  const Id whole = body.module.constant(Op::ConstantComposite, type, entries);
  if (body.random.chance(40)) return declare(whole);
  const Place table = declare(0);
  store(body, table, {whole, type});
  return table;
}

void look_up(Body& body, const Place& table) {
  somewhere(body, [&] { observe_value(body, load_part(body, table, 85)); });
}

void spoil_table(Body& body, const Place& table) {
  if (body.random.chance(40)) look_up(body, table);
  somewhere(body, [&] {
    const TypeRef type = body.random.chance(25) ? table.type : random_part(body.random, table.type);
    const Value value = body.random.chance(70) ? random_constant(body.program, type) : bounded_operand(body, type);
    store(body, reach(body, table, type, 30), value);
  });
}

}  // namespace

bool look_up_in_table(Body& body) {
  Random& random = body.random;
  TypeRef element = random_type(body);
  while (element->scalar_count() > 6) element = random.pick(element->parts);
  const unsigned length =
      element->is_scalar() ? random.pick({2U, 3U, 4U, 7U, 8U, 8U, 16U, 17U, 33U}) : random.between(2, 6);
  const TypeRef type = body.types.array(element, length);
  Words entries = draw_entries(body, type);
  do {
    const Place table = make_table(body, type, entries);
    if (random.chance(30)) spoil_table(body, table);
    for (unsigned count = random.between(1, 2); count > 0; --count) look_up(body, table);
    if (length <= 8 && random.chance(10)) body.scope().places.push_back(table);
    // The next table is the same, or nearly.
    if (random.chance(50)) entries.back() = random_constant(body.program, element).id;
  } while (random.chance(25));
  return true;
}

}  // namespace hone::generator
