/* The forward pass for one type of vector. kernels.h defines FORWARD, TARGET, Vector, OP and AND, and includes this. */

#define VECTORS(count, type) ((int)((count) * sizeof(type) / sizeof(Vector)))
#define AT_ONCE 4 /* vectors of a row, which take twice as many registers for their sums */

TARGET static inline Vector FORWARD(activate)(Vector sum) {
    sum = OP(min_epi16)(OP(max_epi16)(sum, OP(set1_epi16)(0)), OP(set1_epi16)(LARGEST_SUM * WHOLE_SUM - 1));
    sum = OP(slli_epi16)(sum, 3);
    return OP(mulhrs_epi16)(sum, sum);
}

/* `to` is `from` plus the inputs' rows, and then, if these are the last, the hidden values. */
TARGET static inline void FORWARD(add_rows)(
    const Layers *net, const Input *start, const Input *end, const Vector *from, Vector *to, int are_last
) {
    const int half = VECTORS(net->width, int8_t);
    for (int at = 0; at < half; at += AT_ONCE) {
        Vector odd[AT_ONCE], even[AT_ONCE];
        EACH(v, AT_ONCE) odd[v] = from[at + v], even[v] = from[half + at + v];
        for (const Input *input = start; input < end; input++) {
            const Vector *row = (const Vector *)net->first + input->row * half + at;
            Vector amount = OP(set1_epi16)(input->amount);
            EACH(v, AT_ONCE) {
                odd[v] = OP(add_epi16)(odd[v], OP(mulhrs_epi16)(AND(row[v], OP(set1_epi16)(-256)), amount));
                even[v] = OP(add_epi16)(even[v], OP(mulhrs_epi16)(OP(slli_epi16)(row[v], 8), amount));
            }
        }
        EACH(v, AT_ONCE) {
            to[at + v] = are_last ? FORWARD(activate)(odd[v]) : odd[v];
            to[half + at + v] = are_last ? FORWARD(activate)(even[v]) : even[v];
        }
    }
}

/* Four running sums, so that no addition waits for the one before. */
TARGET static inline void FORWARD(second_layer)(const Layers *net, const int32_t *pairs, Vector *sums) {
    enum { EACH_PAIR = VECTORS(DEPTH, int32_t) };
    const Vector *weights = (const Vector *)net->second;
    Vector totals[4];
    EACH(v, 4) totals[v] = OP(set1_epi32)(0);
    _Pragma("GCC unroll 2") for (int i = 0; i < net->width / 2; i += 4 / EACH_PAIR, weights += 4) {
        EACH(v, 4) {
            Vector pair = OP(set1_epi32)(pairs[i + v / EACH_PAIR]);
            totals[v] = OP(add_epi32)(totals[v], OP(madd_epi16)(weights[v], pair));
        }
    }
    EACH(v, 4) sums[v % EACH_PAIR] = v < EACH_PAIR ? totals[v] : OP(add_epi32)(sums[v % EACH_PAIR], totals[v]);
}

/* With no options, what they would share is scored by itself. */
TARGET static void FORWARD(forward)(
    const Layers *layers, const Input *inputs, const int *ends, int options, float *outputs
) {
    static const Vector zeros[VECTORS(MOST_WIDTH, int16_t)];
    Vector shared[VECTORS(MOST_WIDTH, int16_t)], hidden[VECTORS(MOST_WIDTH, int16_t)], sums[VECTORS(DEPTH, int32_t)];
    const Layers net = *layers;
    FORWARD(add_rows)(&net, inputs, inputs + ends[0], zeros, options ? shared : hidden, !options);
    for (int i = 0; i < options || !i; i++) {
        if (options) FORWARD(add_rows)(&net, inputs + ends[i], inputs + ends[i + 1], shared, hidden, 1);
        FORWARD(second_layer)(&net, (const int32_t *)hidden, sums);
        read_out(&net, (const int32_t *)sums, outputs + i * net.outputs);
    }
}

#undef VECTORS
#undef AT_ONCE
#undef FORWARD
#undef TARGET
#undef Vector
#undef OP
#undef AND
