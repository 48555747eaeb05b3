/* The `#` of a table, for both VMs. Each first defines `CAROM_TABLE` and `has_index`.

   A table with holes has several borders. Lua's own search starts from the size of the array part, which depends on when the
   table was last rehashed, and so on the hashes of its other keys. This one is an exponential search from 1, which asks only
   whether indices are present. In a short list it also steps over small holes, so that `#{ 1, nil, 3 }` is 3. */

#include <stdint.h>

/* Past this length a hole may end the list. */
#define CAROM_SHORT_LIST 32
#define CAROM_LONGEST_HOLE 3
#define CAROM_MAX_INDEX 0x7fffffffu

/* A border at or after `low`, which is 0 or a present index. */
static inline uint32_t carom_border_from(CAROM_TABLE *table, uint32_t low) {
  uint32_t step = 1;
  while (step <= CAROM_MAX_INDEX - low && has_index(table, low + step)) {
    low += step;
    step *= 2;
  }
  /* `low + step` is absent. */
  for (step /= 2; step > 0; step /= 2) {
    if (step <= CAROM_MAX_INDEX - low && has_index(table, low + step)) low += step;
  }
  return low;
}

static inline uint32_t carom_length(CAROM_TABLE *table) {
  uint32_t length = carom_border_from(table, 0);
  uint32_t hole = 1;
  while (length < CAROM_SHORT_LIST && hole <= CAROM_LONGEST_HOLE) {
    if (has_index(table, length + hole + 1)) {
      length = carom_border_from(table, length + hole + 1);
      hole = 1;
    } else {
      hole++;
    }
  }
  return length;
}
