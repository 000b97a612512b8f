// A function's accesses of memory, numbered in block order, and what can happen to a place between two of them.
//
// A path from one block to another that it dominates stays between the two in block order, except to go around a
// loop. So "may something write this on the way?" asks about a range of numbers. Each place lists the accesses at or
// below it, and the answer takes a binary search at each level.
//
// This is a snapshot. It stays true while each edit leaves in memory what was there before.
#pragma once

#include "analysis/dominance.h"
#include "analysis/places.h"

namespace hone {

struct Access {
  /// A plain `Load` or `Store` covers exactly its place, and may be removed. The others touch some part of a region.
  enum Kind : uint8_t { Load, Store, Reads, Writes, ReadsAndWrites };

  Block* block;
  Value instruction;
  Value content;  // what a plain access leaves in its place
  Place place;
  Kind kind;

  bool is_plain() const { return kind == Load || kind == Store; }
};

/// The moment in `block` at which the access with the number `next` is the first that is still to come.
struct Moment {
  const Block* block;
  uint32_t next;
};

/// Whether a load or store has nothing to it but its place and its value.
bool is_plain_access(const Module& module, const Inst& inst);

class MemoryAccesses {
 public:
  explicit MemoryAccesses(Function& function);

  Places& places() { return places_; }
  /// Without the loads of memory that nothing writes.
  std::span<const Access> all() const { return accesses_; }
  uint32_t plain_count() const { return plain_count_; }

  uint32_t number(const Access& access) const { return static_cast<uint32_t>(&access - accesses_.data()); }
  Moment before(const Access& access) const { return {access.block, number(access)}; }
  Moment after(const Access& access) const { return {access.block, number(access) + 1}; }
  Moment start(const Block* block) const { return {block, block_starts_[block->index]}; }
  Moment end(const Block* block) const { return {block, block_starts_[block->index + 1]}; }

  /// How many plain accesses there are of exactly this place.
  size_t count_at(Place place);
  /// The nearest of them that dominates `moment`. Null if there is none, or too many others lie in between.
  const Access* latest_at(Place place, Moment moment);
  /// The first plain store in [from, to) to the place or to one that holds it. Or null.
  const Access* first_overwrite(Place place, uint32_t from, uint32_t to);

  /// Whether nothing writes any of the place on the way to `to` from the latest `from`, which must dominate it.
  bool is_unchanged(Place place, Moment from, Moment to);
  /// Whether an access in [from, to) may read some of the place.
  bool may_read(Place place, uint32_t from, uint32_t to);
  /// Whether anything that can follow the moment in this function may read some of the place.
  bool may_read_later(Place place, Moment moment);

 private:
  struct Entry {
    uint32_t access;
    uint32_t family;  // of the child that leads to the access
    uint32_t jump;    // in a log, to the next entry of another family; otherwise back to the nearest that dominates
  };

  /// For each place, a list of entries in ascending order.
  struct Index {
    explicit Index(Arena& arena) : starts(arena), entries(arena) {}

    std::span<const Entry> operator[](Place place) const;

    Vector<uint32_t> starts;
    Vector<Entry> entries;
  };

  /// The blocks from the target of a back edge to its source, widened until two such ranges nest or are apart.
  struct Cycle {
    uint32_t first;
    uint32_t last;
    uint32_t outer;
    uint32_t outermost;
  };

  struct Surroundings {
    uint32_t cycle;    // the innermost
    const Block* arm;  // the nearest dominator whose only predecessor is not the block before it
  };

  void add(Value value, const Inst& inst, Block* block);
  void add_load_or_store(Value value, const Inst& inst, Block* block);

  template <class Wanted>
  void fill(Index& index, bool with_ancestors, Wanted wanted);
  const Index& plain_accesses();
  const Index& stores();
  const Index& log(Index& index, Access::Kind plain, Access::Kind other);
  bool may_touch(const Index& log, Place place, uint32_t from, uint32_t to) const;

  const Surroundings& surroundings(const Block* block);
  void find_cycles();

  Function& function_;
  Module& module_;
  Places places_;
  Vector<Access> accesses_;
  Vector<uint32_t> block_starts_;
  uint32_t plain_count_ = 0;

  // Each is made when a question first needs it.
  Index plain_accesses_;
  Index stores_;
  Index reads_;
  Index writes_;
  Vector<Cycle> cycles_;  // the first stands for none
  Vector<Surroundings> surroundings_;
};

}  // namespace hone
