#include "passes/lowering/webs.h"

namespace hone {

Webs::Webs(Function& function, const Liveness& liveness)
    : module_(function.module()),
      liveness_(liveness),
      webs_(function.arena(), 1),
      values_(module_),
      carriers_(module_),
      merged_(function.arena()) {}

Webs::~Webs() {
  for (const Web& web : webs_) {
    if (web.claims) module_.arena().destroy(web.claims);
  }
}

Vector<Webs::Claim>& Webs::add_web(Value sample) {
  webs_.push_back({webs_.size(), sample, module_.arena().create<Vector<Claim>>(module_.arena())});
  return *webs_.back().claims;
}

Webs::Id Webs::add_value(Value value) {
  if (values_[value] == 0) {
    values_.set(value, webs_.size());
    Vector<Claim>& claims = add_web(value);
    for (const Liveness::Segment segment : liveness_.segments(value))
      claims.push_back({segment.from, segment.to, value});
  }
  return of_value(value);
}

void Webs::add_carrier(Value phi) {
  carriers_.set(phi, webs_.size());
  Vector<Claim>& claims = add_web(phi);
  const Block* const block = module_.block(phi);
  const auto claim = [&](uint32_t point, Value content) { claims.push_back({point, point + 1, content}); };
  claim(liveness_.entry_point(block), phi);
  for (uint32_t i = 0; i < block->predecessors.size(); ++i) {
    const Value operand = module_.operand(phi, i);
    if (module_.op(operand) != Op::Undef) claim(liveness_.exit_point(block->predecessor(i)), operand);
  }
  std::ranges::sort(claims, {}, &Claim::from);
}

bool Webs::fits(Value value, Value phi) const {
  return module_.type(value) == module_.type(phi) &&
         module_[value].has(Flag::RelaxedPrecision) == module_[phi].has(Flag::RelaxedPrecision);
}

Webs::Id Webs::leader(Id id) {
  while (webs_[id].leader != id) id = webs_[id].leader = webs_[webs_[id].leader].leader;
  return id;
}

bool Webs::conflict(const Vector<Claim>& few, const Vector<Claim>& many) {
  for (const Claim& claim : few) {
    const Claim* other = std::ranges::upper_bound(many, claim.from, {}, &Claim::to);
    for (; other != many.end() && other->from < claim.to; ++other) {
      if (other->content != claim.content) return true;
    }
  }
  return false;
}

// A web mostly grows at its end, so only what lies after the first new claim is touched.
void Webs::absorb(const Vector<Claim>& few, Vector<Claim>& many) {
  const Claim* const first = std::ranges::upper_bound(many, few.front().from, {}, &Claim::to);
  const std::span<const Claim> tail(first, std::as_const(many).end());
  merged_.clear();
  std::ranges::merge(tail, few, merged_.extend(tail.size() + few.size()), {}, &Claim::from, &Claim::from);
  many.truncate(many.size() - tail.size());
  for (const Claim& claim : merged_) {
    if (!many.empty() && claim.from < many.back().to) {
      many.back().to = std::max(many.back().to, claim.to);
    } else {
      many.push_back(claim);
    }
  }
}

void Webs::coalesce(Id a, Id b) {
  if (a == b) return;
  if (webs_[a].claims->size() > webs_[b].claims->size()) std::swap(a, b);
  if (conflict(*webs_[a].claims, *webs_[b].claims)) return;
  absorb(*webs_[a].claims, *webs_[b].claims);
  module_.arena().destroy(std::exchange(webs_[a].claims, nullptr));
  webs_[a].leader = b;
}

}  // namespace hone
