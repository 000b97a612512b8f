// Finds the values that can share a variable.
#pragma once

#include "analysis/liveness.h"
#include "ir/value_map.h"

namespace hone {

/// A web is a set of values and carriers of one type and precision, of which no two hold different things at one point.
///
/// A phi's carrier isolates it. Each predecessor copies the operand into the carrier as it leaves, and the block copies
/// the carrier into the phi. So any phi can be lowered, and each of those copies vanishes if both ends are in one web.
class Webs {
 public:
  /// Zero is none.
  using Id = uint32_t;

  Webs(Function& function, const Liveness& liveness);
  Webs(const Webs&) = delete;
  Webs& operator=(const Webs&) = delete;
  ~Webs();

  /// The web of a value, which is made if there is none.
  Id add_value(Value value);
  void add_carrier(Value phi);
  Id of_value(Value value) { return leader(values_[value]); }
  Id of_carrier(Value phi) { return leader(carriers_[phi]); }
  Id end() const { return webs_.size(); }

  /// Whether a value has the type and precision for the carrier of `phi`.
  bool fits(Value value, Value phi) const;
  /// Joins two webs unless they interfere.
  void coalesce(Id a, Id b);

  /// For a web that has not been joined to another: one of its values, and the points from its first to its last.
  bool is_leader(Id id) const { return webs_[id].leader == id; }
  Value sample(Id id) const { return webs_[id].sample; }
  Liveness::Segment extent(Id id) const { return {webs_[id].claims->front().from, webs_[id].claims->back().to}; }

 private:
  /// The variable must hold `content` at these points.
  struct Claim {
    uint32_t from;
    uint32_t to;
    Value content;
  };

  struct Web {
    Id leader;
    Value sample;
    Vector<Claim>* claims;  // in order, and apart; null once it has been joined to another
  };

  Vector<Claim>& add_web(Value sample);
  Id leader(Id id);
  static bool conflict(const Vector<Claim>& few, const Vector<Claim>& many);
  void absorb(const Vector<Claim>& few, Vector<Claim>& many);

  Module& module_;
  const Liveness& liveness_;
  Vector<Web> webs_;
  ValueMap<Id> values_;
  ValueMap<Id> carriers_;
  Vector<Claim> merged_;
};

}  // namespace hone
