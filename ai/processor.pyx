"""Whether this processor has the instructions that processor.pxd speaks of."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define HAS __builtin_cpu_supports
    #define CAN_BE_WIDE (HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt"))
    #define IS_EARLY_ZEN __builtin_cpu_is("amdfam17h")
    #else
    #define CAN_BE_WIDE 0
    #define IS_EARLY_ZEN 0
    #endif
    """
    const bint CAN_BE_WIDE, IS_EARLY_ZEN


def use_wide_instructions(bint wanted):
    """Returns whether they are now in use."""
    global wide, deposits_quickly
    wide = wanted and CAN_BE_WIDE
    deposits_quickly = wide and not IS_EARLY_ZEN
    return wide


use_wide_instructions(True)
