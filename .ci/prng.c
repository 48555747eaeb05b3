/* Wine 8 lacks bcryptprimitives.dll, which Rust's standard library takes random numbers from. This stands in for it. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
