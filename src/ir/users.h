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

  /// The last added comes first. More may be added meanwhile.
  class List {
   public:
    List(const Users& users, uint32_t at) : users_(users), at_(at) {}
    List begin() const { return *this; }
    static uint32_t end() { return 0; }
    bool operator!=(uint32_t end) const { return at_ != end; }
    Value operator*() const { return users_.links_[at_].user; }
    void operator++() { at_ = users_.links_[at_].next; }

   private:
    const Users& users_;
    uint32_t at_;
  };

  List operator[](Value value) const { return {*this, first_[value]}; }

 private:
  struct Link {
    Value user;
    uint32_t next;
  };

  ValueMap<uint32_t> first_;
  Vector<Link> links_;  // a list ends at index 0
};

}  // namespace hone
