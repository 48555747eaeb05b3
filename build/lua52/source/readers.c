/* Follows the rules of `src/script/support/readers.lua`. A value that needs `otherwise` is left to that file's Lua. */

#define LUA_CORE

#include <stdint.h>

#include "carom.h"
#include "lauxlib.h"

#define MAX_RULES 16

typedef struct Rule {
  double low, high;
  /* Negative if the number need not be whole. */
  double max_low_word;
  TValue fallback;
  Table *known;
  TString *key;
  int takes_anything;
} Rule;

typedef struct Reader {
  int count;
  /* Whether every rule has a result for nil, so that options can be left out. */
  int takes_nils;
  Rule rules[MAX_RULES];
} Reader;

/* The result for a value, or NULL. */
CAROM_INLINE const TValue *apply(const Rule *rule, const TValue *value) {
  if (ttisnumber(value)) {
    double number = nvalue(value);
    if (number >= rule->low && number <= rule->high) {
      if (rule->max_low_word < 0) return value;
      if (number == floor(number) && (uint32_t)(int64_t)number <= rule->max_low_word) return value;
    }
  } else if (ttisnil(value) && !ttisnil(&rule->fallback)) {
    return &rule->fallback;
  }
  const TValue *result = rule->known ? luaH_get(rule->known, value) : luaO_nilobject;
  if (!ttisnil(result)) return result;
  return rule->takes_anything ? value : NULL;
}

CAROM_FAST_PATH(read_value) {
  const TValue *result = count == 3 ? apply(clLvalue(f)->p->reader->rules, f + 3) : NULL;
  if (!result) return DECLINED;
  setobj2s(L, f, result);
  return 1;
}

CAROM_FAST_PATH(read_arguments) {
  const Reader *reader = clLvalue(f)->p->reader;
  const TValue *results[MAX_RULES];
  if (count != reader->count) return DECLINED;
  for (int index = 0; index < count; index++) {
    results[index] = apply(&reader->rules[index], f + 1 + index);
    if (!results[index]) return DECLINED;
  }
  for (int index = 0; index < count; index++) setobj2s(L, f + index, results[index]);
  return count;
}

CAROM_FAST_PATH(read_options) {
  const Reader *reader = clLvalue(f)->p->reader;
  if (count != 1 || !ttistable(f + 1) || !reader->takes_nils || L->stack_last - f <= reader->count) return DECLINED;
  const Table *options = hvalue(f + 1);
  if (options->metatable || options->sizearray > 0) return DECLINED;
  TValue results[MAX_RULES];
  for (int index = 0; index < reader->count; index++) results[index] = reader->rules[index].fallback;
  for (const Node *node = gnode(options, 0); node < gnode(options, sizenode(options)); node++) {
    if (ttisnil(gval(node))) continue;
    if (!ttisshrstring(gkey(node))) return DECLINED;
    int index = 0;
    while (index < reader->count && reader->rules[index].key != rawtsvalue(gkey(node))) index++;
    const TValue *result = index < reader->count ? apply(&reader->rules[index], gval(node)) : NULL;
    if (!result) return DECLINED;
    results[index] = *result;
  }
  for (int index = 0; index < reader->count; index++) setobj2s(L, f + index, &results[index]);
  return reader->count;
}

/* A field of the table on the top of the stack. */
static TValue field(lua_State *L, const char *name) {
  lua_getfield(L, -1, name);
  return *--L->top;
}

static double number_field(lua_State *L, const char *name, double otherwise) {
  TValue value = field(L, name);
  return ttisnumber(&value) ? nvalue(&value) : otherwise;
}

/* Takes a reader, its mode and its rules. */
int carom_attach_rules(lua_State *L) {
  static const char *const modes[] = {"value", "arguments", "options", NULL};
  static const FastPath fast_paths[] = {read_value, read_arguments, read_options};
  Proto *proto = clLvalue(L->ci->func + 1)->p;
  int mode = luaL_checkoption(L, 2, NULL, modes), count = lua_rawlen(L, 3);
  luaL_argcheck(L, count <= MAX_RULES, 3, "too many rules");
  Reader *reader = lua_newuserdata(L, sizeof(Reader));
  reader->count = count;
  reader->takes_nils = 1;
  for (Rule *rule = reader->rules; rule < reader->rules + count; rule++) {
    lua_rawgeti(L, 3, rule - reader->rules + 1);
    TValue known = field(L, "known"), key = field(L, "key"), otherwise = field(L, "otherwise");
    rule->low = number_field(L, "low", INFINITY);
    rule->high = number_field(L, "high", -INFINITY);
    rule->max_low_word = number_field(L, "max_low_word", -1);
    rule->fallback = field(L, "default");
    rule->known = ttistable(&known) ? hvalue(&known) : NULL;
    rule->key = ttisstring(&key) ? rawtsvalue(&key) : NULL;
    rule->takes_anything = ttisnil(&otherwise);
    reader->takes_nils &= rule->takes_anything || !ttisnil(&rule->fallback);
    lua_pop(L, 1);
  }
  /* The registry keeps the reader alive, and that keeps the rules with their keys and tables. */
  lua_pushvalue(L, 3);
  lua_setuservalue(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, reader);
  proto->reader = reader;
  proto->fast_path = fast_paths[mode];
  return 0;
}
