// Whether two modules compute the same: runs both in a reference interpreter, on the same seeded inputs.
//
// Nothing here shares code with the optimizer beyond the grammar tables, so a check covers its reader and writer too.
// Any words are safe to pass. docs/checking.md gives the method and the tolerance.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hone::check {

/// Holds one specialization constant at a value.
struct FixedSpec {
  uint32_t id = 0;    ///< Its SpecId.
  std::string value;  ///< "true", "false", an integer or a float, read according to the constant's type.
};

/// Holds a storage buffer's first bytes at known values.
struct FixedBuffer {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::vector<uint8_t> bytes;
};

struct Options {
  uint64_t seed = 1;  ///< Of the first run. A difference names the seed with which the first run shows it.

  /// Runs for each entry point or exported function. Those beyond `min_runs` are made only while they reach new blocks
  /// or nothing has been compared.
  unsigned min_runs = 16;
  unsigned max_runs = 128;
  /// Instructions, summed over invocations, after which a run of the original is given up.
  uint64_t steps_per_run = 40'000'000;
  /// Instructions after which no further run starts, shared among the module's entry points.
  uint64_t total_steps = 80'000'000;

  std::vector<FixedSpec> specs{};
  bool default_specs = false;  ///< The other specialization constants keep their defaults, where they would vary.
  std::vector<FixedBuffer> buffers{};

  /// For real shaders, whose branches mostly hang on uniforms and so take a run each. The defaults suit small tests.
  static Options thorough() { return {.min_runs = 64, .max_runs = 512}; }
};

enum class Verdict : uint8_t {
  Same,       ///< Something was compared, and nothing differed.
  Differs,    ///< Some input tells the modules apart.
  NoVerdict,  ///< Nothing could be compared.
};

struct Report {
  Verdict verdict = Verdict::NoVerdict;
  unsigned runs = 0;            ///< In which both modules were compared.
  unsigned blocks_reached = 0;  ///< Of the original, in those runs.
  unsigned blocks = 0;          ///< That the original's entry points and exports can branch to.
  /// One line for the user: the runs and the share of blocks, the difference and its seed, or why there is no verdict.
  std::string message;
};

/// Compares modules given in the host's byte order. The same arguments always give the same report.
[[nodiscard]] Report compare(std::span<const uint32_t> original, std::span<const uint32_t> optimized,
                             const Options& options = {});

using Modules = std::span<const std::span<const uint32_t>>;

/// Compares the stages of two graphics pipelines, each given in any order and with one entry point to a module. Each
/// stage runs on what the one before it wrote, so the varyings between them are free to differ.
[[nodiscard]] Report compare_pipelines(Modules original, Modules optimized, const Options& options = {});

}  // namespace hone::check
