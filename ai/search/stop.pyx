"""What ends a search before its iterations are spent: another thread, or the clock in stop.pxd."""


cdef class Stop:
    """Lets another thread end a search early."""

    def request(self):
        self.requested = True
