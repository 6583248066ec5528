"""Calls a launcher through ctypes. The argument is the path of the shared library."""

import ctypes as c
import sys


class Value(c.Structure):
    _fields_ = (
        *(("kind", c.c_int32), ("dtype", c.c_int32), ("integer", c.c_int64), ("real", c.c_double)),
        *(("address", c.c_void_p), ("size", c.c_size_t)),
    )


out, mode, message = (c.c_float * 3)(), c.create_string_buffer(b"twice"), c.create_string_buffer(99)
args = (Value * 5)(
    Value(2, 10, address=c.addressof(out)),
    Value(6, real=4.0),
    Value(3, integer=2),
    Value(8, address=c.addressof(mode), size=5),
)
grid = (c.c_int64 * 3)(1, 1, 1)
print(c.CDLL(sys.argv[1]).ops_fill_launch(grid, None, args, message, c.c_size_t(99)), list(out))
