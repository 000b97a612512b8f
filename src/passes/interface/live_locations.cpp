// What a stage reads of its inputs, and the removal of the stores that the next stage does not read.
//
//   layout(location = 1) out vec4 b;  b = x;      =>      nothing, if the next stage does not read location 1
//
// Of the built-ins only three can be dead: fixed functions read the others. A store also stays if the shader may read
// it back, or if transform feedback captures it.
#include <bitset>

#include "hone/hone.h"
#include "ir/decorations.h"
#include "passes/interface/conversions.h"
#include "passes/interface/entry_points.h"
#include "passes/interface/locations.h"
#include "support/parse_number.h"

namespace hone {
namespace {

constexpr std::array optional_built_ins = {spv::BuiltIn::PointSize, spv::BuiltIn::ClipDistance,
                                           spv::BuiltIn::CullDistance};

class LiveSet {
 public:
  void add(const Placement& place) {
    if (place.built_in) {
      built_ins_[number_of(*place.built_in)] = true;
    } else if (place.has_range()) {
      for (uint32_t i = 0; i < place.count; ++i) locations_[*place.location + i] = true;
    }
  }

  /// Whatever has no known place is live.
  bool overlaps(const Placement& place) const {
    if (place.built_in) {
      const size_t number = number_of(*place.built_in);
      return number == optional_built_ins.size() || built_ins_[number];
    }
    bool is_live = !place.has_range();
    for (uint32_t i = 0; !is_live && i < place.count; ++i) is_live = locations_[*place.location + i];
    return is_live;
  }

  LiveInputs sorted() const {
    LiveInputs lists;
    for (uint32_t location = 0; location < max_locations; ++location) {
      if (locations_[location]) lists.locations.push_back(location);
    }
    for (const spv::BuiltIn which : optional_built_ins) {
      if (built_ins_[number_of(which)]) lists.built_ins.push_back(static_cast<uint32_t>(which));
    }
    return lists;
  }

 private:
  /// All the others share the last number.
  static size_t number_of(spv::BuiltIn which) {
    return static_cast<size_t>(std::ranges::find(optional_built_ins, which) - optional_built_ins.begin());
  }

  std::bitset<max_locations> locations_;
  std::bitset<optional_built_ins.size() + 1> built_ins_;
};

/// Besides the tessellation and geometry stages, which have a stage on either side, only `outermost` is allowed.
void require_linked_stages(const Module& module, spv::ExecutionModel outermost, const std::string& complaint) {
  using enum spv::ExecutionModel;
  const Vector<Value> entry_points = entry_points_of(module);
  const auto is_linked = [&](Value entry_point) {
    const spv::ExecutionModel model = execution_model(module, entry_point);
    return model == outermost || model == TessellationControl || model == TessellationEvaluation || model == Geometry;
  };
  if (entry_points.empty() || !std::ranges::all_of(entry_points, is_linked)) throw InputError(complaint);
}

/// Visits the place of all that the shader may read of a variable.
template <class Visit>
void for_each_read_place(const Module& module, const StageInterface& surveyed, const LocationLayout& layout,
                         const StageVariable& variable, Visit visit) {
  if (variable.is_opaque || has_anywhere(module, variable.value, spv::Decoration::PassthroughNV)) {
    for (const Placement& place : layout.touched(variable, {})) visit(place);
    return;
  }
  for (const StageAccess& access : surveyed.accesses(variable)) {
    if (access.kind != StageAccess::Read && access.kind != StageAccess::Other) continue;
    for (const Placement& place : layout.touched(variable, surveyed.inner_path(variable, access))) visit(place);
  }
}

/// Visits each number of a list such as "0,2,3".
template <class Visit>
void for_each_listed_number(std::string_view list, Visit visit) {
  if (list.empty()) return;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::string_view word = list.substr(start, end - start);
    const std::optional<uint32_t> number = parse_number(word);
    if (!number) throw InputError("--eliminate-dead-output-stores: '" + std::string(word) + "' is not a number");
    visit(*number);
    start = end + 1;
  }
}

LiveSet parse_live_set(std::string_view value) {
  const size_t colon = value.find(':');
  if (colon == std::string_view::npos) {
    throw InputError("--eliminate-dead-output-stores needs a value of the form LOCATIONS:BUILTINS, such as 0,2:1");
  }
  LiveSet live;
  for_each_listed_number(value.substr(0, colon), [&](uint32_t location) {
    if (location < max_locations) live.add({.location = location, .count = 1});
  });
  for_each_listed_number(value.substr(colon + 1),
                         [&](uint32_t which) { live.add({.built_in = static_cast<spv::BuiltIn>(which)}); });
  return live;
}

}  // namespace

void analyze_live_input(Module& module, const Request& request) {
  if (!module.has(Feature::Structured)) return;
  require_linked_stages(module, spv::ExecutionModel::Fragment,
                        "--analyze-live-input takes only tessellation, geometry and fragment shaders");
  LiveSet live;
  for (const Value entry_point : entry_points_of(module)) {
    // The rasterizer reads them on the way.
    if (execution_model(module, entry_point) != spv::ExecutionModel::Fragment) continue;
    for (const spv::BuiltIn which : optional_built_ins) live.add({.built_in = which});
  }
  const StageInterface surveyed(module);
  const LocationLayout layout(module);
  for (const StageVariable& variable : surveyed.variables()) {
    if (variable.is_output) continue;
    // A built-in counts if it is declared.
    for (const Placement& place : layout.touched(variable, {})) {
      if (place.built_in) live.add(place);
    }
    for_each_read_place(module, surveyed, layout, variable, [&](const Placement& place) {
      if (!place.built_in && !place.has_range())
        refuse_stage_variable(module, "analyze", variable, "its locations are not known");
      live.add(place);
    });
  }
  request.result.live_inputs = live.sorted();
}

void check_live_outputs(std::string_view value) { parse_live_set(value); }

void remove_dead_output_stores(Module& module, const Request& request) {
  if (!module.has(Feature::Structured)) return;
  require_linked_stages(module, spv::ExecutionModel::Vertex,
                        "--eliminate-dead-output-stores takes only vertex, tessellation and geometry shaders");
  const LiveSet read_later = parse_live_set(request.value);
  const StageInterface surveyed(module);
  const LocationLayout layout(module);
  for (const StageVariable& variable : surveyed.variables()) {
    if (!variable.is_output || variable.is_opaque || has_anywhere(module, variable.value, spv::Decoration::Offset))
      continue;
    LiveSet live = read_later;
    bool reads_anywhere = false;
    for_each_read_place(module, surveyed, layout, variable, [&](const Placement& place) {
      reads_anywhere |= !place.built_in && !place.has_range();
      live.add(place);
    });
    if (reads_anywhere) continue;
    for (const StageAccess& access : surveyed.accesses(variable)) {
      if (access.kind != StageAccess::Write || module[access.user].has(Flag::Volatile)) continue;
      const Vector<Placement> written = layout.touched(variable, surveyed.inner_path(variable, access));
      if (std::ranges::any_of(written, [&](const Placement& place) { return live.overlaps(place); })) continue;
      module.block(access.user)->function->erase(access.user);
    }
  }
}

}  // namespace hone
