// The capabilities and extensions that the declarations and the code of a module call for.
#pragma once

#include "grammar/requirements.h"
#include "ir/module.h"

namespace hone {

/// A module names few of either, so a list will do.
template <class T>
class SmallSet {
 public:
  explicit SmallSet(Arena& arena) : members_(arena) {}

  bool contains(T member) const { return std::ranges::find(members_, member) != members_.end(); }
  void insert(T member) {
    if (!contains(member)) members_.push_back(member);
  }
  const Vector<T>& members() const { return members_; }

 private:
  Vector<T> members_;
};

using CapabilitySet = SmallSet<spv::Capability>;

/// Complete for the capabilities that `trim_capabilities` may remove. Others have rules that are not known here.
struct CapabilityNeeds {
  explicit CapabilityNeeds(Arena& arena) : capabilities(arena), choices(arena), extensions(arena) {}

  /// Where any of several would do, this has them all, since each may say something more to the device.
  CapabilitySet capabilities;
  /// The opcodes for which it does not: an operand or an execution mode says which one is meant.
  SmallSet<Op> choices;
  SmallSet<uint16_t> extensions;
};

CapabilityNeeds find_capability_needs(Module& module);

}  // namespace hone
