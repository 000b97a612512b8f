// Makes what a module tells a debugger visible to the reference interpreter.
//
// Each DebugValue becomes a DebugPrintf of its value, whose instruction number is an index into a table of events. The
// DebugPrintfs that were there are the places at which the debugger stops.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "generator/module_builder.h"

namespace hone::generator {

/// Known by its line, which outlasts new ids and the making of a local from a global.
using SourceVariable = Word;

struct Event {
  enum Kind : uint8_t {
    Assign,  // the part at `path` has the printed value, or is lost if nothing is printed
    Peek,    // the same, but only for the next stop
    Stop,
  };

  Kind kind;
  SourceVariable variable = 0;
  Words path{};
  Id frame = 0;  // the DebugInlinedAt in force
  Id scope = 0;  // of the function that a stop lies in
};

/// How the scalars of a type are numbered.
struct Shape {
  uint32_t scalars = 1;
  std::vector<Id> members{};
};

struct WatchedModule {
  struct Description {
    Id scope = 0;  // of its function; none for a global
    Id type = 0;
  };

  Words words;
  std::vector<Event> events;  // none if the module has no stop
  std::map<SourceVariable, Description> variables;
  std::map<Id, Shape> shapes;  // of the types that hold only numbers
};

/// For the output of `add_debug_information`. Each stop shows what declared memory and Private variables hold, and each
/// call starts without values.
WatchedModule watch_original(std::span<const Word> module);

/// For an optimized form of that. Each stop shows what is declared, but no global.
WatchedModule watch_optimized(std::span<const Word> module);

}  // namespace hone::generator
