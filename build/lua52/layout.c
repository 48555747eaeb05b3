/* Works out the sizes that LuaJIT gives a table constructor's result. */

#define LUA_CORE

#include "carom.h"
#include "ldo.h"
#include "lgc.h"

/* LuaJIT's instruction has no room for a larger count. */
#define MOST_ITEMS 2046

static int is_constant(const expdesc *expression) {
  return expression->k >= VNIL && expression->k <= VKNUM && expression->t == expression->f;
}

/* The template is kept alive in a slot of the stack. */
void carom_begin_layout(lua_State *L, Layout *layout) {
  layout->template = NULL;
  setnilvalue(L->top);
  incr_top(L);
}

void carom_lay_out(FuncState *fs, Layout *layout, const expdesc *key, const expdesc *value, int items, int fields) {
  lua_State *L = fs->ls->L;
  TValue name;
  if (!key || key->k == VKNUM) {
    setnvalue(&name, key ? key->u.nval : items);
  } else if (key->k == VK) {
    setobj(L, &name, &fs->f->k[key->u.info]);
  } else {
    return;
  }
  if (!ttisstring(&name) && !is_constant(value)) return;
  if (!layout->template) {
    layout->template = luaH_new(L);
    sethvalue(L, L->top - 1, layout->template);
    luaH_resize(L, layout->template, items, fields);
  }
  TValue *slot = luaH_set(L, layout->template, &name);
  if (ttisstring(&name) || value->k != VNIL) setbvalue(slot, 1);
  luaC_barrierback(L, obj2gco(layout->template), &name);
}

void carom_end_layout(lua_State *L, Layout *layout, int items, int fields) {
  Table *template = layout->template;
  if (!template) {
    layout->items = items == 1 ? 2 : items > MOST_ITEMS ? MOST_ITEMS : items;
    layout->fields = fields;
  } else {
    if (template->sizearray < items) luaH_resizearray(L, template, items);
    layout->items = template->sizearray;
    layout->fields = template->lsizenode ? sizenode(template) : 0;
  }
  L->top--;
}
