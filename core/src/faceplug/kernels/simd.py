"""Lanes: several floats that a kernel keeps in vector registers as one value.

Loops over arrays leave to the compiler what stays in registers; lanes state it. They add, subtract,
multiply and divide with their like or with a number, and take `abs`. Nothing checks bounds: all the
lanes from the given index on must lie in the array's last axis, which must be contiguous.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Four accumulators of this many float32 lanes take half of the processor's vector registers.
WIDTH = 64 if "+avx512f" in (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES) else 16
LINE_BYTES = 64


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, width: int) -> None:
        super().__init__(f"Lanes({scalar}, {width})")
        self.scalar, self.width = scalar, width

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.FloatType() if self.scalar.bitwidth == 32 else ir.DoubleType(), self.width)

    def spread(self, context: Any, builder: Any, value: Any, kind: Any) -> Any:
        """`value` as these lanes: a number goes into each."""
        if kind == self:
            return value
        number = context.cast(builder, value, kind, self.scalar)
        first = builder.insert_element(self.vector(ir.Undefined), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), self.width)(None))

    def call(self, builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
        """One of LLVM's own functions."""
        signature = ir.FunctionType(result, [value.type for value in values])
        symbol = f"llvm.{name}.v{self.width}f{self.scalar.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, symbol), values, fastmath=flags)


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
_WIDE = Lanes(types.float32, WIDTH)


def _define(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    def typer(a: Any, b: Any) -> Any:
        lanes, other = (a, b) if isinstance(a, Lanes) else (b, a)
        return lanes if isinstance(lanes, Lanes) and (other == lanes or isinstance(other, types.Float)) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return instruction(
            builder, *(signature.return_type.spread(context, builder, *pair) for pair in pairs), flags=("contract",)
        )

    type_callable(function)(lambda _: typer)
    for kinds in ((Lanes, Lanes), (Lanes, types.Float), (types.Float, Lanes)):
        lower_builtin(function, *kinds)(emit)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    for _prefix in ("", "i"):
        _define(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _instruction))
type_callable(abs)(lambda _: lambda a: a if isinstance(a, Lanes) else None)
lower_builtin(abs, Lanes)(
    lambda _, builder, signature, values: signature.args[0].call(builder, "fabs", values[0].type, *values)
)


def _pointer(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> Any:
    (array_type, index_type), (array, index) = signature.args[:2], values[:2]
    indices = zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
    offsets = [context.cast(builder, value, kind, types.intp) for value, kind in indices]
    view = context.make_array(array_type)(context, builder, array)
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array_type, view, offsets), lanes.vector.as_pointer()
    )


def _holds(array: Any, index: Any, lanes: Lanes) -> bool:
    return bool(array.dtype == lanes.scalar and array.layout == "C" and len(index) == array.ndim)


def _loading(array: Any, index: Any, lanes: Lanes) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values, lanes), align=4)

    return (lanes(array, index), emit) if _holds(array, index, lanes) else None


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The `WIDTH` float32 lanes that start at `array[index]`; `index` is a tuple."""
    return _loading(array, index, _WIDE)


@intrinsic
def load_line(_: Any, array: Any, index: Any) -> Any:
    """As `load`, for short rows: one cache line, of 16 float32 or 8 float64 lanes."""
    return _loading(array, index, Lanes(array.dtype, 8 * LINE_BYTES // array.dtype.bitwidth))


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write `lanes` from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, signature, values, lanes), align=4)
        return context.get_dummy_value()

    return (types.none(array, index, lanes), emit) if _holds(array, index, lanes) and array.mutable else None


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """`number` in each of `WIDTH` float32 lanes."""
    return _WIDE(types.float32), lambda context, builder, _, values: _WIDE.spread(
        context, builder, values[0], types.float32
    )


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, 2 and so on, in `WIDTH` float32 lanes."""
    return _WIDE(), lambda *_: _WIDE.vector([float(lane) for lane in range(WIDTH)])


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if `a > b`, else `otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return a(a, a, a, a), emit


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    """The square root of each lane."""
    return lanes(lanes), lambda _, builder, __, values: lanes.call(builder, "sqrt", lanes.vector, *values)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        scalar = lanes.vector.element
        return lanes.call(builder, "vector.reduce.fadd", scalar, scalar(-0.0), *values, flags=("reassoc",))

    return lanes.scalar(lanes), emit


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest of the lanes, none of which is NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return lanes.call(builder, "vector.reduce.fmax", lanes.vector.element, *values, flags=("nnan",))

    return lanes.scalar(lanes), emit


def aligned_zeros(*shape: int) -> Any:
    """Float32 zeros that start on a cache line, which makes loading lanes from them faster."""
    count = math.prod(shape)
    memory = np.zeros(count + LINE_BYTES // 4, np.float32)
    start = -memory.ctypes.data % LINE_BYTES // 4
    return memory[start : start + count].reshape(shape)
