"""Vector and prefetch instructions for the kernels, which the compiler would not find itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SOURCES, WIDTH = 16, 8  # lanes, of a search and of a row of costs


def _pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(ir.DoubleType(), lanes)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(
        ir.Constant(ir.VectorType(value.type, lanes), None), value, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(
        first, first, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)
    )


def _lesser(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), ir.IntType(64))


@intrinsic
def pull(
    _: Any, best: Any, node: Any, members: Any, lengths: Any, begin: Any, end: Any, limits: Any
) -> Any:
    """Lower a node's lanes through the arcs `begin:end` into it, within those of the node `limits`.

    True if any fell.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def lanes_of(index: Any) -> Any:
            at = builder.mul(index, index.type(SOURCES))
            return _pointer(context, builder, best, arguments[0], at, SOURCES)

        nodes, steps = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data
            for at in (2, 3)
        )
        known = builder.load(own := lanes_of(arguments[1]), align=8)
        least = cgutils.alloca_once_value(builder, known)
        with cgutils.for_range(builder, arguments[5], arguments[4]) as loop:
            other = builder.zext(builder.load(builder.gep(nodes, [loop.index])), ir.IntType(64))
            step = _spread(builder, builder.load(builder.gep(steps, [loop.index])), SOURCES)
            found = builder.fadd(builder.load(lanes_of(other), align=8), step)
            builder.store(_lesser(builder, found, builder.load(least)), least)
        found, bound = builder.load(least), builder.load(lanes_of(arguments[6]), align=8)
        fell = builder.and_(
            builder.fcmp_ordered("<", found, known), builder.fcmp_ordered("<=", found, bound)
        )
        builder.store(builder.select(fell, found, known), own, align=8)
        return builder.icmp_unsigned("!=", _bits(builder, fell), ir.IntType(64)(0))

    return types.boolean(best, types.int64, members, lengths, *[types.int64] * 3), emit


def _differences(context: Any, builder: Any, kind: Any, arguments: Any, at: Any) -> Any:
    costs = _pointer(context, builder, kind, arguments[0], builder.add(arguments[1], at), WIDTH)
    prices = _pointer(context, builder, kind, arguments[2], at, WIDTH)
    return builder.fsub(builder.load(costs, align=8), builder.load(prices, align=8))


@intrinsic
def least_difference(_: Any, costs: Any, row: Any, prices: Any, count: Any) -> Any:
    """Of `costs[row + k] − prices[k]`, for k up to `count` and on to a multiple of WIDTH."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = ir.IntType(64)
        least = cgutils.alloca_once_value(
            builder, _differences(context, builder, costs, arguments, whole(0))
        )
        with cgutils.for_range_slice(builder, whole(WIDTH), arguments[3], whole(WIDTH)) as (at, _):
            found = _differences(context, builder, costs, arguments, at)
            builder.store(_lesser(builder, found, builder.load(least)), least)
        folded = builder.load(least)
        while (half := folded.type.count // 2) >= 1:
            masks = (
                ir.Constant(ir.VectorType(ir.IntType(32), half), list(range(at, at + half)))
                for at in (0, half)
            )
            folded = _lesser(
                builder, *(builder.shuffle_vector(folded, folded, mask) for mask in masks)
            )
        return builder.extract_element(folded, ir.IntType(32)(0))

    return types.float64(costs, types.int64, prices, types.int64), emit


@intrinsic
def differences_equal(_: Any, costs: Any, row: Any, prices: Any, at: Any, value: Any) -> Any:
    """A bit for each of the WIDTH differences from k = `at` that equals `value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = _differences(context, builder, costs, arguments, arguments[3])
        return _bits(
            builder, builder.fcmp_ordered("==", found, _spread(builder, arguments[4], WIDTH))
        )

    return types.uint64(costs, types.int64, prices, types.int64, types.float64), emit


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start loading the entry `at` of a contiguous array, counted flat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
