// A lane has to cross the boundary only if the later stage reads it, and it is neither a constant nor the twin of
// another that crosses.
//
//   out vec4 a = vec4(p.x, 1.0, p.y, p.x);   in vec4 a;  use(a.xyw)
//     =>      out float a = p.x;             in float a;  use(vec3(a, 1.0, a))
//
// A constant is the same wherever it is interpolated. Twins are, as long as their qualifiers agree.
#include "stages/link_plan.h"

#include <tuple>

#include "analysis/demands.h"
#include "stages/contents.h"

namespace hone::stages {
namespace {

/// The lanes of each plain varying that some effect of the stage depends on.
class ReadLanes {
 public:
  explicit ReadLanes(const Side& side) : side_(side), by_read_(side.module()) {
    Module& module = side.module();
    std::map<Function*, std::vector<Value>> reads;
    for (const Varying& varying : side.varyings()) {
      for (const StageAccess& access : side.accesses(varying)) {
        if (access.kind == StageAccess::Read) reads[module.block(access.user)->function].push_back(access.user);
      }
    }
    for (const auto& [function, values] : reads) {
      const Demands demands(*function, {.tracks_aggregates = true, .tracks_vector_work = true, .dead_code_goes = true});
      for (const Value read : values) by_read_.set(read, demands.is_complete() ? demands[read] : Demand::All);
    }
  }

  /// Of any other varying, all or none are read.
  Lanes of(const Varying& varying) const {
    const Lanes all = varying.leaf().all_lanes();
    if (!side_.is_plain(varying)) return side_.is_read(varying) ? all : 0;
    Lanes lanes = 0;
    for (const StageAccess& access : side_.accesses(varying)) {
      if (access.kind != StageAccess::Read || by_read_[access.user] == Demand::Nothing) continue;
      const std::optional<uint32_t> lane = side_.single_lane(varying, access);
      lanes |= lane ? 1U << *lane : static_cast<Lanes>(by_read_[access.user]) & all;
    }
    return lanes;
  }

 private:
  const Side& side_;
  ValueMap<Demand> by_read_;
};

class LinkPlanner {
 public:
  LinkPlanner(const Boundary& boundary, bool keeps_declarations)
      : outputs_(boundary.outputs),
        inputs_(boundary.inputs),
        keeps_declarations_(keeps_declarations),
        read_(inputs_),
        read_back_(outputs_),
        contents_(outputs_) {}

  std::vector<Link> plan() && {
    for (const Varying& output : outputs_.varyings()) {
      const std::vector<const Varying*> partners = inputs_.partners(output);
      if (!partners.empty() && (output.is_aggregate || partners.front()->is_aggregate)) continue;
      links_.push_back({.output = &output, .input = partners.empty() ? nullptr : partners.front()});
    }
    // Where twins meet the wider varying survives, so that the narrower one may go altogether.
    std::ranges::stable_sort(links_, std::greater{}, [](const Link& link) { return link.output->leaf().lanes; });
    for (uint32_t number = 0; number < links_.size(); ++number) {
      if (links_[number].input) find_sources(number);
      choose_changes(links_[number]);
      if (keeps_declarations_) keep_declarations(links_[number]);
    }
    return std::move(links_);
  }

 private:
  using Qualifiers = std::vector<std::vector<Word>>;
  /// The last but one is the length of the input's array of vertices.
  using TwinKey = std::tuple<Number, Qualifiers, Qualifiers, uint32_t, std::vector<uint64_t>>;

  /// Reading such an input is what makes the stage run for each sample.
  bool asks_for_samples(const Link& link) const { return inputs_.has(*link.input, spv::Decoration::Sample); }

  /// What is invariant has to come out as in a pipeline where the value does cross.
  bool may_substitute(const Link& link) const {
    const auto feeds_invariant = [&](const StageAccess& access) {
      return inputs_.module()[access.user].has(Flag::Invariant);
    };
    return outputs_.is_plain(*link.output) && inputs_.is_plain(*link.input) && !asks_for_samples(link) &&
           !outputs_.has(*link.output, spv::Decoration::Invariant) &&
           std::ranges::none_of(inputs_.accesses(*link.input), feeds_invariant);
  }

  void find_sources(uint32_t number) {
    Link& link = links_[number];
    const Leaf& leaf = link.input->leaf();
    Lanes read = read_.of(*link.input);
    if (read == 0 && asks_for_samples(link)) read = leaf.all_lanes();
    const bool substitutes = may_substitute(link);
    for (uint32_t lane = 0; lane < leaf.lanes; ++lane) {
      if ((read >> lane & 1) == 0) continue;
      link.sources[lane] = substitutes ? best_source(number, lane) : LaneSource{.kind = LaneSource::Carried};
    }
  }

  LaneSource best_source(uint32_t number, uint32_t lane) {
    const Link& link = links_[number];
    LaneContents contents = contents_.of(*link.output, lane);
    if (contents.constant) return {.kind = LaneSource::Constant, .bits = *contents.constant};
    const StageVariable& input = *link.input->variable;
    TwinKey key(link.input->leaf().number, outputs_.qualifiers(*link.output), inputs_.qualifiers(*link.input),
                input.is_arrayed ? inputs_.module()[input.type].id(1).index : 0, std::move(contents.history));
    const auto [first, is_new] =
        carried_.try_emplace(std::move(key), LaneSource{.kind = LaneSource::Twin, .link = number, .lane = lane});
    return is_new ? LaneSource{.kind = LaneSource::Carried} : first->second;
  }

  void choose_changes(Link& link) const {
    const Varying& output = *link.output;
    const Lanes carried = link.lanes_from(LaneSource::Carried);
    if (link.input && carried == 0) link.input_change = Change::Remove;
    if (outputs_.is_pinned(output)) return;

    const bool can_be_private = !output.variable->is_shared && !outputs_.takes_rounded_value(output) &&
                                !outputs_.module()[output.variable->type].has(Flag::StorageOnly);
    link.kept = carried | (carried == 0 && can_be_private ? 0 : read_back_.of(output));
    if (link.kept == 0) {
      link.output_change = can_be_private && outputs_.is_read(output) ? Change::MakePrivate : Change::Remove;
    } else if (link.kept != output.leaf().all_lanes() && outputs_.is_plain(output) &&
               (carried == 0 || inputs_.is_plain(*link.input))) {
      link.output_change = Change::Narrow;
      if (carried != 0) link.input_change = Change::Narrow;
    }
  }

  void keep_declarations(Link& link) const {
    const auto is_write = [](const StageAccess& access) { return access.kind == StageAccess::Write; };
    const bool has_idle_writes =
        link.output_change == Change::Remove && std::ranges::any_of(outputs_.accesses(*link.output), is_write);
    link.output_change = has_idle_writes ? Change::Abandon : Change::None;
    link.input_change = Change::None;
  }

  const Side& outputs_;
  const Side& inputs_;
  bool keeps_declarations_;
  ReadLanes read_;
  ReadLanes read_back_;
  OutputContents contents_;
  std::vector<Link> links_;
  std::map<TwinKey, LaneSource> carried_;
};

}  // namespace

std::vector<Link> plan_links(const Boundary& boundary, bool keeps_declarations) {
  return LinkPlanner(boundary, keeps_declarations).plan();
}

}  // namespace hone::stages
