// The instruction records of a module, and what is known about each.
//
// The pool stores; it keeps no invariant of the IR. Code inside functions is edited through `Function`, which
// records that it changed.
#pragma once

#include "ir/instruction.h"
#include "ir/scratch_tables.h"
#include "support/vector.h"

namespace hone {

struct Block;

/// An index into `Module::locations`. Zero is no location.
using LocationId = uint32_t;

/// Thrown when a module outgrows its pool. The run then starts over with a larger one.
struct PoolIsFull {};

class Pool {
 public:
  /// Has room for many times the expected size. What is never touched costs no memory.
  Pool(Arena& arena, size_t expected_size);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  Arena& arena() const { return arena_; }

  /// Records stay where they are until `close_holes`, so a reference survives the making of others.
  /// `Value{}` reads as an OpNop without type or operands.
  const Inst& operator[](Value value) const {
    const Inst& inst = record(value);
    expect(inst.op != Op::Freed, "a freed instruction is used");
    return inst;
  }
  Op op(Value value) const { return (*this)[value].op; }
  Type type(Value value) const { return (*this)[value].type; }
  bool is_freed(Value value) const { return record(value).op == Op::Freed; }

  /// One more than the highest index in use, and the greatest that this has been since `close_holes`.
  uint32_t size() const { return size_; }
  uint32_t capacity() const { return capacity_; }
  uint32_t live_count() const { return size_ - 1 - free_count_; }

  // Making and freeing.

  /// An instruction in no block, whose operands are left for the caller to fill.
  HONE_ALWAYS_INLINE Value allocate(Op op, Type type, size_t id_count, size_t literal_count) {
    const Value value = take_slot();
    Inst& inst = record(value);
    inst.op = op;
    inst.flags = {};
    inst.type = type;
    inst.next_ = inst.previous_ = {};
    reserve_operands(inst, id_count, literal_count);
    return value;
  }

  Value create(Op op, Type type, Ids ids = {}, Literals literals = {}) {
    const Value value = allocate(op, type, ids.size(), literals.size());
    copy_operands(record(value), ids, literals);
    return value;
  }

  /// A copy with the same operands, decorations and names, in no block and without an id or a location.
  Value clone(Value original) {
    const Value copy = take_slot();
    Inst& inst = record(copy) = (*this)[original];
    inst.next_ = inst.previous_ = {};
    if (inst.operand_count() > Inst::few || inst.has(Flag::Annotated)) clone_outside_parts(original, copy);
    return copy;
  }

  /// Returns a record to the free list. Nothing may name it any more, not even through a replacement.
  void free(Value value) {
    Inst& inst = record(value);
    expect(inst.op != Op::Freed, "an instruction is freed twice");
    if (inst.has(Flag::Annotated)) free_annotations(value);
    release_operands(inst);
    if (checked_build) std::memset(static_cast<void*>(&inst), 0xDD, sizeof inst);
    inst.op = Op::Freed;
    inst.flags = {Flag::Erased};
    inst.id_count_ = inst.literal_count_ = 0;
    inst.next_ = std::exchange(first_free_, value);
    ++free_count_;
    replaced_count_ -= is_replaced(value) ? 1 : 0;
  }

  // Editing a record.

  std::span<Value> ids_to_fill(Value value) {
    Inst& inst = record(value);
    set_edited(value, true);
    return {inst.storage(), inst.id_count_};
  }
  /// For a new record: its ids, and then its literals.
  Value* operands_to_fill(Value value) { return record(value).storage(); }
  std::span<Word> literals_to_fill(Value value) {
    Inst& inst = record(value);
    return {reinterpret_cast<Word*>(inst.storage() + inst.id_count_), inst.literal_count_};
  }
  void set_type(Value value, Type type) { record(value).type = type; }
  void set_flags(Value value, Flags flags) { record(value).flags = flags; }
  void add_flags(Value value, Flags flags) { set_flags(value, record(value).flags | flags); }

  /// The new operands may be views of the old.
  void rewrite(Value value, Op op, Ids ids, Literals literals);

  /// Changes the number of operands of an instruction that has no literals, in amortized constant time.
  void resize_ids(Value value, size_t count);

  // Replacements. Nothing lists a value's users: each finds the replacement when it is next read.

  void set_replacement(Value value, Value replacement) {
    replaced_count_ += is_replaced(value) ? 0 : 1;
    replacements_[value.index] = replacement;
  }
  bool is_replaced(Value value) const { return bool(replacements_[value.index]); }
  Value resolve(Value value) const { return is_replaced(value) ? follow_replacements(value) : value; }

  /// An instruction's id operands, brought up to date.
  std::span<const Value> operands(Value value) const { return operands((*this)[value]); }
  std::span<const Value> operands(const Inst& inst) const {
    for_each_operand(inst, [](Value /*operand*/, uint32_t /*position*/) {});
    return inst.ids();
  }
  /// The same in one loop: with so few operands, a loop costs more than its body.
  template <class Visit>
  HONE_ALWAYS_INLINE void for_each_operand(const Inst& inst, Visit visit) const {
    Value* const ids = inst.storage();
    for (uint32_t i = 0, count = inst.id_count_; i < count; ++i) {
      if (is_replaced(ids[i])) [[unlikely]]
        update_operands(inst);
      visit(ids[i], i);
    }
  }
  /// The same without a loop, whose end a processor would guess wrong. `visit` also gets `Value{}` in the place of
  /// each of the first `Inst::few` that is missing, and should do the same cheap thing for all.
  template <class Visit>
  HONE_ALWAYS_INLINE void for_each_operand_or_none(const Inst& inst, Visit visit) const {
    if (inst.id_count_ > Inst::few) [[unlikely]]
      return for_each_operand(inst, [&](Value operand, uint32_t /*position*/) { visit(operand); });
    const auto [a, b, c] = few_operands(inst);
    visit(a);
    visit(b);
    visit(c);
  }
  /// For an instruction with at most `Inst::few` ids: those, up to date, and `Value{}` for the rest.
  HONE_ALWAYS_INLINE std::array<Value, Inst::few> few_operands(const Inst& inst) const {
    const auto [a, b, c] = inst.first(inst.id_count_);
    if (replaced_count_ == 0) return {a, b, c};
    if ((replacements_[a.index].index | replacements_[b.index].index | replacements_[c.index].index) == 0) [[likely]]
      return {a, b, c};
    update_operands(inst);
    return inst.first(inst.id_count_);
  }
  Value operand(Value value, size_t index) const { return resolve((*this)[value].id(index)); }

  // Lists.

  void start_ring(Value label) { record(label).next_ = record(label).previous_ = label; }
  void link_before(Value position, Value value) {
    const Value previous = std::exchange(record(position).previous_, value);
    record(previous).next_ = value;
    record(value).next_ = position;
    record(value).previous_ = previous;
  }
  /// Leaves the instruction's own links as they are, so that a walk can go on from it.
  void unlink(Value value) {
    const Value next = record(value).next_;
    const Value previous = record(value).previous_;
    record(previous).next_ = next;
    record(next).previous_ = previous;
  }

  // Side tables.

  /// Null for what is defined outside functions. A parameter counts as part of the entry block.
  Block* block(Value value) const { return sides_[value.index].block; }
  void set_block(Value value, Block* block) { sides_[value.index].block = block; }

  /// Making or editing an instruction sets this. The simplifier clears it, and so knows what it may skip.
  bool is_edited(Value value) const { return edited_[value.index]; }
  void set_edited(Value value, bool is_edited) { edited_[value.index] = is_edited; }

  /// The result id in the input, or zero.
  Word source_id(Value value) const { return sides_[value.index].id; }
  void set_source_id(Value value, Word id) { sides_[value.index].id = id; }

  LocationId location(Value value) const { return value.index < locations_.size() ? locations_[value.index] : 0; }
  void set_location(Value value, LocationId location) {
    if (value.index >= locations_.size()) {
      if (location == 0) return;
      locations_.reserve(sides_.capacity());
      locations_.resize(sides_.size());
    }
    locations_[value.index] = location;
  }

  void forget_locations() { locations_.clear(); }

  // Annotations: the names and decorations of an object, as records without their target operand. They form a ring,
  // and go when their object does.

  Value first_annotation(Value value) const {
    return record(value).has(Flag::Annotated) ? sides_[value.index].annotations : Value{};
  }
  /// Adds to a ring that may be empty, and returns the ring's first.
  Value append_annotation(Value ring, Value annotation);
  void set_annotations(Value value, Value ring);
  void annotate(Value value, Value annotation) {
    set_annotations(value, append_annotation(first_annotation(value), annotation));
  }
  void copy_annotations(Value from, Value to);

  template <class Visit>
  void for_each_in_ring(Value first, Visit visit) const {
    if (!first) return;
    Value annotation = first;
    do {
      visit(annotation);
      annotation = record(annotation).next_;
    } while (annotation != first);
  }
  template <class Visit>
  void for_each_annotation(Value value, Visit visit) const {
    for_each_in_ring(first_annotation(value), visit);
  }
  template <class Predicate>
  void remove_annotations_if(Value value, Predicate doomed) {
    Vector<Value> all(arena_);
    for_each_annotation(value, [&](Value annotation) { all.push_back(annotation); });
    set_annotations(value, {});
    Value ring{};
    for (const Value annotation : all) {
      if (doomed((*this)[annotation])) {
        free(annotation);
      } else {
        ring = append_annotation(ring, annotation);
      }
    }
    set_annotations(value, ring);
  }

  // For `ValueMap` and `ValueMarks`.
  ScratchTables<uint32_t> map_tables;
  ScratchTables<uint16_t> mark_tables;

 protected:
  /// Moves the records in use to the front, and returns each old index's new one. No replacement may be pending.
  Vector<Value> close_holes();

 private:
  struct Side {
    Block* block;
    Word id;
    Value annotations;
  };

  Inst& record(Value value) const { return records_[value.index]; }

  Value take_slot() {
    Value value = first_free_;
    if (value) {
      first_free_ = record(value).next_;
      --free_count_;
      if (value.index < locations_.size()) locations_[value.index] = 0;
    } else {
      if (size_ == sides_.size()) grow_side_tables();
      value = {size_++};
    }
    replacements_[value.index] = {};
    sides_[value.index] = {};
    set_edited(value, true);
    return value;
  }

  void reserve_operands(Inst& inst, size_t id_count, size_t literal_count) {
    expect(id_count + literal_count <= max_instruction_words, "an instruction has too many operands");
    inst.id_count_ = static_cast<uint16_t>(id_count);
    inst.literal_count_ = static_cast<uint16_t>(literal_count);
    if (id_count + literal_count <= Inst::few) return;
    void* const outside = arena_.allocate((id_count + literal_count) * sizeof(Word));
    std::memcpy(&inst.operands_[1], static_cast<const void*>(&outside), sizeof outside);
  }

  void release_operands(const Inst& inst) {
    if (inst.operand_count() > Inst::few) arena_.release(inst.storage(), inst.operand_count() * sizeof(Word));
  }

  static void copy_operands(Inst& inst, Ids ids, Literals literals) {
    Value* to = inst.storage();
    for (const Value id : ids) *to++ = id;
    for (const Word literal : literals) *to++ = {literal};
  }

  HONE_NEVER_INLINE void grow_side_tables();
  void clone_outside_parts(Value original, Value copy);
  void free_annotations(Value value);
  Value follow_replacements(Value value) const;
  HONE_NEVER_INLINE void update_operands(const Inst& inst) const;

  Arena& arena_;
  uint32_t capacity_;
  Inst* records_;  // one array that never moves: the walks spend a tenth of their time on finding records otherwise
  mutable Vector<Value> replacements_;
  Vector<Side> sides_;
  mutable Vector<bool> edited_;
  Vector<LocationId> locations_;  // empty in a module without debug information
  uint32_t size_ = 0;
  Value first_free_{};
  uint32_t free_count_ = 0;
  size_t replaced_count_ = 0;  // of the records in use. Most walks come after a sweep, and need not look for any.
};

}  // namespace hone
