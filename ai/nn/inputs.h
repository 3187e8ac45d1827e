/* The C half of inputs.pxd, which says how to use it. */

#pragma once

#include <stdint.h>

#define WHOLE_AMOUNT 1024 /* an amount is in fixed point, so it is under 32 */

typedef struct { int32_t row, amount; } Input;
typedef struct { char at[1]; } Row;
typedef struct { Input *next; const char *layout; } FeatureWriter;

static inline void put_input(FeatureWriter *out, const char *row, int amount) {
    *out->next = (Input){(int32_t)(row - out->layout), amount < INT16_MAX ? amount : INT16_MAX};
    out->next += amount != 0;
}

static inline void put_two_hot(FeatureWriter *out, const char *block, int rows, float place) {
    float last = rows - 1.001f;
    place = place > last ? last : place;
    int fixed = (int)((place > 0 ? place : 0) * WHOLE_AMOUNT);
    put_input(out, block + fixed / WHOLE_AMOUNT, WHOLE_AMOUNT - fixed % WHOLE_AMOUNT);
    put_input(out, block + fixed / WHOLE_AMOUNT + 1, fixed % WHOLE_AMOUNT);
}

/* These are macros so that `->at` follows the caller's own subscripts. C allows the address just past the end of an
 * array, but not a member of what is there, so the sanitizer then reports an index that is too large by even one. */
#define PUT_INPUT(out, row, amount) put_input(out, (row)->at, (int)((amount) * WHOLE_AMOUNT))
#define PUT_ONE_HOT(out, row) put_input(out, (row)->at, WHOLE_AMOUNT)
#define PUT_TWO_HOT(out, block, place) put_two_hot(out, (block)->at, sizeof(block), place)
