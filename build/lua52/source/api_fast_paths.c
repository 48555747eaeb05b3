/* Fast paths for the parts of Carom's own Lua that read points and shapes. Each takes only clearly valid input, and does
   with it just what its function in `src/script` does. */

#define LUA_CORE

#include "carom.h"
#include "lgc.h"
#include "lstring.h"
#include "ltm.h"

#define WORDS(X) \
  X(x) X(y) X(w) X(h) X(r) X(angle) X(width) X(height) X(radius) X(x1) X(y1) X(x2) X(y2) X(vertices) X(hitbox) \
  X(numbers) X(count) X(size) X(items) X(entries)
#define NUMBERED(word) WORD_##word,
#define QUOTED(word) #word,

enum Word { WORDS(NUMBERED) WORD_COUNT };
_Static_assert(WORD_COUNT <= sizeof((global_State *)0)->words / sizeof(TString *), "there is room for the words");

/* What `support/shapes.lua` has declared. Every VM declares the same. */
static struct {
  int rect, circle, size;
  double farthest;
} shapes;

/* Takes the kinds of a rect and a circle, the size of a `Shape` record, and the limit of a coordinate. */
int carom_describe_shapes(lua_State *L) {
  shapes.rect = lua_tointeger(L, 1);
  shapes.circle = lua_tointeger(L, 2);
  shapes.size = lua_tointeger(L, 3);
  shapes.farthest = lua_tonumber(L, 4);
  return 0;
}

void carom_make_words(lua_State *L) {
  static const char *const texts[] = {WORDS(QUOTED)};
  for (int word = 0; word < WORD_COUNT; word++) {
    G(L)->words[word] = luaS_new(L, texts[word]);
    luaS_fix(G(L)->words[word]);
  }
}

/* A field, also through classes. It is NULL if finding it would call a function. */
CAROM_INLINE const TValue *field(lua_State *L, Table *table, enum Word word) {
  for (int depth = 0; depth < 8; depth++) {
    const TValue *value = carom_field(table, G(L)->words[word]);
    if (value && !ttisnil(value)) return value;
    const TValue *class = fasttm(L, table->metatable, TM_INDEX);
    if (!class) return luaO_nilobject;
    if (!ttistable(class)) return NULL;
    table = hvalue(class);
  }
  return NULL;
}

CAROM_INLINE int is_finite(const TValue *value) { return value && ttisnumber(value) && isfinite(nvalue(value)); }
CAROM_INLINE int is_absent(const TValue *value) { return value && ttisnil(value); }

CAROM_FAST_PATH(vectors_read2) {
  if (count < 3 || !ttistable(f + 3)) return DECLINED;
  const TValue *x = field(L, hvalue(f + 3), WORD_x), *y = field(L, hvalue(f + 3), WORD_y);
  if (!is_finite(x) || !is_finite(y)) return DECLINED;
  setobj2s(L, f, x);
  setobj2s(L, f + 1, y);
  return 2;
}

/* Reads a rect or a circle that has the short names of its fields. */
static int read_shape(lua_State *L, Table *table, double *shape) {
  for (enum Word other = WORD_width; other <= WORD_hitbox; other++) {
    if (!is_absent(field(L, table, other))) return 0;
  }
  const TValue *x = field(L, table, WORD_x), *y = field(L, table, WORD_y), *r = field(L, table, WORD_r);
  const TValue *w = field(L, table, WORD_w), *h = field(L, table, WORD_h);
  if (!is_finite(x) || !is_finite(y)) return 0;
  /* Adding the origin turns -0 into 0. */
  shape[1] = 0.0 + nvalue(x);
  shape[2] = 0.0 + nvalue(y);
  shape[4] = shape[5] = 0;
  if (is_finite(w) && is_finite(h) && is_absent(r)) {
    const TValue *angle = field(L, table, WORD_angle);
    if (!is_finite(angle) && !is_absent(angle)) return 0;
    shape[0] = shapes.rect;
    shape[3] = nvalue(w);
    shape[4] = nvalue(h);
    if (ttisnumber(angle)) shape[5] = nvalue(angle);
  } else if (is_absent(w) && is_absent(h) && (is_finite(r) || is_absent(r))) {
    shape[0] = shapes.circle;
    shape[3] = ttisnumber(r) ? nvalue(r) : 0;
  } else {
    return 0;
  }
  return shape[3] >= 0 && shape[4] >= 0 &&
         fabs(shape[1]) + fabs(shape[2]) + shape[3] + shape[4] + fabs(shape[5]) <= shapes.farthest;
}

#define buffer_field(buffer, word) carom_field(buffer, G(L)->words[WORD_##word])

/* Returns the shape's kind, or DECLINED. */
static int put_shape(lua_State *L, Table *buffer, Table *table) {
  TValue *used = buffer_field(buffer, count);
  if (nvalue(used) + shapes.size > nvalue(buffer_field(buffer, size))) return DECLINED;
  double *shape = carom_numbers_of(buffer_field(buffer, numbers)) + (int)nvalue(used) + 1;
  if (!read_shape(L, table, shape)) return DECLINED;
  setnvalue(used, nvalue(used) + shapes.size);
  return (int)shape[0];
}

CAROM_FAST_PATH(shapes_try_put) {
  int kind = count == 5 && ttistable(f + 5) ? put_shape(L, hvalue(f + 1), hvalue(f + 5)) : DECLINED;
  if (kind == DECLINED) return DECLINED;
  setnvalue(f, kind);
  return 1;
}

CAROM_FAST_PATH(targets_put) {
  const TValue *target = f + 5;
  if (count != 8 || !ttistable(target)) return DECLINED;
  for (const TValue *skipped = f + 6; skipped <= f + 7; skipped++) {
    if (ttistable(skipped) && hvalue(skipped) == hvalue(target)) return 0;
  }
  Table *buffer = hvalue(f + 1), *items = hvalue(buffer_field(buffer, items));
  TValue *entries = buffer_field(buffer, entries);
  int last = (int)nvalue(entries);
  if (last >= items->sizearray || put_shape(L, buffer, hvalue(target)) == DECLINED) return DECLINED;
  setnvalue(entries, last + 1);
  setobj2t(L, &items->array[last], target);
  luaC_barrierback(L, obj2gco(items), target);
  return 0;
}

const NamedFastPath carom_api_fast_paths[] = {
    {"shapes.try_put", shapes_try_put},
    {"targets.put", targets_put},
    {"vectors.read2", vectors_read2},
    {NULL, NULL},
};
