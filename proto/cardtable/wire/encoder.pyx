"""Writes the engine's objects straight to protobuf's wire format.

Building a message field by field from Python costs several times all the rest of a move.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.number cimport PyNumber_Index
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memmove

cimport cython

cdef enum:
    VARINT = 0
    DELIMITED = 2
    LONGEST_VARINT = 10

cdef enum Kind:
    NUMBER, NUMBERS, TEXT, MESSAGE, WRAPPER, CUSTOM


@cython.final
cdef class _Buffer:
    cdef char* data
    cdef Py_ssize_t used, room

    def __dealloc__(self):
        PyMem_Free(self.data)

    cdef inline int reserve(self, Py_ssize_t more) except -1:
        cdef void* grown
        if self.used + more > self.room:
            grown = PyMem_Realloc(self.data, 2 * (self.used + more) + 256)
            if not grown:
                raise MemoryError
            self.data, self.room = <char*>grown, 2 * (self.used + more) + 256
        return 0

    cdef inline int varint(self, uint64_t value) except -1:
        self.reserve(LONGEST_VARINT)
        while value > 127:
            self.data[self.used] = <char>(value | 128)
            self.used += 1
            value >>= 7
        self.data[self.used] = <char>value
        self.used += 1
        return 0

    cdef inline int number(self, int field, long long value) except -1:
        self.varint(field << 3 | VARINT)
        return self.varint(value)

    cdef inline int delimited(self, int field, const char* body, Py_ssize_t size) except -1:
        self.varint(field << 3 | DELIMITED)
        self.varint(size)
        self.reserve(size)
        memcpy(self.data + self.used, body, size)
        self.used += size
        return 0

    cdef inline Py_ssize_t begin(self, int field) except -1:
        """Opens a field whose length is not yet known, guessing that it fits in a byte. `end` closes it."""
        self.varint(field << 3 | DELIMITED)
        self.varint(0)
        return self.used

    cdef int end(self, Py_ssize_t start) except -1:
        cdef Py_ssize_t size = self.used - start, extra = 0
        while size >> 7 * (extra + 1):
            extra += 1
        self.reserve(extra + LONGEST_VARINT)
        if extra:
            memmove(self.data + start + extra, self.data + start, size)
        self.used = start - 1
        self.varint(size)
        self.used += size
        return 0

    cdef bytes done(self):
        return PyBytes_FromStringAndSize(self.data, self.used)


cdef inline int int32(value) except? -1:
    """Cython's own conversion would round a float down."""
    return value if type(value) is int else PyNumber_Index(value)


@cython.final
cdef class _Field:
    cdef str name  # None if the field is filled from the same object as its message
    cdef int number
    cdef Kind kind
    cdef bint repeated
    cdef bint has_presence
    cdef Encoder inner
    cdef object custom

    cdef int write(self, _Buffer out, value) except -1:
        cdef Py_ssize_t start
        if value is None:
            return 0
        if not self.repeated:
            return self.write_one(out, value)
        if self.kind != NUMBERS:
            for item in value:
                self.write_one(out, item)
        elif value:
            start = out.begin(self.number)
            for item in value:
                out.varint(int32(item))
            out.end(start)
        return 0

    cdef int write_one(self, _Buffer out, value) except -1:
        cdef Py_ssize_t size, start
        cdef const char* text
        cdef bytes body
        if self.kind == TEXT:
            text = PyUnicode_AsUTF8AndSize(value, &size)
            return out.delimited(self.number, text, size) if size or self.has_presence or self.repeated else 0
        if self.kind == NUMBER:
            return out.number(self.number, int32(value)) if self.has_presence or value != 0 else 0
        if self.kind == CUSTOM:
            body = self.custom(value)
            return out.delimited(self.number, body, len(body))
        start = out.begin(self.number)
        if self.kind == WRAPPER:
            (<_Field>self.inner.fields[0]).write(out, value)
        else:
            self.inner.write(out, value)
        return out.end(start)


cdef Kind scalar_kind(described) except *:
    if described.type == described.TYPE_STRING:
        return TEXT
    if described.type in (described.TYPE_INT32, described.TYPE_BOOL, described.TYPE_ENUM):
        return NUMBERS if described.is_repeated else NUMBER
    raise TypeError(f"the encoder cannot write {described.full_name}: its scalars are string, int32, bool and enums")


@cython.final
cdef class Encoder:
    """Encodes an object whose attributes are named as a message's fields. A tuple fills a message that is one list.

    `custom` gives, by message name, functions that encode a value themselves. The fields named in `flat` are filled
    from the object itself, and those in `skipped` are left unset.
    """

    cdef list fields

    def __cinit__(self, descriptor, custom, flat=(), skipped=()):
        cdef _Field field
        self.fields = []
        for described in descriptor.fields:
            if described.name in skipped:
                continue
            field, inner = _Field(), described.message_type
            field.name = None if described.name in flat else intern(described.name)
            field.number, field.repeated = described.number, described.is_repeated
            field.has_presence = described.has_presence
            if inner is None:
                field.kind = scalar_kind(described)
            elif inner.name in custom:
                field.kind, field.custom = CUSTOM, custom[inner.name]
            elif inner.GetOptions().map_entry:
                raise TypeError(f"the encoder cannot write {described.full_name}, which is a map")
            else:
                field.kind = WRAPPER if len(inner.fields) == 1 and inner.fields[0].is_repeated else MESSAGE
                field.inner = Encoder(inner, custom)
            self.fields.append(field)

    cdef int write(self, _Buffer out, source) except -1:
        cdef _Field field
        for field in self.fields:
            field.write(out, source if field.name is None else getattr(source, field.name))
        return 0

    def encode(self, source):
        cdef _Buffer out = _Buffer.__new__(_Buffer)
        self.write(out, source)
        return out.done()


def number_field(int field, value):
    cdef _Buffer out = _Buffer.__new__(_Buffer)
    out.number(field, value if type(value) is int else PyNumber_Index(value))
    return out.done()


def message_field(int field, bytes body not None):
    cdef _Buffer out = _Buffer.__new__(_Buffer)
    out.delimited(field, body, len(body))
    return out.done()


def time_field(int field, unsigned long long ms):
    """A Timestamp or a Duration, from 0 up."""
    cdef _Buffer out = _Buffer.__new__(_Buffer)
    cdef Py_ssize_t start = out.begin(field)
    out.number(1, ms // 1000)
    out.number(2, ms % 1000 * 1000000)
    out.end(start)
    return out.done()
