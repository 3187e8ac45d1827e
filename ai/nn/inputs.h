/* The C half of inputs.pxd, which says how to use it. */

#pragma once

typedef struct { int row; float amount; } Input;
typedef struct { char at[1]; } Row;
typedef struct { Input *next; const char *layout; } FeatureWriter;

static inline void put_input(FeatureWriter *out, const char *row, float amount) {
    *out->next = (Input){(int)(row - out->layout), amount};
    out->next += __builtin_islessgreater(amount, 0);  /* unlike !=, this needs no test for NaN */
}

static inline void put_two_hot(FeatureWriter *out, const char *block, int rows, float place) {
    float last = rows - 1.001f;
    place = place > last ? last : place;
    place = place > 0 ? place : 0;
    int below = (int)place;
    put_input(out, block + below, 1 - (place - below));
    put_input(out, block + below + 1, place - below);
}

/* These are macros so that `->at` follows the caller's own subscripts. C allows the address just past the end of an
 * array, but not a member of what is there, so the sanitizer then reports an index that is too large by even one. */
#define PUT_INPUT(out, row, amount) put_input(out, (row)->at, amount)
#define PUT_ONE_HOT(out, row) put_input(out, (row)->at, 1)
#define PUT_TWO_HOT(out, block, place) put_two_hot(out, (block)->at, sizeof(block), place)
