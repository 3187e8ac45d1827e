from posix.time cimport CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec


cdef class Stop:
    cdef volatile bint requested


cdef inline double read_clock(bint cpu_time) noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_THREAD_CPUTIME_ID if cpu_time else CLOCK_MONOTONIC, &now)
    return now.tv_sec + now.tv_nsec * 1e-9
