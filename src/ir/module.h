// A SPIR-V module: its pool of instructions, what lies outside functions, and the functions.
#pragma once

#include <array>
#include <optional>

#include "ir/float_modes.h"
#include "ir/pool.h"
#include "support/hash_table.h"
#include "support/tally.h"

namespace hone {

class Function;

/// Where an instruction came from. Lines and scopes are not instructions, so they cannot get in a pass's way.
struct Location {
  Value file;  // of an OpLine, if one applies
  Word line;
  Word column;
  std::array<Value, 5> debug_line;  // the operands of a DebugLine, if one applies
  Value scope;                      // of a DebugScope, if one applies
  Value inlined_at;

  friend bool operator==(const Location&, const Location&) = default;

  /// Visits each field that holds a value, or none.
  template <class Visit>
  void for_each_value(Visit visit) {
    visit(file);
    for (Value& operand : debug_line) visit(operand);
    visit(scope);
    visit(inlined_at);
  }
};

/// What the capabilities, modes and decorations of a module mean for its passes.
enum class Feature : uint8_t {
  Structured,        // control flow follows the rules for shaders
  PhysicalPointers,  // pointers of every storage class are plain numbers
  VariableBufferPointers,
  VariableWorkgroupPointers,
  Int8,
  Int16,
  Float16,
  PayloadsByLocation,  // a trace names its payload by number, and not by id
  RayTracingStage,
  HasVolatile,  // something is decorated Volatile
  HasHandles,   // there are image or sampler types
  HasInvariant,
  Kernel,
  FloatModesByFunction,  // decorations can give a function modes of its own
};

class Module : public Pool {
 public:
  Module(Arena& arena, size_t expected_size);

  Word version = 0;
  Word generator = 0;
  Word id_bound = 1;  // above every source id
  EnumSet<Feature> features;
  FloatModes float_modes;
  /// Kept here for `BuiltInRanges`, which works it out when first asked. No pass changes what it follows from.
  std::optional<std::array<uint64_t, 4>> workgroup_size;
  Tally* tally = nullptr;  // of what the passes do, if the caller asked for that

  Vector<Value> preamble;   // from the capabilities to the source text, in order
  Vector<Value> processes;  // OpModuleProcessed
  Vector<Value> globals;    // types, constants, variables and debug information, each after what it needs
  Vector<Value> epilogue;   // what follows the first function without being part of one
  Vector<Location> locations;

  Value glsl_import{};
  Value cl_import{};
  Value debug_import{};  // the set that lines and scopes are written in
  Type debug_void{};     // and their result type

  bool has(Feature feature) const { return features.has(feature); }
  /// Whether each variable pointer has to stay within one buffer.
  bool confines_variable_pointers() const {
    return has(Feature::VariableBufferPointers) && !has(Feature::VariableWorkgroupPointers);
  }
  bool has_locations() const { return locations.size() > 1; }
  LocationId add_location(const Location& location);
  ExtendedSet extended_set(Value import) const;

  /// The global with this opcode, type and operands and no decoration, which is made if there is none.
  Value intern(Op op, Type type, Ids ids = {}, Literals literals = {});
  /// Offers an undecorated global to `intern`. Returns the equal one that was there first, or `global` itself.
  Value offer(Value global);
  void add_global(Value global);

  /// Counts the edits of what lies outside functions.
  uint64_t epoch() const { return epoch_; }
  void note_change() { ++epoch_; }

  /// In the order of the input.
  std::span<Function* const> functions();
  Function& add_function(Value declaration);
  /// The function that `value` declares, if it is a function's result and that has not been erased.
  Function* function(Value value) const;

  /// Frees the body at once. Like any erased global, the declaration lasts until `sweep_globals`.
  void erase_function(Function& function);
  void erase_global(Value global);
  /// Takes erased globals out of every list, marks debug information that names them as lost, and frees them.
  void sweep_globals();

  /// Closes the holes in the pool. Every `Value` held outside the module loses its meaning.
  void compact();

  /// Counts names and decorations, but not what is erased.
  size_t instruction_count() const;

 private:
  friend class Function;

  Value& interned_slot(Op op, Type type, Ids ids, Literals literals);
  void reintern_globals();
  void mark_lost_debug_operands();
  void prune_interfaces();

  HashTable<Value> interned_;
  bool interned_is_stale_ = false;
  Vector<Function*> functions_;       // may hold erased ones until `functions` is called
  Vector<Function*> function_table_;  // by the number in each declaration
  bool has_erased_functions_ = false;
  Vector<Value> erased_globals_;
  uint64_t epoch_ = 0;
  size_t unswept_count_ = 0;
};

/// The hash by which equal instructions are found, among globals and inside functions.
inline uint64_t hash_instruction(Op op, Type type, Ids ids, Literals literals) {
  uint64_t hash = mix_hash(0, uint64_t{type.index} << 16 | static_cast<uint64_t>(op));
  for (const Value id : ids) hash = mix_hash(hash, id.index);
  for (const Word literal : literals) hash = mix_hash(hash, literal);
  return hash;
}

/// Element by element: operand lists are too short for a call of `memcmp` to pay.
template <class T>
bool same_operands(std::span<const T> a, std::span<const T> b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

inline bool same_instruction(const Inst& a, const Inst& b) {
  return a.op == b.op && a.type == b.type && same_operands(a.ids(), b.ids()) &&
         same_operands(a.literals(), b.literals());
}

}  // namespace hone
