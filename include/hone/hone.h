// hone's C++ API: SPIR-V words in, optimized words or an error out.
//
//   hone::Context context;
//   hone::Result result = context.optimize(words);
//   if (!result.ok()) report(result.error);
//
// Later releases may add members at the end of these structs, so set and read them by name.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hone/export.h"

namespace hone {

/// This library's version, as "major.minor.patch".
HONE_API std::string_view version();

/// Something that hone can be permitted to do to a module.
struct TransformationInfo {
  std::string_view name;  ///< The command line's flag, without its dashes.
  std::string_view summary;
  bool in_performance_preset = false;
};

/// Every transformation, in the order in which the pipeline reaches them.
HONE_API std::span<const TransformationInfo> transformations();

/// A change that is made only on request, as it alters a module's interface, precision or declarations.
struct ConversionInfo {
  std::string_view name;   ///< The command line's flag, without its dashes.
  std::string_view value;  ///< The form of its value, such as "FROM:TO". In brackets if optional; empty if it has none.
  std::string_view summary;
};

HONE_API std::span<const ConversionInfo> conversions();

enum class Preset : uint8_t {
  None,         ///< Only what `Options::transformations` names.
  Performance,  ///< What `-O` does.
  Size,         ///< What `-Os` does.
};

/// One finished step of a run. Most steps run once for each function, and some repeat.
struct Step {
  std::string_view name;
  std::chrono::nanoseconds time{};
  size_t instructions = 0;  ///< In the whole module, after the step.
  std::string_view text;    ///< With `Options::print_steps`: the IR that the step changed, if it changed any.
};

struct DescriptorSlot {
  uint32_t set = 0;
  uint32_t binding = 0;
};

struct Options {
  Preset preset = Preset::Performance;
  /// Names from `transformations()` that are permitted beside the preset's. Their order does not matter.
  /// With no preset and no names, the module is checked and comes back as it is.
  std::vector<std::string> transformations{};

  bool preserve_bindings = false;        ///< Keep unused descriptors.
  bool preserve_interface = false;       ///< Keep every variable that an entry point lists.
  bool preserve_spec_constants = false;  ///< Keep unused specialization constants.

  /// The output's id bound stays at or below this. Ids are renumbered if that is what it takes.
  uint32_t max_id_bound = 0x3FFFFF;

  /// Called after each step. The step's views last until the call returns.
  std::function<void(const Step&)> on_step{};
  bool print_steps = false;

  bool strict_float = false;        ///< Allow only those rewrites of floats that keep every bit.
  bool fuse_multiply_add = false;   ///< Turn a product and a sum into `Fma`, where the module allows it.
  bool collect_statistics = false;  ///< Fill in `Result::statistics`.

  /// Permits "large-constants", and moves its tables to a read-only storage buffer here. The slot must be free. The
  /// caller binds a buffer that holds `Result::constant_data`, unless that is empty.
  std::optional<DescriptorSlot> constant_buffer{};

  /// Each is a name from `conversions()`, or "name=value". They may repeat, and those of one stage run in this order.
  std::vector<std::string> conversions{};
};

/// Adds to `options` what a flag of the command line asks for, such as "-O" or "--switch-descriptorset=0:1". Takes
/// every flag that `Options` can express. Returns why it refuses the flag, or nothing.
[[nodiscard]] HONE_API std::optional<std::string> add_flag(Options& options, std::string_view flag);

/// How often a transformation or an algebraic rule changed something.
struct Statistic {
  std::string name;  ///< A transformation's, or "rule:" and a rule's.
  uint64_t count = 0;
};

/// Where a table lies in `Result::constant_data`, in bytes. The layout is std430, with 32 bits for a boolean.
struct ConstantTable {
  std::string name{};  ///< Of a variable that held it, if that had one.
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t stride = 0;  ///< From one element to the next. Zero if the table is not an array.
};

/// The inputs that a stage reads. Both lists are sorted.
struct LiveInputs {
  std::vector<uint32_t> locations{};
  std::vector<uint32_t> built_ins{};
};

/// How the application, or the next stage, addresses a variable. What does not apply is absent.
struct InterfacePlace {
  std::string name{};  ///< Empty if the module has none. A part of a variable has a path: "lights[].shadow".
  std::optional<uint32_t> set{};
  std::optional<uint32_t> binding{};
  std::optional<uint32_t> location{};
  std::optional<uint32_t> component{};
  std::optional<uint32_t> built_in{};  ///< A value of SPIR-V's `BuiltIn`.
};

/// Says where a conversion has put a variable, or a part of one. The old element [i][j] is the new variable's element
/// `first + i * strides[0] + j * strides[1]`.
struct InterfaceEntry {
  enum class Kind : uint8_t {
    Resource,
    Image,    ///< The image of a combined image sampler.
    Sampler,  ///< Its sampler.
    Input,
    Output,
    Data,  ///< A uniform that is now in a buffer. `first`, `count` and `strides` are in bytes.
  };
  static constexpr uint32_t every_element = UINT32_MAX;

  std::string conversion{};  ///< The name of the one that did it.
  Kind kind = Kind::Resource;
  InterfacePlace from{};
  InterfacePlace to{};
  /// From the old variable to the part: a member's number, an element's, or `every_element` for a whole dimension.
  std::vector<uint32_t> path{};
  uint32_t first = 0;
  uint32_t count = 1;               ///< How many elements the part takes. Zero if that is set at run time.
  std::vector<uint32_t> strides{};  ///< One for each `every_element`.
  std::string entry_point{};        ///< Empty if it holds for all that use the variable.
};

struct Result {
  std::vector<uint32_t> words;  ///< The output module; empty after an error.
  std::string error;            ///< One line that names the place and the cause; empty after success.
  std::vector<std::string> warnings;
  std::vector<Statistic> statistics{};           ///< Sorted by name, without what never fired.
  std::vector<uint8_t> constant_data{};          ///< For `Options::constant_buffer`. Numbers are little-endian.
  std::vector<ConstantTable> constant_tables{};  ///< By rising offset.
  LiveInputs live_inputs{};                      ///< What "analyze-live-input" found.
  /// What conversions have moved, in the order of the moves: one entry's `to` can be a later one's `from`.
  std::vector<InterfaceEntry> interface_map{};

  [[nodiscard]] bool ok() const { return error.empty(); }
};

/// Holds the memory that runs work in, so that a second run allocates next to nothing. No result depends on an
/// earlier run. A context serves one thread at a time, and separate contexts share nothing.
class Context {
 public:
  HONE_API Context() noexcept;
  HONE_API ~Context();
  HONE_API Context(Context&& other) noexcept;
  HONE_API Context& operator=(Context&& other) noexcept;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Optimizes a module given in the host's byte order. Bad input and lack of memory are reported in the result.
  [[nodiscard]] HONE_API Result optimize(std::span<const uint32_t> words, const Options& options = {});

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace hone
