"""The base of the contract in features.pxd."""


cdef class Features:
    @property
    def unit(self):
        return self.scale.unit

    def layouts(self):
        """The layouts of the policy, the value and the belief, as Cython turns structs into dicts and lists."""
        raise NotImplementedError

    cdef PointScale scale_for(self, const Standing* deal) noexcept nogil:
        return self.scale

    cdef void for_policy(self, const Standing* deal, const Moves* moves, FeatureBatch* batch) noexcept nogil:
        pass

    cdef void for_value(self, const Standing* deal, FeatureBatch* batch) noexcept nogil:
        pass

    cdef void for_belief(
        self, const Standing* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
    ) noexcept nogil:
        pass
