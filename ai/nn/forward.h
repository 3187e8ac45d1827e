/* The forward pass for one type of vector. kernels.h defines FORWARD, TARGET, Vector and OP, and includes this. */

#define IN_CHUNK ((int)(CHUNK * sizeof(int16_t) / sizeof(Vector)))
#define IN_BLOCK ((int)(BLOCK * sizeof(int32_t) / sizeof(Vector)))

/* `to` is `from` plus the inputs' rows, and no less than `floor`. */
TARGET static inline void FORWARD(add_rows)(
    const Layers *net, const Input *start, const Input *end, const Vector *from, Vector *to, int16_t floor
) {
    for (int at = 0; at < net->width; at += CHUNK, from += IN_CHUNK, to += IN_CHUNK) {
        Vector sums[IN_CHUNK];
        EACH(v, IN_CHUNK) sums[v] = from[v];
        for (const Input *input = start; input < end; input++) {
            const Vector *row = (const Vector *)(net->first + input->row * net->width + at);
            Vector amount = OP(set1_epi16)(input->amount);
            EACH(v, IN_CHUNK) sums[v] = OP(add_epi16)(sums[v], OP(mulhrs_epi16)(row[v], amount));
        }
        EACH(v, IN_CHUNK) to[v] = OP(max_epi16)(sums[v], OP(set1_epi16)(floor));
    }
}

TARGET static inline void FORWARD(second_layer)(const Layers *net, const int32_t *pairs, Vector *sums) {
    const Vector *weights = (const Vector *)net->second;
    for (int at = 0; at < net->depth; at += BLOCK, sums += IN_BLOCK) {
        Vector totals[IN_BLOCK];
        EACH(v, IN_BLOCK) totals[v] = OP(set1_epi32)(0);
        _Pragma("GCC unroll 8") for (int i = 0; i < net->width / 2; i++, weights += IN_BLOCK) {
            EACH(v, IN_BLOCK) totals[v] = OP(add_epi32)(totals[v], OP(madd_epi16)(weights[v], OP(set1_epi32)(pairs[i])));
        }
        EACH(v, IN_BLOCK) sums[v] = totals[v];
    }
}

/* With no options, what they would share is scored by itself. `kept_hidden` and `kept_deep` may both be NULL. */
TARGET static void FORWARD(forward)(
    const Layers *layers, const Input *inputs, const int *ends, int options, float *outputs, int16_t *kept_hidden,
    float *kept_deep
) {
    static const Vector zeros[MOST_WIDTH / CHUNK * IN_CHUNK];
    Vector shared[MOST_WIDTH / CHUNK * IN_CHUNK], hidden[MOST_WIDTH / CHUNK * IN_CHUNK];
    Vector sums[MOST_DEPTH / BLOCK * IN_BLOCK];
    float deep[MOST_DEPTH];
    const Layers net = *layers;
    FORWARD(add_rows)(&net, inputs, inputs + ends[0], zeros, options ? shared : hidden, options ? INT16_MIN : 0);
    for (int i = 0; i < options || !i; i++) {
        if (options) FORWARD(add_rows)(&net, inputs + ends[i], inputs + ends[i + 1], shared, hidden, 0);
        FORWARD(second_layer)(&net, (const int32_t *)hidden, sums);
        read_out(&net, (const int32_t *)sums, kept_deep ? kept_deep + i * net.depth : deep, outputs + i * net.outputs);
        if (kept_hidden) memcpy(kept_hidden + i * net.width, hidden, net.width * sizeof(int16_t));
    }
}

#undef IN_CHUNK
#undef IN_BLOCK
#undef FORWARD
#undef TARGET
#undef Vector
#undef OP
