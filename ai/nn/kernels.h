/* The networks' forward pass, once for each size of vector. network.pxd describes the layers.
 *
 * The two large layers are in integers, where the order of a sum makes no difference, and the small last one does the
 * same floating-point operations in the same order everywhere. So every processor gives the same bits.
 */

#include "inputs.h"
#include "layers.h"

typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t LaneBits __attribute__((vector_size(32), aligned(4), may_alias));

#define EACH(v, count) _Pragma("GCC unroll 16") for (int v = 0; v < (count); v++)

static inline __attribute__((always_inline)) void read_out(const Layers *net, const int32_t *sums, float *outputs) {
    float deep[DEPTH];
    Lanes rectified[DEPTH / 8];
    for (int v = 0; v < DEPTH / 8; v++) {
        Lanes x = __builtin_convertvector(((const LaneBits *)sums)[v], Lanes) * (1.f / WHOLE_HIDDEN / WHOLE_WEIGHT);
        ((Lanes *)deep)[v] = x += ((const Lanes *)net->last)[v];
        rectified[v] = (Lanes)((LaneBits)x & ~((LaneBits)x >> 31));
    }
    for (int output = 0; output < net->outputs; output++) {
        const Lanes *weights = (const Lanes *)(net->last + (1 + output) * DEPTH);
        Lanes x = {0};
        for (int v = 0; v < DEPTH / 8; v++) x += rectified[v] * weights[v];
        outputs[output] = deep[output] + (((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7])));
    }
}

#if defined(__x86_64__)
#include <immintrin.h>

#define FORWARD(name) name##_512
#define TARGET WIDEST
#define Vector __m512i
#define OP(name) _mm512_##name
#define AND _mm512_and_si512
#include "forward.h"

#define FORWARD(name) name##_256
#define TARGET WIDE
#define Vector __m256i
#define OP(name) _mm256_##name
#define AND _mm256_and_si256
#include "forward.h"
#else
#define forward_512 forward_128
#define forward_256 forward_128
#endif

/* The same operations in plain C, for any other processor. */
typedef union { int16_t half[8]; uint16_t unsigned_half[8]; uint32_t word[4]; } Portable;
#define PORTABLE(name, parameters, lanes, lane, value) \
    static inline Portable portable_##name parameters { Portable r; EACH(i, lanes) r.lane[i] = value; return r; }
PORTABLE(set1_epi16, (int16_t a), 8, half, a)
PORTABLE(set1_epi32, (int32_t a), 4, word, a)
PORTABLE(add_epi16, (Portable a, Portable b), 8, unsigned_half, a.unsigned_half[i] + b.unsigned_half[i])
PORTABLE(add_epi32, (Portable a, Portable b), 4, word, a.word[i] + b.word[i])
PORTABLE(max_epi16, (Portable a, Portable b), 8, half, a.half[i] > b.half[i] ? a.half[i] : b.half[i])
PORTABLE(min_epi16, (Portable a, Portable b), 8, half, a.half[i] < b.half[i] ? a.half[i] : b.half[i])
PORTABLE(slli_epi16, (Portable a, int bits), 8, unsigned_half, a.unsigned_half[i] << bits)
PORTABLE(and, (Portable a, Portable b), 4, word, a.word[i] & b.word[i])
PORTABLE(mulhrs_epi16, (Portable a, Portable b), 8, half, ((a.half[i] * b.half[i] >> 14) + 1) >> 1)
PORTABLE(madd_epi16, (Portable a, Portable b), 4, word,
         a.half[2 * i] * b.half[2 * i] + a.half[2 * i + 1] * b.half[2 * i + 1])

#define FORWARD(name) name##_128
#define TARGET
#define Vector Portable
#define OP(name) portable_##name
#define AND portable_and
#include "forward.h"
