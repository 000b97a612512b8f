// The state that the generator's parts share: one `Program`, and a `Body` for each function being written.
#pragma once

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "generator/function_builder.h"
#include "generator/profile.h"

namespace hone::generator {

/// The module's variables and specialization constants.
struct Globals {
  Scope scope;                       ///< What any function may use.
  std::vector<Place> uninitialized;  ///< Those of its places that each entry point has to fill first.
  Words interface;

  /// An integer hash and a vector of float sums, into which the program folds what it computes.
  struct Results {
    Place hash;
    Place sums;
  };
  Results gathered;
  Results published;  ///< The same places, unless the results gather in Private variables.

  Id global_id = 0;  ///< The variables of the built-ins, where a slot needs them.
  Id local_index = 0;
  Id source_file = 0;  ///< With debug information.
};

struct Parameter {
  enum class Passing : uint8_t { ByValue, InOut, Out };

  TypeRef type = nullptr;
  Passing passing = Passing::ByValue;
  spv::StorageClass storage = spv::StorageClass::Function;
};

struct Callee {
  Id id = 0;
  TypeRef result = nullptr;
  std::vector<Parameter> parameters{};
  bool aliased = false;     ///< Its pointer parameters may overlap each other and the globals.
  unsigned loop_depth = 0;  ///< Counting the loops of what it calls.
  unsigned call_depth = 0;
};

struct Program {
  explicit Program(uint64_t seed) : random(seed) {}

  Random random;
  TypeTable types;
  Profile profile = draw_profile(random);
  Palette palette = draw_palette(random, types);
  ModuleBuilder module{types, profile.version};
  Globals globals;
  std::deque<Callee> callees;  ///< The finished ones, so calling any of them cannot recurse.
  std::vector<unsigned> statement_weights;
  std::vector<bool> used;  ///< By id: whether anything reads the value.
  bool may_kill = false;
};

/// Where the current block may branch without breaking the rules of structured control flow.
struct Exits {
  Target* selection_merge = nullptr;
  Target* switch_merge = nullptr;
  Target* loop_merge = nullptr;
  Target* loop_continue = nullptr;
  bool may_return = true;
};

/// An instruction without side effects, kept so that it can be written again.
struct Computation {
  Op op;
  Value result;
  Values operands;
  Words literals;
};

/// An integer that is from 0 to `most`.
struct SmallNumber {
  Value value;
  unsigned most = 0;
};

struct Body : FunctionBuilder {
  Body(Program& owner, Scope visible) : FunctionBuilder(owner.module, std::move(visible)), program(owner) {}

  /// Whether every invocation gets to the current block, and only once.
  [[nodiscard]] bool is_uniform() const {
    return is_entry_point && construct_depth == 0 && !has_returned && !program.may_kill;
  }

  Program& program;
  Random& random = program.random;
  TypeTable& types = program.types;
  ModuleBuilder& module = program.module;
  const Profile& profile = program.profile;
  const Palette& palette = program.palette;

  TypeRef result = types.nothing();
  bool is_entry_point = false;
  bool has_aliased_parameters = false;
  Id global_index = 0;  ///< Loaded in the first block, where a slot needs them.
  Id local_index = 0;
  std::vector<Computation> history;
  Globals::Results results = program.globals.gathered;
  std::optional<SmallNumber> counter;  ///< Of a loop around the current block.

  Exits exits;
  bool has_returned = false;    ///< Some invocations may be gone.
  bool straight = false;        ///< Statements must stay in the current block.
  bool quiet = false;           ///< Nothing is added to the results, so the code is likely to be dead.
  bool constants_only = false;  ///< For the leaves of expressions.
  unsigned expression_depth = 0;
  unsigned construct_depth = 0;
  // These two count what surrounds the first call too, and bound the time that a program runs.
  unsigned loop_depth = 0;
  unsigned call_depth = 0;
  unsigned deepest_loop = 0;
  unsigned deepest_call = 0;
};

inline constexpr unsigned max_loop_depth = 3;
inline constexpr unsigned max_call_depth = 3;

/// Gives a variable another value until the end of the C++ scope.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(saved_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  Override(Override&&) = delete;
  Override& operator=(Override&&) = delete;

 private:
  T& variable_;
  T saved_;
};

}  // namespace hone::generator
