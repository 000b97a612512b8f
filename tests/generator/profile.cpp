#include "generator/profile.h"

namespace hone::generator {
namespace {

TypeRef draw_aggregate(Random& random, TypeTable& types, const std::vector<TypeRef>& parts) {
  // The latest types are the composites, so aggregates nest.
  const auto draw_part = [&] { return parts[random.recent(parts.size())]; };
  if (random.chance(45)) {
    const TypeRef element = draw_part();
    return types.array(element, random.between(1, element->is_scalar_or_vector() ? 5 : 2));
  }
  std::vector<TypeRef> members{draw_part()};
  for (unsigned more = random.below(4); more > 0; --more) members.push_back(random.pick(parts));
  return types.structure(members);
}

}  // namespace

Profile draw_profile(Random& random) {
  Profile profile;
  profile.version = spirv_version(1, random.between(0, 6));
  profile.stage = random.chance(20) ? Stage::Fragment : Stage::Compute;
  profile.entry_points = random.chance(12) ? 2 : 1;
  profile.workgroup_size = random.pick({1U, 1U, 1U, 2U, 3U});
  profile.size = random.pick({40U, 80U, 140U, 220U, 220U, 320U, 320U, 500U});
  profile.private_variables = random.pick({0U, 0U, 1U, 2U, 4U});
  profile.spec_constants = random.pick({0U, 0U, 0U, 1U, 3U});
  profile.workgroup_variable = profile.stage == Stage::Compute && random.chance(25);
  profile.aliased_buffers = random.chance(35);
  profile.private_results = random.chance(35);
  profile.debug_info = random.chance(20);
  profile.through_memory = random.pick({5U, 40U, 40U, 90U});
  profile.foldable = random.pick({3U, 12U, 12U, 40U});
  profile.mixed_signs = random.pick({0U, 10U, 60U});
  profile.precise = random.pick({0U, 0U, 30U, 100U});
  profile.relaxed = random.pick({0U, 0U, 0U, 25U});
  profile.exits = random.pick({10U, 30U, 55U});
  profile.kept_calls = random.pick({5U, 15U, 80U});
  profile.hints = random.pick({0U, 10U, 10U, 60U});
  return profile;
}

Palette draw_palette(Random& random, TypeTable& types) {
  Palette palette{.integers = {types.u32(), types.integer(32, true)}, .floats = {types.f32()}, .all = {}};
  for (unsigned more = random.below(3); more > 0; --more) {
    const unsigned width = random.pick({8U, 16U, 64U});
    palette.integers.push_back(types.integer(width, random.chance(50)));
  }
  if (random.chance(35)) palette.floats.push_back(types.floating(random.pick({16U, 64U})));

  std::vector<TypeRef>& all = palette.all;
  all = palette.integers;
  all.insert(all.end(), palette.floats.begin(), palette.floats.end());
  all.push_back(types.boolean());
  const size_t scalars = all.size();
  for (unsigned more = random.below(4); more > 0; --more) {
    const TypeRef scalar = all[random.below(scalars)];
    all.push_back(types.vector(scalar, random.between(2, 4)));
  }
  if (random.chance(25)) {
    const TypeRef scalar = random.pick(palette.floats);
    const TypeRef column = types.vector(scalar, random.between(2, 3));
    all.insert(all.end(), {column, types.matrix(column, random.between(2, 3))});
  }
  for (unsigned more = random.below(4); more > 0; --more) all.push_back(draw_aggregate(random, types, all));
  all.push_back(types.u32());
  return palette;
}

}  // namespace hone::generator
