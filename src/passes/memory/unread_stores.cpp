// Removes a store that every path overwrites before anything reads it, or that no read of its local follows.
//
//   out = 0;  if (c) out = a; else out = b;      =>      if (c) out = a; else out = b;
//
// Barriers, atomics, calls, emits, demotions and the ways out of the function all count as reads.
#include "passes/debug/declarations.h"
#include "passes/memory/accesses.h"

namespace hone {
namespace {

// How far the paths from one store are followed.
constexpr unsigned max_blocks_to_overwrite = 64;

class UnreadStoreRemover {
 public:
  UnreadStoreRemover(Function& function, MemoryAccesses& accesses)
      : function_(function), accesses_(accesses), reached_from_(function.arena()), pending_(function.arena()) {}

  void run() {
    Vector<Value> unread(function_.arena());
    Vector<Value> to_locals(function_.arena());
    for (const Access& access : accesses_.all()) {
      if (access.kind != Access::Store || !(is_overwritten(access) || is_last_use_of_local(access))) continue;
      unread.push_back(access.instruction);
      if (is_to_local(access)) to_locals.push_back(access.instruction);
    }
    describe_outdated_locals(function_, to_locals);
    for (const Value store : unread) {
      function_.erase(store);
      note_fired(function_.module(), Transformation::DeadStores);
    }
  }

 private:
  bool is_to_local(const Access& store) { return accesses_.places().region(store.place) == Place::Sealed; }

  bool is_last_use_of_local(const Access& store) {
    return is_to_local(store) && !accesses_.may_read_later(store.place, accesses_.after(store));
  }

  bool is_overwritten(const Access& store) {
    const Moment after = accesses_.after(store);
    const Access* const first = accesses_.first_overwrite(store.place, after.next, UINT32_MAX);
    if (!first) return false;
    const std::optional<uint32_t> end = first->block == store.block ? accesses_.number(*first) : end_of_paths(store);
    return end && !accesses_.may_read(store.place, after.next, *end);
  }

  /// The number of the access by which each path from the store's block has overwritten it or left the function.
  std::optional<uint32_t> end_of_paths(const Access& store) {
    reached_from_.resize(function_.blocks().size());
    pending_.clear();
    pending_.push_back(store.block);
    uint32_t end = 0;
    for (unsigned visited = 0; !pending_.empty();) {
      const Block* const block = pending_.pop_back();
      end = std::max(end, accesses_.end(block).next);
      for (const Edge edge : block->successors) {
        // Around a loop, the same index may name another element.
        if (edge.block->index <= store.block->index || ++visited > max_blocks_to_overwrite) return std::nullopt;
        if (std::exchange(reached_from_[edge.block->index], &store) == &store) continue;
        const Access* const overwrite =
            accesses_.first_overwrite(store.place, accesses_.start(edge.block).next, accesses_.end(edge.block).next);
        if (overwrite) {
          end = std::max(end, accesses_.number(*overwrite));
        } else {
          pending_.push_back(edge.block);
        }
      }
    }
    return end;
  }

  Function& function_;
  MemoryAccesses& accesses_;
  Vector<const Access*> reached_from_;  // by block
  Vector<const Block*> pending_;
};

}  // namespace

void remove_unread_stores(Function& function, MemoryAccesses& accesses) {
  UnreadStoreRemover(function, accesses).run();
}

}  // namespace hone
