# What native.py defines, for the compiled engine.

cimport cython
from libc.math cimport acos, acosh, asin, asinh, atan, atan2, atanh, ceil, copysign, cos, cosh, exp, exp2, fabs, floor
from libc.math cimport fmod, isfinite, isinf, isnan, ldexp, log, log2, pow as power, rint, sin, sinh, sqrt, tan, tanh, trunc
from libc.string cimport memcpy, memmove, memset
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

ctypedef long long i64
ctypedef unsigned long long u64
ctypedef double f64
ctypedef unsigned char *U8s
ctypedef unsigned short *U16s
ctypedef unsigned int *U32s
ctypedef u64 *U64s
ctypedef i64 *I64s
ctypedef f64 *F64s

cdef void *start_of(storage) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(storage, &view, PyBUF_SIMPLE)
    cdef void *start = view.buf
    PyBuffer_Release(&view)
    return start

cdef U8s u8s(storage) except? NULL: return <U8s>start_of(storage)
cdef U16s u16s(storage) except? NULL: return <U16s>start_of(storage)
cdef U32s u32s(storage) except? NULL: return <U32s>start_of(storage)
cdef U64s u64s(storage) except? NULL: return <U64s>start_of(storage)
cdef I64s i64s(storage) except? NULL: return <I64s>start_of(storage)
cdef F64s f64s(storage) except? NULL: return <F64s>start_of(storage)

cdef inline U32s u32s_from(U32s view, i64 start) noexcept nogil: return view + start
cdef inline U64s u64s_from(U64s view, i64 start) noexcept nogil: return view + start
cdef inline I64s i64s_from(I64s view, i64 start) noexcept nogil: return view + start

cdef inline void copy_u8s(U8s dest, i64 at, U8s source, i64 start, i64 count) noexcept nogil:
    memmove(dest + at, source + start, count)

cdef inline void copy_u64s(U64s dest, i64 at, U64s source, i64 start, i64 count) noexcept nogil:
    memmove(dest + at, source + start, 8 * count)

cdef inline void fill_u8s(U8s dest, i64 at, i64 count, i64 value) noexcept nogil:
    memset(dest + at, value, count)

cdef inline void fill_u64s(U64s dest, i64 at, i64 count, u64 value) noexcept nogil:
    for index in range(count):
        dest[at + index] = value

cdef inline i64 as_signed(u64 bits, i64 width) noexcept nogil: return <i64>(bits << 64 - width) >> 64 - width
cdef inline u64 as_unsigned(i64 value) noexcept nogil: return value
cdef inline f64 divided(f64 a, f64 b) noexcept nogil: return a / b

cdef inline i64 count_ones(u64 bits) noexcept nogil:
    cdef i64 count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count

cdef inline i64 bit_length(u64 bits) noexcept nogil:
    cdef i64 length = 0
    while bits:
        bits >>= 1
        length += 1
    return length

cdef inline f64 single_of(u64 bits) noexcept nogil:
    cdef unsigned int word = bits
    cdef float value
    memcpy(&value, &word, 4)
    return value

cdef inline u64 single_bits(f64 value) noexcept nogil:
    cdef float rounded = value
    cdef unsigned int word
    memcpy(&word, &rounded, 4)
    return word

cdef inline f64 double_of(u64 bits) noexcept nogil:
    cdef f64 value
    memcpy(&value, &bits, 8)
    return value

cdef inline u64 double_bits(f64 value) noexcept nogil:
    cdef u64 bits
    memcpy(&bits, &value, 8)
    return bits
