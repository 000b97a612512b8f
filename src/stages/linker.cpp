#include "stages/linker.h"

#include <set>

#include "binary/reader.h"
#include "binary/writer.h"
#include "passes/passes.h"
#include "stages/aggregates.h"
#include "stages/link_editor.h"
#include "stages/matching.h"
#include "stages/packing.h"

namespace hone::stages {

/// A module in memory of its own.
struct LoadedStage {
  /// `room` multiplies the size of the pool.
  LoadedStage(std::span<const Word> words, const Options& options, size_t room)
      : module(arena, room * (expected_instructions(words) + 1)) {
    read_module(words, module, options.max_id_bound);
    mark_invariant(module);
  }

  std::vector<Word> write(const Options& options) {
    for (Function* function : module.functions()) function->sweep();
    remove_unused_globals(module, {GlobalKind::LocalizedVariable}, {true, true, true});
    return write_module(module, {.max_id_bound = options.max_id_bound});
  }

  Arena arena;
  Module module;
  Result reports{};
};

namespace {

/// Starts `work` anew until the pools are large enough.
template <class Work>
auto with_growing_room(Work work) {
  for (size_t room = 1;; room *= 4) {
    try {
      return work(room);
    } catch (const PoolIsFull&) {
      continue;
    }
  }
}

bool wants_all(const Varying& /*output*/) { return true; }

}  // namespace

StageKind read_kind(std::span<const Word> words, const Options& options) {
  return with_growing_room([&](size_t room) { return kind_of(LoadedStage(words, options, room).module); });
}

struct Linker::Pair {
  Pair(const Linker& linker, size_t pool_room)
      : room(pool_room),
        producer(linker.producer_.words, linker.options_, room),
        consumer(linker.consumer_.words, linker.options_, room) {}

  Boundary survey() { return {producer.module, consumer.module}; }
  bool split(const std::function<bool(const Varying&)>& is_wanted) {
    return split_aggregates(producer.module, consumer.module, is_wanted, producer.reports, consumer.reports);
  }

  size_t room;
  LoadedStage producer;
  LoadedStage consumer;
};

template <class Work>
auto Linker::with_pair(Work work) const {
  return with_growing_room([&](size_t room) {
    Pair pair(*this, room);
    return work(pair);
  });
}

void Linker::require_equal_types() const {
  with_pair([](Pair& pair) { stages::require_equal_types(pair.survey()); });
}

bool Linker::require_match() const {
  return with_pair([](Pair& pair) {
    const Boundary boundary = pair.survey();
    stages::require_equal_types(boundary);
    require_fed_inputs(boundary);
    return boundary.is_known();
  });
}

void Linker::count(VaryingCount& total) const {
  with_pair([&](Pair& pair) { pair.survey().outputs.add_to(total); });
}

Linker::Edited Linker::link() {
  return with_pair([&](Pair& trial) {
    if (options_.preserve_interface || !trial.split(wants_all)) return link(trial, false);
    // The parts show where there is something to gain. The other aggregates are to stay whole.
    std::set<uint32_t> gains;
    const Boundary in_parts = trial.survey();
    for (const Link& one : plan_links(in_parts, false)) {
      if (one.changes_output() || one.changes_input()) gains.insert(one.output->leaf().slot);
    }
    Pair pair(*this, trial.room);
    const bool is_split = pair.split([&](const Varying& output) {
      return std::ranges::any_of(output.leaves, [&](const Leaf& leaf) { return gains.contains(leaf.slot); });
    });
    return link(pair, is_split);
  });
}

Linker::Edited Linker::link(Pair& pair, bool is_split) {
  const Boundary boundary = pair.survey();
  if (!boundary.is_known()) return {};
  const std::vector<Link> links = plan_links(boundary, options_.preserve_interface);
  edit_outputs(boundary.outputs, links, pair.producer.reports);
  edit_inputs(boundary.inputs, links, pair.consumer.reports);
  return commit(pair, {is_split || std::ranges::any_of(links, &Link::changes_output),
                       is_split || std::ranges::any_of(links, &Link::changes_input)});
}

Linker::Edited Linker::pack() {
  return with_pair([&](Pair& pair) {
    if (!options_.preserve_interface) pair.split(wants_all);
    const Boundary boundary = pair.survey();
    if (!boundary.is_known()) return Edited{};
    pack_locations(boundary, pair.producer.reports, pair.consumer.reports);
    return commit(pair, {!pair.producer.reports.interface_map.empty(), !pair.consumer.reports.interface_map.empty()});
  });
}

Linker::Edited Linker::commit(Pair& pair, Edited edited) {
  // Writing can fill a pool, so neither result changes until both are written.
  if (edited.producer) pair.producer.reports.words = pair.producer.write(options_);
  if (edited.consumer) pair.consumer.reports.words = pair.consumer.write(options_);
  const auto take = [](Result& from, Result& into) {
    into.words = std::move(from.words);
    into.interface_map.insert(into.interface_map.end(), from.interface_map.begin(), from.interface_map.end());
  };
  if (edited.producer) take(pair.producer.reports, producer_);
  if (edited.consumer) take(pair.consumer.reports, consumer_);
  return edited;
}

}  // namespace hone::stages
