/* The arithmetic of the networks, in the compiler's portable vector types, which Cython cannot spell.
 *
 * Each kernel is compiled for the baseline processor and as WIDE, from processor.pxd. Both do the same
 * operations in the same order, so they give the same bits.
 */

#include "inputs.h"

#define SCORING_WIDTH 64
#define VALUE_WIDTH 96
#define VALUE_OUTPUTS 8
#define DEEP_WIDTH 32

typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef int LaneBits __attribute__((vector_size(32), aligned(4), may_alias));

#define INLINE static inline __attribute__((always_inline))
#define EACH(v, width) _Pragma("GCC unroll 16") for (int v = 0; v < (width) / 8; v++)
/* Twice the rectified value. A comparison would be done lane by lane where vectors are narrower than this. */
#define RECTIFIED(x) ((x) + (Lanes)((LaneBits)(x) & 0x7FFFFFFF))
#define SUM(x) ((((x)[0] + (x)[4]) + ((x)[2] + (x)[6])) + (((x)[1] + (x)[5]) + ((x)[3] + (x)[7])))

INLINE void gather(Lanes *sums, int width, const float *rows, const Input *at, const Input *end) {
    for (; at < end; at++) {
        const Lanes *row = (const Lanes *)(rows + at->row * width);
        EACH(v, width) sums[v] += row[v] * at->amount;
    }
}

INLINE float read_out(const Lanes *hidden, int width, const float *weights) {
    Lanes total = {0};
    EACH(v, width) total += hidden[v] * ((const Lanes *)weights)[v];
    return SUM(total);
}

INLINE void score_body(const float *rows, const float *head, const Input *inputs, const int *ends, int options,
                      float *scores, float *hidden) {
    Lanes shared[SCORING_WIDTH / 8] = {{0}}, sums[SCORING_WIDTH / 8];
    gather(shared, SCORING_WIDTH, rows, inputs, inputs + ends[0]);
    for (int i = 0; i < options; i++) {
        EACH(v, SCORING_WIDTH) sums[v] = shared[v];
        gather(sums, SCORING_WIDTH, rows, inputs + ends[i], inputs + ends[i + 1]);
        EACH(v, SCORING_WIDTH) sums[v] = RECTIFIED(sums[v]);
        scores[i] = read_out(sums, SCORING_WIDTH, head);
        if (hidden) EACH(v, SCORING_WIDTH) ((Lanes *)(hidden + i * SCORING_WIDTH))[v] = sums[v];
    }
}

INLINE void value_body(const float *rows, const float *head, const Input *inputs, int count, float *outputs,
                       float *hidden) {
    Lanes sums[VALUE_WIDTH / 8] = {{0}};
    gather(sums, VALUE_WIDTH, rows, inputs, inputs + count);
    EACH(v, VALUE_WIDTH) sums[v] = RECTIFIED(sums[v]);
    EACH(v, VALUE_WIDTH) ((Lanes *)hidden)[v] = sums[v];
    for (int i = 0; i < VALUE_OUTPUTS; i++) outputs[i] = read_out(sums, VALUE_WIDTH, head + i * VALUE_WIDTH);

    const Lanes *links = (const Lanes *)(head + VALUE_OUTPUTS * VALUE_WIDTH);
    Lanes deep[DEEP_WIDTH / 8] = {{0}}, odd[DEEP_WIDTH / 8] = {{0}}; /* two sums, so that neither waits for the other */
    for (int i = 0; i < VALUE_WIDTH; i += 2, links += DEEP_WIDTH / 4) {
        EACH(v, DEEP_WIDTH) deep[v] += links[v] * hidden[i];
        EACH(v, DEEP_WIDTH) odd[v] += links[DEEP_WIDTH / 8 + v] * hidden[i + 1];
    }
    EACH(v, DEEP_WIDTH) deep[v] = RECTIFIED(deep[v] + odd[v]);
    EACH(v, DEEP_WIDTH) ((Lanes *)(hidden + VALUE_WIDTH))[v] = deep[v];
    head = (const float *)links;
    for (int i = 0; i < VALUE_OUTPUTS; i++) outputs[i] += read_out(deep, DEEP_WIDTH, head + i * DEEP_WIDTH);
}

#define KERNEL(name, arguments, ...)                                     \
    WIDE static void name##_wide(__VA_ARGS__) { name##_body arguments; } \
    static void name##_kernel(int wide, __VA_ARGS__) {                   \
        if (wide) name##_wide arguments;                                 \
        else name##_body arguments;                                      \
    }

KERNEL(score, (rows, head, inputs, ends, options, scores, hidden),
       const float *rows, const float *head, const Input *inputs, const int *ends, int options, float *scores,
       float *hidden)
KERNEL(value, (rows, head, inputs, count, outputs, hidden),
       const float *rows, const float *head, const Input *inputs, int count, float *outputs, float *hidden)
