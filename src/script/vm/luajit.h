/* Included ahead of each of LuaJIT's source files by build.rs. It makes compiled code and the interpreter give the
   same answers, which replays depend on, without a patched copy of LuaJIT. */

#ifndef CAROM_LUAJIT_H
#define CAROM_LUAJIT_H

/* Compiled `x^2` is `x * x`, which `pow` can miss by a bit. LuaJIT's calls to `pow`, from C and from its assembled
   interpreter, go to one that multiplies too. */
#if defined(__ASSEMBLER__) && !defined(_WIN32)
#define pow carom_pow
#define _pow _carom_pow
#elif !defined(_WIN32)
#define CAROM_QUOTE(text) #text
#define CAROM_SYMBOL(prefix, name) CAROM_QUOTE(prefix) name
double carom_system_pow(double, double) __asm__(CAROM_SYMBOL(__USER_LABEL_PREFIX__, "pow"));
double pow(double, double) __asm__(CAROM_SYMBOL(__USER_LABEL_PREFIX__, "carom_pow"));
__attribute__((weak)) double pow(double x, double y) { return y == 2.0 ? x * x : carom_system_pow(x, y); }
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
