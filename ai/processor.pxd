# Choosing instructions at run time, so that one wheel suits every x86-64 processor.
#
# A function that returns `WideVoid` is compiled, with everything that it calls, for AVX2, BMI, BMI2 and POPCNT.
# Call it only if `wide` is set. It must give the same results as the baseline code.
# `WidestVoid` and `widest` are the same for AVX-512, which only the networks' arithmetic uses.

from libc.stdint cimport uint64_t


cdef extern from * nogil:
    """
    #if defined(__x86_64__)
    #define WIDE __attribute__((target("avx2,bmi,bmi2,popcnt"), flatten))
    #define WIDEST __attribute__((target("avx512f,avx512bw,avx2,bmi,bmi2,popcnt"), flatten))
    WIDE static inline uint64_t deposit(uint64_t bits, uint64_t mask) { return __builtin_ia32_pdep_di(bits, mask); }
    #else
    #define WIDE
    #define WIDEST
    #define deposit(bits, mask) (__builtin_trap(), 0U)
    #endif
    """
    ctypedef void WideVoid "WIDE void"
    ctypedef void WidestVoid "WIDEST void"
    uint64_t deposit(uint64_t bits, uint64_t mask)  # PDEP, for wide functions only

cdef bint wide
cdef bint widest  # implies `wide`
cdef bint deposits_quickly  # implies `wide`. Zen 1 and 2 have PDEP, but take a hundred cycles over it.
