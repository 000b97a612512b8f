#include "ir/pool.h"

namespace hone {

namespace {

constexpr uint32_t side_table_step = 512;

uint32_t capacity_for(size_t expected_size) {
  constexpr size_t least = 16384;
  constexpr size_t most = size_t{1} << 30;
  constexpr size_t usual_growth = 6;
  if (expected_size > most / usual_growth) throw std::bad_alloc();
  return static_cast<uint32_t>(std::bit_ceil(std::max(least, usual_growth * expected_size)));
}

/// For the side tables, which can move but then leave a copy behind. Inlining multiplies only small modules.
size_t room_for(size_t expected_size) {
  constexpr size_t usual_gain = 65536;
  return std::min<size_t>(capacity_for(expected_size), expected_size + usual_gain);
}

}  // namespace

Pool::Pool(Arena& arena, size_t expected_size)
    : map_tables(arena, room_for(expected_size)),
      mark_tables(arena, room_for(expected_size)),
      arena_(arena),
      capacity_(capacity_for(expected_size)),
      records_(static_cast<Inst*>(arena.allocate(capacity_ * sizeof(Inst)))),
      replacements_(arena),
      sides_(arena),
      edited_(arena),
      locations_(arena) {
  replacements_.reserve(room_for(expected_size));
  sides_.reserve(room_for(expected_size));
  edited_.reserve(room_for(expected_size));
  create(Op::Nop, {});
}

void Pool::grow_side_tables() {
  if (size_ == capacity_) throw PoolIsFull();
  replacements_.extend(side_table_step);
  sides_.extend(side_table_step);
  edited_.extend(side_table_step);
  map_tables.grow_to(sides_.size());
  mark_tables.grow_to(sides_.size());
}

void Pool::clone_outside_parts(Value original, Value copy) {
  const Inst& from = record(original);
  Inst& to = record(copy);
  reserve_operands(to, from.id_count_, from.literal_count_);
  copy_operands(to, from.ids(), from.literals());
  to.flags = from.flags - Flags{Flag::Annotated, Flag::Decorated};
  if (from.has(Flag::Annotated)) copy_annotations(original, copy);
}

void Pool::rewrite(Value value, Op op, Ids ids, Literals literals) {
  Inst& inst = record(value);
  set_edited(value, true);
  Inst fresh = inst;
  fresh.op = op;
  reserve_operands(fresh, ids.size(), literals.size());
  copy_operands(fresh, ids, literals);
  release_operands(inst);
  inst = fresh;
}

void Pool::resize_ids(Value value, size_t count) {
  Inst& inst = record(value);
  const auto room = [](size_t words) { return words <= Inst::few ? 0 : Arena::block_size(words * sizeof(Word)); };
  if (count > max_phi_predecessors) throw Unsupported("a block has too many predecessors for a phi");
  if (room(count) == room(inst.id_count_)) {
    inst.id_count_ = static_cast<uint16_t>(count);
    return;
  }
  Inst fresh = inst;
  reserve_operands(fresh, count, 0);
  copy_operands(fresh, inst.ids().first(std::min<size_t>(count, inst.id_count_)), {});
  release_operands(inst);
  inst = fresh;
}

Value Pool::follow_replacements(Value value) const {
  Value last = replacements_[value.index];
  while (is_replaced(last)) last = replacements_[last.index];
  // Shortening the path keeps long runs of replacements linear.
  while (value != last) value = std::exchange(replacements_[value.index], last);
  return last;
}

void Pool::update_operands(const Inst& inst) const {
  for (Value& operand : std::span(inst.storage(), inst.id_count_)) {
    // One step is nearly always the whole way, and needs no branch.
    const Value replacement = replacements_[operand.index];
    const Value next = replacement ? replacement : operand;
    operand = is_replaced(next) ? follow_replacements(operand) : next;
  }
  // A record does not hold its own index, but its neighbour in a block does.
  if (inst.next_ && !is_freed(inst.next_)) edited_[record(inst.next_).previous_.index] = true;
}

Value Pool::append_annotation(Value ring, Value annotation) {
  if (!ring) {
    start_ring(annotation);
    return annotation;
  }
  link_before(ring, annotation);
  return ring;
}

void Pool::set_annotations(Value value, Value ring) {
  Flags& flags = record(value).flags;
  flags = flags - Flags{Flag::Annotated, Flag::Decorated};
  sides_[value.index].annotations = ring;
  for_each_in_ring(ring, [&](Value annotation) {
    flags.add(Flag::Annotated);
    if (op(annotation) != Op::Name && op(annotation) != Op::MemberName) flags.add(Flag::Decorated);
  });
}

void Pool::copy_annotations(Value from, Value to) {
  Value ring = first_annotation(to);
  for_each_annotation(from, [&](Value annotation) { ring = append_annotation(ring, clone(annotation)); });
  set_annotations(to, ring);
}

void Pool::free_annotations(Value value) {
  const Value first = first_annotation(value);
  Value annotation = first;
  do {
    free(std::exchange(annotation, record(annotation).next_));
  } while (annotation != first);
}

Vector<Value> Pool::close_holes() {
  Vector<Value> moved(arena_, size_);
  uint32_t kept = 0;
  for (uint32_t index = 0; index < size_; ++index) {
    if (!is_freed({index})) moved[index] = {kept++};
  }
  if (!locations_.empty()) locations_.resize(sides_.size());

  for (uint32_t index = 1; index < size_; ++index) {
    const Value to = moved[index];
    if (!to) continue;
    expect(!is_replaced({index}), "the pool is compacted while a replacement is pending");
    Inst& inst = record(to) = record({index});
    for (Value* link : {&inst.type, &inst.next_, &inst.previous_}) *link = moved[link->index];
    for (Value& id : ids_to_fill(to)) id = moved[id.index];
    replacements_[to.index] = {};
    Side& side = sides_[to.index] = sides_[index];
    side.annotations = moved[side.annotations.index];
    if (!locations_.empty()) locations_[to.index] = locations_[index];
  }

  size_ = kept;
  first_free_ = {};
  free_count_ = 0;
  if (!locations_.empty()) locations_.resize(size_);
  return moved;
}

}  // namespace hone
