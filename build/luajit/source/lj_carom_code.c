/* What `src/script/vm/heap_snapshot/code.rs` needs of LuaJIT's insides, to copy its machine code and put it back. */

#include <string.h>

#include "lj_obj.h"
#include "lj_jit.h"
#include "lj_dispatch.h"
#include "lj_mcode.h"
#include "lj_trace.h"

MCode *carom_newest_area(lua_State *L) {
  return L2J(L)->mcarea;
}

/* LuaJIT changes the protection only of areas that it has chained, so it is shown this one as its newest. */
static void unprotect(jit_State *J, MCode *area) {
  J->mcarea = area;
  J->szmcarea = ((MCLink *)area)->size;
  J->mcprot = -1;
  lj_mcode_patch(J, area, 0);
}

/* The caller puts the heap back next, and with it LuaJIT's own note of its areas. */
void carom_write_area(lua_State *L, MCode *area, const char *bytes) {
  jit_State *J = L2J(L);
  unprotect(J, area);
  memcpy(area, bytes, J->szmcarea);
  lj_mcode_sync(area, (char *)area + J->szmcarea);
  lj_mcode_patch(J, area, 1);
}

void carom_free_area(lua_State *L, MCode *area) {
  jit_State *J = L2J(L);
  MCode *newest = J->mcarea;
  size_t size = J->szmcarea, total = J->szallmcarea;
  int protection = J->mcprot;
  unprotect(J, area);
  ((MCLink *)area)->next = NULL;
  lj_mcode_free(J);
  J->mcarea = newest;
  J->szmcarea = size;
  J->szallmcarea = total;
  J->mcprot = protection;
}

/* For a heap whose machine code has gone. */
void carom_forget_traces(lua_State *L) {
  L2J(L)->mcarea = NULL;
  lj_trace_abort(G(L));
  lj_trace_flushall(L);
}
