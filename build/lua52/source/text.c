/* Reads and writes numbers and text as LuaJIT does. */

#define LUA_CORE

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "carom.h"
#include "lctype.h"

static int next_character(LexState *ls) { return ls->current = zgetc(ls->z); }

void carom_skip_header(LexState *ls) {
  if (ls->current == 0xef && ls->z->n >= 2 && memcmp(ls->z->p, "\xbb\xbf", 2) == 0) {
    for (int i = 0; i < 3; i++) next_character(ls);
  }
  if (ls->current != '#') return;
  while (ls->current != EOZ && ls->current != '\n' && ls->current != '\r') next_character(ls);
}

/* The registry has a weak table of each value's number, with the last number at 0. */
void carom_push_object_number(lua_State *L, int index) {
  if (lua_type(L, index) < LUA_TSTRING) {
    lua_pushliteral(L, "NULL");
    return;
  }
  lua_getfield(L, LUA_REGISTRYINDEX, "carom.object_numbers");
  lua_pushvalue(L, index);
  lua_rawget(L, -2);
  lua_Unsigned number = lua_tounsigned(L, -1);
  if (number == 0) {
    lua_rawgeti(L, -2, 0);
    number = lua_tounsigned(L, -1) + 1;
    lua_pop(L, 1);
    lua_pushunsigned(L, number);
    lua_rawseti(L, -3, 0);
    lua_pushvalue(L, index);
    lua_pushunsigned(L, number);
    lua_rawset(L, -4);
  }
  lua_pop(L, 2);
  char text[16];
  lua_pushlstring(L, text, (size_t)sprintf(text, "0x%08x", number));
}

int carom_read_code_point(LexState *ls, char bytes[4]) {
  if (next_character(ls) != '{' || !lisxdigit(next_character(ls))) return 0;
  unsigned code = 0;
  for (; lisxdigit(ls->current) && code < 0x110000; next_character(ls)) code = code * 16 + luaO_hexavalue(ls->current);
  if (ls->current != '}' || code >= 0x110000 || (code >= 0xd800 && code < 0xe000)) return 0;
  int count = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  for (int i = count - 1; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3f));
  bytes[0] = (char)(count == 1 ? code : (0xff00u >> count) | code);
  return count;
}

int carom_read_binary(const char *text, size_t length, double *number) {
  const char *const spaces = " \f\n\r\t\v";
  const char *at = text + strspn(text, spaces);
  double sign = *at == '-' ? -1 : 1;
  at += *at == '-' || *at == '+';
  if (at[0] != '0' || (at[1] | 0x20) != 'b' || (at[2] != '0' && at[2] != '1')) return 0;
  char *end;
  *number = sign * (double)strtoull(at + 2, &end, 2);
  return end + strspn(end, spaces) == text + length;
}

int carom_write_number(char *out, double number) {
  /* Whole numbers are by far the most common, and three times as fast this way. */
  if (number == (int)number && number != 0) return sprintf(out, "%d", (int)number);
  return sprintf(out, LUA_NUMBER_FMT, number == number ? number : fabs(number));
}

int carom_pad_text(char *out, const char *layout, const char *text, size_t length) {
  char *rest;
  size_t width = strtoul(layout + strspn(layout, "%-+ #0"), &rest, 10);
  size_t most = *rest == '.' ? strtoul(rest + 1, NULL, 10) : length;
  if (length > most) length = most;
  if (width < length) width = length;
  memset(out, ' ', width);
  memcpy(strchr(layout, '-') ? out : out + width - length, text, length);
  return (int)width;
}
