/* How a network's weights lie in memory. network.pxd describes the layers. */

#pragma once

#include <stdint.h>

/* Fixed points. */
#define WHOLE_FIRST_WEIGHT 128
#define WHOLE_SUM 1024 /* an input's amount times a first-layer weight in a high byte, over 2**15 */
#define LARGEST_SUM 4
#define WHOLE_HIDDEN 2048 /* the square of a sum that has been scaled to fill 15 bits, over 2**15 */
#define WHOLE_WEIGHT 4096

#define CHUNK 256 /* a width is a multiple of it */
#define MOST_WIDTH 1024
#define DEPTH 16

/* The first layer is read as 16-bit words. So among the hidden values, all the odd units come before the even ones. */
typedef struct {
    int width, outputs;
    int8_t *first;   /* [input][width] */
    int16_t *second; /* [width / 2][DEPTH][2], by hidden value */
    float *last;     /* [1 + outputs][DEPTH]: the second layer's biases, and then each output's weights */
} Layers;
