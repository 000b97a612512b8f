// The flags that `add_flag` takes beside those of transformations and conversions, and what a command line needs to
// know about them all. Every flag here is written with its dashes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hone/hone.h"

namespace hone {

/// A flag that sets one member of `Settings`.
template <class Settings>
struct SwitchFlag {
  std::string_view flag;
  bool Settings::* member;
  std::string_view summary;
};

inline constexpr SwitchFlag<Options> option_switches[] = {
    {"--preserve-bindings", &Options::preserve_bindings, "Keep unused descriptors."},
    {"--preserve-interface", &Options::preserve_interface, "Keep every variable that an entry point lists."},
    {"--preserve-spec-constants", &Options::preserve_spec_constants, "Keep unused specialization constants."},
    {"--strict-float", &Options::strict_float, "Allow only those rewrites of floats that keep every bit."},
    {"--fuse-multiply-add", &Options::fuse_multiply_add, "Turn a product and a sum into Fma, where allowed."},
    {"--stats", &Options::collect_statistics, "Print how often each transformation and rule fired."},
    {"--print-all", &Options::print_steps, "Print the IR to standard error after each step that changes it."},
};

/// A flag of spirv-opt's that names no pass of hone's. Callers leave passes out on purpose, so it stands for another
/// only where that makes the same kind of change.
struct MappedFlag {
  std::string_view flag;
  std::string_view stands_for;  // empty if it has no effect, which only a pure optimization may
  std::string_view value{};     // "N" if it needs a positive number
};

inline constexpr MappedFlag mapped_flags[] = {
    {"--eliminate-insert-extract", "--simplify-instructions"},
    {"--eliminate-local-multi-store", "--ssa-rewrite"},
    {"--strip-reflect", "--strip-nonsemantic"},
    {"--code-sink", "--gcm"},
    {"--loop-invariant-code-motion", "--gcm"},
    {"--local-redundancy-elimination", ""},
    {"--loop-fission", "", "N"},
    {"--loop-fusion", "", "N"},
    {"--loop-peeling", ""},
    {"--loop-peeling-threshold", "", "N"},
    {"--loop-unroll-partial", "", "N"},
    {"--loop-unswitch", ""},
    {"--strength-reduction", ""},
};

/// Every flag that `add_flag` takes, without values.
std::vector<std::string> flag_names();

/// Whether `add_flag` takes this flag only with a value.
bool flag_needs_value(std::string_view flag);

/// The same options with no preset, and with the names of all that it stood for.
Options with_preset_spelled_out(Options options);

/// The complaint about `word`, which suggests the one of `known` that was most likely meant.
std::string unknown_flag(std::string_view word, const std::vector<std::string>& known);

}  // namespace hone
