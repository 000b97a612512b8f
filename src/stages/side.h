// One side of the boundary between two stages: the outputs of the earlier, or the inputs of the later.
#pragma once

#include <map>
#include <vector>

#include "hone/pipeline.h"
#include "passes/interface/locations.h"

namespace hone::stages {

/// A slot is one component of one location, and holds up to 32 bits.
inline constexpr uint32_t slots_per_location = 4;
inline constexpr uint32_t max_lanes = 4;

/// A set of a vector's components, which are called lanes here to tell them from those of a location.
using Lanes = uint32_t;

/// A scalar type, in terms that hold in both modules.
struct Number {
  bool is_float = false;
  Word width = 0;
  Word variant = 0;  // an integer's signedness; one more than a float's encoding, if it has one

  friend auto operator<=>(const Number&, const Number&) = default;
};

/// A scalar or a vector within a varying.
struct Leaf {
  Number number;
  uint32_t lanes = 1;
  uint32_t slot = 0;

  uint32_t slot_of(uint32_t lane) const { return slot + lane * (number.width > 32 ? 2 : 1); }
  uint32_t end() const { return slot_of(lanes); }
  uint32_t location() const { return slot / slots_per_location; }
  uint32_t last_location() const { return (end() - 1) / slots_per_location; }
  Lanes all_lanes() const { return (1U << lanes) - 1; }
};

/// What a varying has one value for.
enum class Rate : uint8_t { Vertex, Patch, Primitive };

/// An input or output that is no built-in.
struct Varying {
  const StageVariable* variable = nullptr;
  Rate rate = Rate::Vertex;
  bool is_aggregate = false;
  std::vector<Leaf> leaves{};

  const Leaf& leaf() const { return leaves.front(); }
};

/// A snapshot: edits outdate it.
class Side {
 public:
  struct Occupant {
    const Varying* varying;
    const Leaf* leaf;
  };

  Side(Module& module, spv::StorageClass storage);

  Module& module() const { return module_; }
  const StageInterface& surveyed() const { return surveyed_; }
  std::span<const Varying> varyings() const { return varyings_; }
  std::span<const StageAccess> accesses(const Varying& varying) const { return surveyed_.accesses(*varying.variable); }

  /// False if the place of some varying cannot be told. The side is then empty.
  bool is_known() const { return is_known_; }

  /// What lies in any of the slots of a leaf from the other side. Patches have locations of their own.
  std::optional<Occupant> occupant(const Leaf& leaf, bool is_patch) const;
  /// The varyings that share slots with one from the other side.
  std::vector<const Varying*> partners(const Varying& other) const;

  bool has(const Varying& varying, spv::Decoration decoration) const;
  bool is_read(const Varying& varying) const;
  /// Whether it has to stay as it is: transform feedback captures it, or something unusual gets at it.
  bool is_pinned(const Varying& varying) const;
  /// Whether it is given a conversion with an FPRoundingMode, which may feed only a store, and none to Private memory.
  bool takes_rounded_value(const Varying& varying) const;
  /// Whether it is a scalar or a vector, and each access a load, an interpolation or a store of known lanes.
  bool is_plain(const Varying& varying) const;
  /// For an access to a plain varying: the one lane that it touches, or none for all.
  std::optional<uint32_t> single_lane(const Varying& varying, const StageAccess& access) const;
  /// Equal for two varyings whose values travel alike: in interpolation, precision and whatever else is said of them.
  std::vector<std::vector<Word>> qualifiers(const Varying& varying) const;

  void add_to(VaryingCount& count) const;

 private:
  bool add(const StageVariable& variable, const LocationLayout& layout);
  bool index_slots();

  Module& module_;
  StageInterface surveyed_;
  std::vector<Varying> varyings_;
  std::map<std::pair<bool, uint32_t>, Occupant> occupants_;  // by `is_patch` and slot
  bool is_known_ = true;
};

/// Both sides.
struct Boundary {
  Boundary(Module& producer, Module& consumer)
      : outputs(producer, spv::StorageClass::Output), inputs(consumer, spv::StorageClass::Input) {}

  bool is_known() const { return outputs.is_known() && inputs.is_known(); }

  Side outputs;
  Side inputs;
};

}  // namespace hone::stages
