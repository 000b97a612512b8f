// Replaces constant access chains into a local by accesses of the whole.
//
//   v.x = a;      =>      v = insert(a, v, x);
//
// Nothing else can see the local, so writing back the members that did not change is harmless. When promotion is
// permitted too, it does this on its way and no load or store is made.
#include "analysis/cache.h"
#include "passes/passes.h"
#include "passes/variables/member_access.h"

namespace hone {

void convert_local_access_chains(Function& function) {
  if (!function.has_variables()) return;
  const LocalUses& uses = local_uses(function);
  const auto converts = [](const Local& local) { return local.has_chains && !local.escapes && !local.is_dynamic; };
  if (std::ranges::none_of(uses.locals, converts)) return;
  MemberAccess members(function);
  for (const LocalUse& use : uses.uses) {
    const Local& local = uses.locals[use.local];
    const bool is_whole = use.pointer == local.variable && use.kind != LocalUse::Chain;
    if (!converts(local) || is_whole || function.module()[use.user].has(Flag::Erased)) continue;
    if (use.kind == LocalUse::Chain) note_fired(function.module(), Transformation::ConvertAccessChains);
    Builder builder = Builder::before(function, use.user);
    if (use.kind == LocalUse::Load) {
      members.extract(use.user, builder.load(local.variable));
      continue;
    }
    if (use.kind == LocalUse::Store) {
      builder.store(local.variable, members.insert(use.user, local.variable, builder.load(local.variable)));
    }
    function.erase(use.user);
  }
}

}  // namespace hone
