// For each value, a list of instructions. The IR keeps no use lists, so a pass that needs them fills these in.
#pragma once

#include "ir/value_map.h"

namespace hone {

class Users {
 public:
  explicit Users(Module& module) : first_(module), links_(module.arena(), 1) {}

  void add(Value value, Value user) {
    links_.push_back({user, first_[value]});
    first_.set(value, links_.size() - 1);
  }

  /// The last added comes first. `visit` may add more.
  template <class Visit>
  void for_each(Value value, Visit visit) const {
    for (uint32_t at = first_[value]; at != 0; at = links_[at].next) visit(links_[at].user);
  }

 private:
  struct Link {
    Value user;
    uint32_t next;
  };

  ValueMap<uint32_t> first_;
  Vector<Link> links_;  // a list ends at index 0
};

}  // namespace hone
