// Replaces loads of a local by the value that it is known to hold, where that takes no phi.
//
//   v = a;  use(v);  v = b;      =>      use(a);  v = b;
//
// This is the part of promotion that keeps a loop's counter in its variable, which translators to WebGL need. Only
// loads and stores may see the address, so nothing else reads or changes the local.
#include "passes/memory/forward_locals.h"

#include "analysis/cache.h"
#include "passes/debug/declarations.h"

namespace hone {
namespace {

bool is_access(const LocalUse& use) { return use.kind == LocalUse::Load || use.kind == LocalUse::Store; }

void forward_in_blocks(Function& function, const LocalUses& uses) {
  struct Knowledge {
    const Block* block = nullptr;
    Value content{};
    Value unread_store{};
    bool is_relaxed = false;  // the content is from a load that may have lost bits which the local still has
  };
  const Module& module = function.module();
  const auto drop = [&](Value access, Value replacement = {}) {
    replacement ? function.replace(access, replacement) : function.erase(access);
    note_fired(function.module(), Transformation::ForwardInBlocks);
  };

  Vector<Value> overwritten(function.arena());
  Vector<Knowledge> by_local(function.arena(), uses.locals.size());
  for (const LocalUse& use : uses.uses) {
    const Local& local = uses.locals[use.local];
    if (local.escapes || !is_access(use)) continue;
    Knowledge& known = by_local[use.local];
    if (const Block* const block = module.block(use.user); known.block != block) known = {block};

    if (use.pointer != local.variable) {
      known.unread_store = {};
      if (use.kind == LocalUse::Store) known.content = {};
    } else if (use.kind == LocalUse::Load) {
      const bool is_relaxed = module[use.user].has(Flag::RelaxedPrecision);
      if (known.content && (is_relaxed || !known.is_relaxed)) {
        drop(use.user, known.content);
      } else {
        known = {known.block, use.user, {}, is_relaxed};
      }
    } else if (const Value stored = module.operand(use.user, 1); stored == known.content) {
      drop(use.user);
    } else {
      if (known.unread_store) overwritten.push_back(known.unread_store);
      known = {known.block, stored, use.user};
    }
  }
  describe_outdated_locals(function, overwritten);
  for (const Value store : overwritten) drop(store);
}

void forward_single_stores(Function& function, const LocalUses& uses) {
  struct Writes {
    uint32_t count = 0;  // an initializer is one
    const Block* block = nullptr;
    Value content{};
  };
  const Module& module = function.module();
  const auto remains = [&](const LocalUse& use) { return is_access(use) && !module[use.user].has(Flag::Erased); };

  Vector<Writes> by_local(function.arena());
  for (const Local& local : uses.locals) {
    const std::span<const Value> initializer = module.operands(local.variable);
    by_local.push_back(initializer.empty() ? Writes{} : Writes{1, function.entry(), initializer[0]});
  }
  for (const LocalUse& use : uses.uses)
    by_local[use.local].count += remains(use) && use.kind == LocalUse::Store ? 1 : 0;

  // A store comes before the loads that it dominates.
  const Dominance& tree = dominance(function);
  for (const LocalUse& use : uses.uses) {
    const Local& local = uses.locals[use.local];
    Writes& writes = by_local[use.local];
    if (local.escapes || writes.count != 1 || use.pointer != local.variable || !remains(use)) continue;
    if (use.kind == LocalUse::Store) {
      writes = {1, module.block(use.user), module.operand(use.user, 1)};
    } else if (writes.block && tree.dominates(writes.block, module.block(use.user))) {
      function.replace(use.user, writes.content);
      note_fired(function.module(), Transformation::ForwardSingleStores);
    }
  }
}

}  // namespace

void forward_locals(Function& function, Transformations permitted) {
  if (!function.has_variables()) return;
  const LocalUses& uses = local_uses(function);
  if (permitted.has(Transformation::ForwardInBlocks)) forward_in_blocks(function, uses);
  if (permitted.has(Transformation::ForwardSingleStores)) forward_single_stores(function, uses);
}

}  // namespace hone
