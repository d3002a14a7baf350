"""Vector, bit and prefetch instructions, which the compiler would not find for the kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload

SOURCES, WIDTH = 16, 8  # lanes, of a search and of a row of costs


def lowest_bit(bits: Any) -> int:
    """The place of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1


@overload(lowest_bit, jit_options={"forceinline": True})
def _lowest_bit(bits: Any) -> Any:
    def in_one_instruction(bits: Any) -> Any:
        return types.int64(trailing_zeros(bits))

    return in_one_instruction


def _pointer(
    context: Any, builder: Any, array_type: Any, array: Any, offset: Any, lanes: int
) -> Any:
    """A pointer to the vector of `lanes` doubles that begins at `array[offset]`."""
    data = context.make_array(array_type)(context, builder, array).data
    vector = ir.VectorType(ir.DoubleType(), lanes)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with `value` in every lane."""
    first = builder.insert_element(
        ir.Constant(ir.VectorType(value.type, lanes), None), value, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(
        first, first, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)
    )


def _lesser(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)


def _bits(builder: Any, mask: Any) -> Any:
    """A 64-bit integer with one bit for each lane of `mask`."""
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), ir.IntType(64))


@intrinsic
def pull(
    _: Any, best: Any, node: Any, members: Any, lengths: Any, begin: Any, end: Any, limits: Any
) -> Any:
    """Shorten a node's distances through the arcs `begin:end` into it. True if any fell.

    A lane changes only if its new distance is within that lane of the node `limits`.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        best_array, node_index, _, _, first_arc, end_arc, limits_index = arguments

        def lanes_of(index: Any) -> Any:
            offset = builder.mul(index, index.type(SOURCES))
            return _pointer(context, builder, best, best_array, offset, SOURCES)

        def data_of(place: int) -> Any:
            array_type = signature.args[place]
            return context.make_array(array_type)(context, builder, arguments[place]).data

        nodes, steps = data_of(2), data_of(3)
        node_lanes = lanes_of(node_index)
        known = builder.load(node_lanes, align=8)
        least = cgutils.alloca_once_value(builder, known)
        with cgutils.for_range(builder, end_arc, first_arc) as loop:
            other = builder.zext(builder.load(builder.gep(nodes, [loop.index])), ir.IntType(64))
            step = _spread(builder, builder.load(builder.gep(steps, [loop.index])), SOURCES)
            through_other = builder.fadd(builder.load(lanes_of(other), align=8), step)
            builder.store(_lesser(builder, through_other, builder.load(least)), least)
        shortest = builder.load(least)
        bound = builder.load(lanes_of(limits_index), align=8)
        fell = builder.and_(
            builder.fcmp_ordered("<", shortest, known), builder.fcmp_ordered("<=", shortest, bound)
        )
        builder.store(builder.select(fell, shortest, known), node_lanes, align=8)
        return builder.icmp_unsigned("!=", _bits(builder, fell), ir.IntType(64)(0))

    return types.boolean(best, types.int64, members, lengths, *[types.int64] * 3), emit


def _differences(context: Any, builder: Any, array_type: Any, arguments: Any, offset: Any) -> Any:
    """The vector of `costs[row + k] − prices[k]`, for WIDTH values of k from `offset`."""
    costs = _pointer(
        context, builder, array_type, arguments[0], builder.add(arguments[1], offset), WIDTH
    )
    prices = _pointer(context, builder, array_type, arguments[2], offset, WIDTH)
    return builder.fsub(builder.load(costs, align=8), builder.load(prices, align=8))


@intrinsic
def least_difference(_: Any, costs: Any, row: Any, prices: Any, count: Any) -> Any:
    """The least `costs[row + k] − prices[k]`, for k up to `count` and on to a multiple of WIDTH."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int64 = ir.IntType(64)
        least = cgutils.alloca_once_value(
            builder, _differences(context, builder, costs, arguments, int64(0))
        )
        with cgutils.for_range_slice(builder, int64(WIDTH), arguments[3], int64(WIDTH)) as (k, _):
            differences = _differences(context, builder, costs, arguments, k)
            builder.store(_lesser(builder, differences, builder.load(least)), least)
        folded = builder.load(least)
        while folded.type.count > 1:  # keep the lesser of the two halves
            half = folded.type.count // 2
            halves = []
            for start in 0, half:
                lanes = list(range(start, start + half))
                mask = ir.Constant(ir.VectorType(ir.IntType(32), half), lanes)
                halves.append(builder.shuffle_vector(folded, folded, mask))
            folded = _lesser(builder, *halves)
        return builder.extract_element(folded, ir.IntType(32)(0))

    return types.float64(costs, types.int64, prices, types.int64), emit


@intrinsic
def differences_equal(_: Any, costs: Any, row: Any, prices: Any, start: Any, value: Any) -> Any:
    """A bit for each of the WIDTH differences from k = `start` that equals `value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        differences = _differences(context, builder, costs, arguments, arguments[3])
        return _bits(
            builder, builder.fcmp_ordered("==", differences, _spread(builder, arguments[4], WIDTH))
        )

    return types.uint64(costs, types.int64, prices, types.int64, types.float64), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the entry `index` of a contiguous array, counted flat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
