/* Marks what the libraries export. Everything else in them is hidden. */
#pragma once

#if defined(HONE_BUILDING_DLL)
#define HONE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define HONE_API __attribute__((visibility("default")))
#else
/* Only functions are exported, and Windows imports those without being told. */
#define HONE_API
#endif
