// For the few functions where the compiler's own choice costs a walk a tenth of its time.
#pragma once

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(HONE_CHECKED)
#define HONE_ALWAYS_INLINE [[gnu::always_inline]] inline
#define HONE_NEVER_INLINE [[gnu::noinline]]
#else
#define HONE_ALWAYS_INLINE inline
#define HONE_NEVER_INLINE
#endif
