// All that is needed to start an entry point or an exported function.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/load/program.h"
#include "check/run/float_unit.h"
#include "check/run/outcome.h"

namespace hone::check {

/// One scalar of a variable through which a stage talks to its neighbours.
struct Port {
  Place place;
  Address address = 0;
  Scalar scalar = Scalar::None;
  bool is_interpolated = false;
  uint8_t sampling = 0;      ///< A bit for each of NoPerspective, Centroid and Sample.
  bool is_captured = false;  ///< By transform feedback.
};

/// The object behind a pointer argument, where that is not in external memory.
struct ArgumentObject {
  Address address = 0;    ///< 0 if the argument needs none.
  uint32_t elements = 0;  ///< That are filled with input.
};

struct Launch {
  /// Translates the functions that the entry can call. Throws CannotRun.
  Launch(Program& program, const Entry& entry_point);

  [[nodiscard]] bool is(ExecutionModel model) const { return entry.model == model; }
  [[nodiscard]] bool is_export() const { return !entry.model; }

  const Entry& entry;
  const Function& function;
  std::vector<const Function*> call_tree;
  Traits traits;
  FloatModes float_modes{};
  bool arithmetic_is_poison = false;  ///< Where it would otherwise be undefined behaviour.

  bool is_workgroup = false;      ///< Whether the lanes are one workgroup or patch, and not unrelated invocations.
  bool has_square_quads = false;  ///< Whether a quad is two by two invocations of the workgroup, and not four in a row.
  std::array<uint32_t, 3> size = {1, 1, 1};
  unsigned lanes = 1;

  std::vector<Variable> globals;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<ArgumentObject> arguments;
};

}  // namespace hone::check
