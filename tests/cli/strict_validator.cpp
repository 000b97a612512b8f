// A validator module that accepts one module and rejects the next, as if hone had broken it. Under the rules for
// HLSL that is not yet legal it accepts any.
#include "validator/interface.h"

namespace hone::validator {

extern "C" [[gnu::visibility("default")]] Validate hone_validate_1;

void hone_validate_1(const Rules* rules, const uint32_t* /*words*/, size_t /*word_count*/, Verdict* verdict) {
  static unsigned calls = 0;
  const bool accepts = calls++ == 0 || rules->before_hlsl_legalization;
  *verdict = accepts ? Verdict{} : Verdict{Outcome::Invalid, 7, "first line\n  second line\n"};
}

}  // namespace hone::validator
