"""Vector, bit and prefetch instructions, which the compiler would not find for the kernels.

In a kernel, `load` and `spread` give *lanes*: `WIDTH` doubles that add and subtract as one.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    register_model,
    type_callable,
)

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
Lanes = Any


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def aligned(size: int, value: float) -> np.ndarray:
    """Doubles that begin on a cache line, since lanes that straddle two take twice as long."""
    spare = np.full(size + WIDTH, value) if value else np.zeros(size + WIDTH)
    return spare[-spare.ctypes.data // 8 % WIDTH :][:size]


def _emitting(instructions: Callable[..., Any]) -> Callable[..., Any]:
    """numba's form of a function of LLVM's builder and the arguments."""
    return lambda context, builder, signature, arguments: instructions(builder, *arguments)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the entry of an array that the first two arguments name, counted flat."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


def _lesser(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)


def _picked(builder: Any, vector: Any, places: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_INT32, len(places)), places)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array[start : start + WIDTH]`."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *call), _VECTOR.as_pointer())
        return builder.load(address, align=8)

    return _LANES(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(array, types.int64, _LANES), emit


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(builder: Any, number: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INT32(0))
        return _picked(builder, first, [0] * WIDTH)

    return _LANES(types.float64), _emitting(emit)


@intrinsic
def lesser(_: Any, first: Any, second: Any) -> Any:
    return _LANES(_LANES, _LANES), _emitting(_lesser)


@intrinsic
def greater(_: Any, first: Any, second: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), left, right)

    return _LANES(_LANES, _LANES), _emitting(emit)


@intrinsic
def where_below(_: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(first < second, then, otherwise)`."""

    def emit(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), *choices)

    return _LANES(*[_LANES] * 4), _emitting(emit)


@intrinsic
def where_set(_: Any, bits: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes whose bit is set, from the lowest bit, and `otherwise` in the rest."""

    def emit(builder: Any, word: Any, *choices: Any) -> Any:
        lowest = builder.trunc(word, ir.IntType(WIDTH))
        return builder.select(
            builder.bitcast(lowest, ir.VectorType(ir.IntType(1), WIDTH)), *choices
        )

    return _LANES(types.int64, _LANES, _LANES), _emitting(emit)


@intrinsic
def least(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, folded: Any) -> Any:
        while (count := folded.type.count) > 1:  # keep the lesser of the two halves
            halves = range(count // 2), range(count // 2, count)
            folded = _lesser(builder, *(_picked(builder, folded, list(half)) for half in halves))
        return builder.extract_element(folded, _INT32(0))

    return types.float64(_LANES), _emitting(emit)


def _comparison(relation: str) -> Any:
    """A function that gives an integer with a bit for each lane in which the relation holds."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        holds = builder.fcmp_ordered(relation, first, second)
        return builder.zext(builder.bitcast(holds, ir.IntType(WIDTH)), _INT64)

    return intrinsic(lambda _, first, second: (types.int64(_LANES, _LANES), _emitting(emit)))


below, at_most = _comparison("<"), _comparison("<=")


def _define(operation: Callable[[Any, Any], Any], instruction: Callable[..., Any]) -> None:
    type_callable(operation)(
        lambda _: lambda first, second: _LANES if first == second == _LANES else None
    )
    lower_builtin(operation, _LanesType, _LanesType)(_emitting(instruction))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)


def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1


@overload(lowest_bit, jit_options={"forceinline": True})
def _lowest_bit(bits: Any) -> Any:
    def in_one_instruction(bits: Any) -> Any:
        return types.int64(trailing_zeros(bits))

    return in_one_instruction


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the entry `index` of a contiguous array, counted flat."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *call), cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[_INT32] * 3])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, *map(_INT32, (0, 3, 1))])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
