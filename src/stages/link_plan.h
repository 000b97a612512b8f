// Decides what becomes of each output, and of the input that it feeds.
#pragma once

#include <bit>

#include "stages/side.h"

namespace hone::stages {

/// Where the later stage gets one lane of an input from.
struct LaneSource {
  enum Kind : uint8_t { Unread, Carried, Constant, Twin };

  Kind kind = Unread;
  uint64_t bits = 0;  // of a constant
  uint32_t link = 0;  // a twin is this link's lane `lane`, which is carried
  uint32_t lane = 0;
};

enum class Change : uint8_t {
  None,
  Narrow,  // it is declared anew, with the lanes that are kept
  Remove,
  MakePrivate,  // for an output that only its own invocation reads
  Abandon,      // an output stays declared, but nothing writes to it
};

struct Link {
  const Varying* output = nullptr;
  const Varying* input = nullptr;  // if there is one
  std::array<LaneSource, max_lanes> sources{};
  Lanes kept = 0;
  Change output_change = Change::None;
  Change input_change = Change::None;

  Lanes lanes_from(LaneSource::Kind kind) const {
    Lanes lanes = 0;
    for (uint32_t lane = 0; lane < max_lanes; ++lane) lanes |= sources[lane].kind == kind ? 1U << lane : 0;
    return lanes;
  }
  /// A lane's place after narrowing.
  uint32_t narrowed(uint32_t lane) const { return static_cast<uint32_t>(std::popcount(kept & ((1U << lane) - 1))); }
  bool changes_output() const { return output_change != Change::None; }
  bool changes_input() const {
    return input_change != Change::None || lanes_from(LaneSource::Constant) != 0 || lanes_from(LaneSource::Twin) != 0;
  }
};

/// An aggregate gets a link only if nothing on the other side shares its locations. With `keeps_declarations`, no
/// variable goes or changes its type.
std::vector<Link> plan_links(const Boundary& boundary, bool keeps_declarations);

}  // namespace hone::stages
