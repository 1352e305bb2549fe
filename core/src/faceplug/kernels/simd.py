"""Lanes: a value of `WIDTH` float32 numbers that a kernel keeps in vector registers.

Loops over arrays leave to the compiler what stays in registers; lanes state it. They add, subtract,
multiply, divide and `abs` with each other. Nothing checks bounds: `WIDTH` values from the given
index on must lie in the array's last axis, which must be contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Four accumulators of this width take half of the processor's vector registers.
WIDTH = 64 if "+avx512f" in (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES) else 16

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)
_FUSABLE = ("contract",)


class LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = LanesType(f"Lanes{WIDTH}")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    def typer(*kinds: Any) -> Any:
        return _lanes if all(kind == _lanes for kind in kinds) else None

    type_callable(function)(lambda _: (lambda a: typer(a)) if arity == 1 else (lambda a, b: typer(a, b)))
    lower_builtin(function, *[LanesType] * arity)(lambda _, builder, __, values: emit(builder, *values))


def _call(builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, values, fastmath=flags)


for _operators, _instruction in {
    (operator.add, operator.iadd): ir.IRBuilder.fadd,
    (operator.sub, operator.isub): ir.IRBuilder.fsub,
    (operator.mul, operator.imul): ir.IRBuilder.fmul,
    (operator.truediv, operator.itruediv): ir.IRBuilder.fdiv,
}.items():
    for _operator in _operators:
        _define(_operator, 2, lambda builder, a, b, emit=_instruction: emit(builder, a, b, flags=_FUSABLE))
_define(abs, 1, lambda builder, a: _call(builder, "fabs", _VECTOR, a))


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (array_type, index_type), (array, index) = signature.args[:2], values[:2]
    indices = zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
    offsets = [context.cast(builder, value, kind, types.intp) for value, kind in indices]
    view = context.make_array(array_type)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, array_type, view, offsets), _VECTOR.as_pointer())


def _addressable(array: Any, index: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C" and len(index) == array.ndim)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at `array[index]`; `index` is a tuple."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values), align=4)

    return (_lanes(array, index), emit) if _addressable(array, index) else None


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write `lanes` from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.none(array, index, _lanes), emit) if _addressable(array, index) and array.mutable else None


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """`number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES(None))

    return _lanes(types.float32), emit


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return _lanes(), lambda *_: _VECTOR([float(lane) for lane in range(WIDTH)])


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if `a > b`, else `otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), emit


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    """The square root of each lane."""
    return _lanes(_lanes), lambda _, builder, __, values: _call(builder, "sqrt", _VECTOR, *values)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), *values, flags=("reassoc",))

    return types.float32(_lanes), emit


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest of the lanes, none of which is NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", ir.FloatType(), *values, flags=("nnan",))

    return types.float32(_lanes), emit


def aligned_zeros(*shape: int) -> Any:
    """Float32 zeros that start on a cache line, which makes loading lanes from them faster."""
    count = int(np.prod(shape))
    memory = np.zeros(count + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + count].reshape(shape)


def padded(length: int) -> int:
    """`length` rounded up to whole lanes."""
    return -(-length // WIDTH) * WIDTH
