/* Included ahead of each of LuaJIT's source files. It makes compiled code, the interpreter and every system give the
   same answers, which replays depend on. It is a header because MSVC's build offers no moment to patch the source.
   CAROM_VM tells the VM from the tools that build it. */

#if !defined(CAROM_LUAJIT_H) && !defined(__ASSEMBLER__)
#define CAROM_LUAJIT_H

/* Systems' mathematics differ in the last bit, so LuaJIT's calls go to those of `src/script/vm/libm.rs`. The functions
   that are left out, such as `sqrt` and `fmod`, are exact everywhere. */
#define CAROM_OF_ONE(X) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(exp) X(log) X(log2) X(log10)
#define CAROM_OF_TWO(X) X(atan2) X(pow)

/* The interpreter is assembled by the tool `buildvm`, which spells each function that it calls with this one format. */
#if !defined(CAROM_VM) || defined(_MSC_VER)
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
static inline int carom_sprintf(char *out, const char *format, ...) {
  va_list arguments;
  int length;
  va_start(arguments, format);
  length = vsprintf(out, format, arguments);
  va_end(arguments);
  if (strcmp(format, "%s%s%s") == 0) {
    char *bare = out + (*out == '_');
#define CAROM_RESPELL(name) if (strcmp(bare, #name) == 0) strcpy(bare, "carom_" #name);
    CAROM_OF_ONE(CAROM_RESPELL) CAROM_OF_TWO(CAROM_RESPELL) CAROM_RESPELL(modf)
    length = (int)strlen(out);
  }
  return length;
}
#undef sprintf
#define sprintf carom_sprintf
#endif

#if defined(_MSC_VER)
/* MSVC gives the build's tools this header too. They are linked without Carom, and so get the system's. */
#include <math.h>
#define CAROM_FALL_BACK(name) __pragma(comment(linker, "/alternatename:carom_" #name "=" #name))
#define CAROM_DECLARE_ONE(name) double carom_##name(double); CAROM_FALL_BACK(name)
#define CAROM_DECLARE_TWO(name) double carom_##name(double, double); CAROM_FALL_BACK(name)
CAROM_OF_ONE(CAROM_DECLARE_ONE) CAROM_OF_TWO(CAROM_DECLARE_TWO)
double carom_modf(double, double *); CAROM_FALL_BACK(modf)
#define modf carom_modf
#define sin carom_sin
#define cos carom_cos
#define tan carom_tan
#define asin carom_asin
#define acos carom_acos
#define atan carom_atan
#define sinh carom_sinh
#define cosh carom_cosh
#define tanh carom_tanh
#define exp carom_exp
#define log carom_log
#define log2 carom_log2
#define log10 carom_log10
#define atan2 carom_atan2
#define pow carom_pow
#elif defined(CAROM_VM)
/* No system header may come before LuaJIT's own feature macros, so these rename the symbols and not the names. */
#define CAROM_QUOTE(text) #text
#define CAROM_SYMBOL(prefix, name) __asm__(CAROM_QUOTE(prefix) "carom_" name)
#define CAROM_DECLARE_ONE(name) double name(double) CAROM_SYMBOL(__USER_LABEL_PREFIX__, #name);
#define CAROM_DECLARE_TWO(name) double name(double, double) CAROM_SYMBOL(__USER_LABEL_PREFIX__, #name);
CAROM_OF_ONE(CAROM_DECLARE_ONE) CAROM_OF_TWO(CAROM_DECLARE_TWO)
double modf(double, double *) CAROM_SYMBOL(__USER_LABEL_PREFIX__, "modf");
#endif

/* After `t[#t + 1] = x`, compiled code guesses that `#t` has grown by one. In a table with holes that can be another
   border than the interpreter finds, so the guess is ignored. The macro renames only LuaJIT's declaration and
   definition: its table of calls names the function with no parentheses, and gets this one. */
#ifdef CAROM_VM
struct GCtab;
extern unsigned int lj_tab_len(struct GCtab *table);
static inline unsigned int lj_tab_len_hint(struct GCtab *table, void *hint) {
  (void)hint;
  return lj_tab_len(table);
}
#define lj_tab_len_hint(table, hint) lj_tab_len_hint_unused(table, hint)
#endif

#endif
