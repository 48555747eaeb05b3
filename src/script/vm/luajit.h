/* Included ahead of each of LuaJIT's source files by build.rs. It makes compiled code and the interpreter give the
   same answers, which replays depend on, without a patched copy of LuaJIT. */

#ifndef CAROM_LUAJIT_H
#define CAROM_LUAJIT_H

/* Systems' mathematics differ in the last bit, so LuaJIT's calls, from C and from its assembled interpreter, go to
   those of `libm.rs`. The functions that are left out, such as `sqrt` and `fmod`, are exact everywhere. */
#if defined(__ASSEMBLER__) && !defined(_WIN32)
#define sin carom_sin
#define _sin _carom_sin
#define cos carom_cos
#define _cos _carom_cos
#define tan carom_tan
#define _tan _carom_tan
#define asin carom_asin
#define _asin _carom_asin
#define acos carom_acos
#define _acos _carom_acos
#define atan carom_atan
#define _atan _carom_atan
#define sinh carom_sinh
#define _sinh _carom_sinh
#define cosh carom_cosh
#define _cosh _carom_cosh
#define tanh carom_tanh
#define _tanh _carom_tanh
#define exp carom_exp
#define _exp _carom_exp
#define log carom_log
#define _log _carom_log
#define log2 carom_log2
#define _log2 _carom_log2
#define log10 carom_log10
#define _log10 _carom_log10
#define atan2 carom_atan2
#define _atan2 _carom_atan2
#define pow carom_pow
#define _pow _carom_pow
#elif !defined(_WIN32)
#define CAROM_QUOTE(text) #text
#define CAROM_SYMBOL(prefix, name) CAROM_QUOTE(prefix) name
/* The weak definition is only for the `luajit` program, which LuaJIT's makefile links without Carom. */
#define CAROM_ROUTE(name, parameters, arguments)                                     \
  double carom_system_##name parameters __asm__(CAROM_SYMBOL(__USER_LABEL_PREFIX__, #name)); \
  double name parameters __asm__(CAROM_SYMBOL(__USER_LABEL_PREFIX__, "carom_" #name));       \
  __attribute__((weak)) double name parameters { return carom_system_##name arguments; }
CAROM_ROUTE(sin, (double x), (x))
CAROM_ROUTE(cos, (double x), (x))
CAROM_ROUTE(tan, (double x), (x))
CAROM_ROUTE(asin, (double x), (x))
CAROM_ROUTE(acos, (double x), (x))
CAROM_ROUTE(atan, (double x), (x))
CAROM_ROUTE(sinh, (double x), (x))
CAROM_ROUTE(cosh, (double x), (x))
CAROM_ROUTE(tanh, (double x), (x))
CAROM_ROUTE(exp, (double x), (x))
CAROM_ROUTE(log, (double x), (x))
CAROM_ROUTE(log2, (double x), (x))
CAROM_ROUTE(log10, (double x), (x))
CAROM_ROUTE(atan2, (double x, double y), (x, y))
CAROM_ROUTE(pow, (double x, double y), (x, y))
#endif

/* After `t[#t + 1] = x`, compiled code guesses that `#t` has grown by one. In a table with holes that can be another
   border than the interpreter finds, so the guess is ignored. The macro renames only LuaJIT's declaration and
   definition: its table of calls names the function with no parentheses, and gets this one. */
#ifndef __ASSEMBLER__
struct GCtab;
extern unsigned int lj_tab_len(struct GCtab *table);
static inline unsigned int lj_tab_len_hint(struct GCtab *table, void *hint) {
  (void)hint;
  return lj_tab_len(table);
}
#define lj_tab_len_hint(table, hint) lj_tab_len_hint_unused(table, hint)
#endif

#endif
