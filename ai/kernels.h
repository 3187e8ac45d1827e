/* The arithmetic of the networks, in the compiler's portable vector types, which Cython cannot spell.
 *
 * Each kernel is compiled for the baseline processor and as WIDE, from processor.pxd. Both do the same
 * operations in the same order, so they give the same bits.
 */

#define RANKER_WIDTH 64
#define JUDGE_WIDTH 96
#define JUDGE_OUTPUTS 8
#define DEEP_WIDTH 32

typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef int LaneBits __attribute__((vector_size(32), aligned(4), may_alias));
typedef struct __attribute__((may_alias)) { int row; float amount; } KernelInput;

#define INLINE static inline __attribute__((always_inline))
#define EACH(v, width) _Pragma("GCC unroll 16") for (int v = 0; v < (width) / 8; v++)
/* Twice the rectified value. A comparison would be done lane by lane where vectors are narrower than this. */
#define RECTIFIED(x) ((x) + (Lanes)((LaneBits)(x) & 0x7FFFFFFF))
#define SUM(x) ((((x)[0] + (x)[4]) + ((x)[2] + (x)[6])) + (((x)[1] + (x)[5]) + ((x)[3] + (x)[7])))

INLINE void gather(Lanes *sums, int width, const float *rows, const KernelInput *at, const KernelInput *end) {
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

INLINE void rank_body(const float *rows, const float *head, const KernelInput *inputs, const int *ends, int options,
                      float *scores, float *hidden) {
    Lanes shared[RANKER_WIDTH / 8] = {{0}}, sums[RANKER_WIDTH / 8];
    gather(shared, RANKER_WIDTH, rows, inputs, inputs + ends[0]);
    for (int i = 0; i < options; i++) {
        EACH(v, RANKER_WIDTH) sums[v] = shared[v];
        gather(sums, RANKER_WIDTH, rows, inputs + ends[i], inputs + ends[i + 1]);
        EACH(v, RANKER_WIDTH) sums[v] = RECTIFIED(sums[v]);
        scores[i] = read_out(sums, RANKER_WIDTH, head);
        if (hidden) EACH(v, RANKER_WIDTH) ((Lanes *)(hidden + i * RANKER_WIDTH))[v] = sums[v];
    }
}

INLINE void judge_body(const float *rows, const float *head, const KernelInput *inputs, int count, float *outputs,
                       float *hidden) {
    Lanes sums[JUDGE_WIDTH / 8] = {{0}};
    gather(sums, JUDGE_WIDTH, rows, inputs, inputs + count);
    EACH(v, JUDGE_WIDTH) sums[v] = RECTIFIED(sums[v]);
    EACH(v, JUDGE_WIDTH) ((Lanes *)hidden)[v] = sums[v];
    for (int i = 0; i < JUDGE_OUTPUTS; i++) outputs[i] = read_out(sums, JUDGE_WIDTH, head + i * JUDGE_WIDTH);

    const Lanes *links = (const Lanes *)(head + JUDGE_OUTPUTS * JUDGE_WIDTH);
    Lanes deep[DEEP_WIDTH / 8] = {{0}}, odd[DEEP_WIDTH / 8] = {{0}}; /* two sums, so that neither waits for the other */
    for (int i = 0; i < JUDGE_WIDTH; i += 2, links += DEEP_WIDTH / 4) {
        EACH(v, DEEP_WIDTH) deep[v] += links[v] * hidden[i];
        EACH(v, DEEP_WIDTH) odd[v] += links[DEEP_WIDTH / 8 + v] * hidden[i + 1];
    }
    EACH(v, DEEP_WIDTH) deep[v] = RECTIFIED(deep[v] + odd[v]);
    EACH(v, DEEP_WIDTH) ((Lanes *)(hidden + JUDGE_WIDTH))[v] = deep[v];
    head = (const float *)links;
    for (int i = 0; i < JUDGE_OUTPUTS; i++) outputs[i] += read_out(deep, DEEP_WIDTH, head + i * DEEP_WIDTH);
}

#define KERNEL(name, arguments, ...)                                     \
    WIDE static void name##_wide(__VA_ARGS__) { name##_body arguments; } \
    static void name##_kernel(int wide, __VA_ARGS__) {                   \
        if (wide) name##_wide arguments;                                 \
        else name##_body arguments;                                      \
    }

KERNEL(rank, (rows, head, inputs, ends, options, scores, hidden),
       const float *rows, const float *head, const void *inputs, const int *ends, int options, float *scores,
       float *hidden)
KERNEL(judge, (rows, head, inputs, count, outputs, hidden),
       const float *rows, const float *head, const void *inputs, int count, float *outputs, float *hidden)
