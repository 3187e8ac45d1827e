/* How a network's weights lie in memory. network.pxd describes the layers. */

#pragma once

#include <stdint.h>

/* Fixed points. An input's amount times a first-layer weight, over 2**15, is in the units of a hidden value. */
#define WHOLE_FIRST_WEIGHT 8192
#define WHOLE_HIDDEN 1024
#define WHOLE_WEIGHT 4096

#define CHUNK 128 /* hidden values that are summed in registers at once. A width is a multiple of it. */
#define BLOCK 16  /* second-layer units that are summed at once. A depth is a multiple of it. */
#define MOST_WIDTH 512
#define MOST_DEPTH 32

typedef struct {
    int width, depth, outputs;
    int16_t *first;  /* [input][width] */
    int16_t *second; /* [depth / BLOCK][width / 2][BLOCK][2] */
    float *last;     /* [1 + outputs][depth]: the second layer's biases, and then each output's weights */
} Layers;
