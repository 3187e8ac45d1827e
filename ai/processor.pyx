"""Whether this processor has the instructions that processor.pxd speaks of."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define HAS __builtin_cpu_supports
    #define CAN_BE_WIDE (HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt"))
    #define CAN_BE_WIDEST (HAS("avx512f") && HAS("avx512bw"))
    #define IS_EARLY_ZEN __builtin_cpu_is("amdfam17h")
    #else
    #define CAN_BE_WIDE 0
    #define CAN_BE_WIDEST 0
    #define IS_EARLY_ZEN 0
    #endif
    """
    const bint CAN_BE_WIDE, CAN_BE_WIDEST, IS_EARLY_ZEN


def limit_vectors(int bits):
    """Use vectors of at most 128, 256 or 512 bits. Returns the size that is now in use."""
    global wide, widest, deposits_quickly
    wide = bits >= 256 and CAN_BE_WIDE
    widest = bits >= 512 and wide and CAN_BE_WIDEST
    deposits_quickly = wide and not IS_EARLY_ZEN
    return 128 << (wide + widest)


limit_vectors(512)
