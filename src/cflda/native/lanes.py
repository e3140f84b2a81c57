"""SIMD vectors as numba values.

A compiler vectorises a loop when it sees fit; these are vectors by construction. They lower to
LLVM's portable vector type, which becomes AVX-512, AVX2, SSE or NEON as the CPU allows. Operators
work lane by lane, and a scalar operand is spread over all lanes. Arrays are C-contiguous, are
indexed as if flat, and are not checked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

from cflda.native.jit import intrinsic

# The lanes of a vector that runs along labels or topics. Their rows are padded to a multiple.
WIDTH = 8

_INDEX = ir.IntType(32)


@register_jitable
def padded(length: int, width: int = WIDTH) -> int:
    """The length of a row that holds `length` values in whole vectors of `width`."""
    return -(-length // width) * width


class Lanes(types.Type):
    """`width` values of `dtype`: float32, uint32, or the booleans that a comparison gives."""

    def __init__(self, dtype: types.Type, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"{dtype}x{width}")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(order))(order))


def _as_lanes(context: Any, builder: Any, value: Any, kind: types.Type, lanes: Lanes) -> Any:
    vector_type = context.get_value_type(lanes)
    if isinstance(kind, Lanes):
        return value if kind == lanes else builder.zext(value, vector_type)
    scalar = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(vector_type(ir.Undefined), scalar, _INDEX(0))
    return shuffle(builder, first, first, [0] * lanes.width)


def _common(*kinds: types.Type) -> Lanes:
    return next(kind for kind in kinds if isinstance(kind, Lanes) and kind.dtype != types.boolean)


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    lanes = _common(*kinds)
    pairs = zip(values, kinds, strict=True)
    return [_as_lanes(context, builder, value, kind, lanes) for value, kind in pairs]


def _pointer(context: Any, builder: Any, signature: Any, args: Any, width: int) -> Any:
    array = signature.args[0]
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    first = builder.gep(context.make_array(array)(context, builder, args[0]).data, [index])
    return builder.bitcast(
        first, ir.VectorType(context.get_data_type(array.dtype), width).as_pointer()
    )


def _element(kind: types.Type) -> types.Type:
    return types.float32 if isinstance(kind, types.Float) else types.uint32


def _is_storage(array: types.Type) -> bool:
    stored = (types.float32, types.uint16, types.uint32)
    return isinstance(array, types.Array) and array.layout == "C" and array.dtype in stored


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """`array[index : index + width]`. The width is a constant."""
    if not (_is_storage(array) and isinstance(width, types.IntegerLiteral)):
        return None
    lanes = Lanes(_element(array.dtype), width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_pointer(context, builder, signature, args, lanes.width), align=1)
        narrow = array.dtype == types.uint16
        return builder.zext(value, context.get_value_type(lanes)) if narrow else value

    return lanes(array, index, width), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array[index : index + width] = lanes`."""
    if not (_is_storage(array) and _element(array.dtype) == lanes.dtype):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = args[2]
        if array.dtype == types.uint16:
            value = builder.trunc(value, ir.VectorType(ir.IntType(16), lanes.width))
        builder.store(value, _pointer(context, builder, signature, args, lanes.width), align=1)

    return types.void(array, index, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_pointer(context, builder, signature, args, 1), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])

    return types.void(array, index), emit


@intrinsic(prefer_literal=True)
def spread(_: Any, value: Any, width: Any) -> Any:
    """`width` copies of a number: float32 for a float, uint32 for an integer."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes = Lanes(_element(value), width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_lanes(context, builder, args[0], value, lanes)

    return lanes(value, width), emit


@intrinsic
def lane_numbers(_: Any, like: Any) -> Any:
    """0, 1, 2 and so on, as wide as `like`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return ir.VectorType(_INDEX, like.width)(list(range(like.width)))

    return Lanes(types.uint32, like.width)(like), emit


@intrinsic
def to_float(_: Any, lanes: Any) -> Any:
    """Convert integers below 2**31."""
    result = Lanes(types.float32, lanes.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(args[0], context.get_value_type(result))

    return result(lanes), emit


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """As `np.where`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], *_operands(context, builder, signature.args[1:], args[1:]))

    return _common(chosen, otherwise)(mask, chosen, otherwise), emit


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    """The larger float of each lane; `right` where `left` is NaN."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = _operands(context, builder, signature.args, args)
        return builder.select(builder.fcmp_ordered(">", first, second), first, second)

    return _common(left, right)(left, right), emit


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Any:
    """The smaller integer of each lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = _operands(context, builder, signature.args, args)
        return builder.select(builder.icmp_unsigned("<", first, second), first, second)

    return _common(left, right)(left, right), emit


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the CPU has it."""
    lanes = _common(left, right, addend)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(lanes)
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{lanes.width}f32"
        )
        return builder.call(fused, _operands(context, builder, signature.args, args))

    return lanes(left, right, addend), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum over the lanes, added in the same order on every CPU."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        add = builder.fadd if lanes.dtype == types.float32 else builder.add
        value, width = args[0], lanes.width
        while width > 1:
            width //= 2
            low = shuffle(builder, value, value, list(range(width)))
            value = add(low, shuffle(builder, value, value, list(range(width, 2 * width))))
        return builder.extract_element(value, _INDEX(0))

    return lanes.dtype(lanes), emit


@intrinsic
def four_totals(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """The `total` of each of four vectors of eight floats, as four lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def add(left: Any, right: Any, order: list[int], distance: int) -> Any:
            partners = shuffle(builder, left, right, [lane + distance for lane in order])
            return builder.fadd(shuffle(builder, left, right, order), partners)

        fours = [add(args[i], args[i + 2], [0, 1, 2, 3, 8, 9, 10, 11], 4) for i in (0, 1)]
        twos = add(fours[0], fours[1], [0, 1, 8, 9, 4, 5, 12, 13], 2)
        return add(twos, twos, [0, 2, 4, 6], 1)

    return Lanes(types.float32, 4)(first, second, third, fourth), emit


@intrinsic
def join(_: Any, low: Any, high: Any) -> Any:
    """The lanes of `low`, then those of `high`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return shuffle(builder, args[0], args[1], list(range(2 * low.width)))

    return Lanes(low.dtype, 2 * low.width)(low, high), emit


@intrinsic
def fold(_: Any, lanes: Any) -> Any:
    """The first half of the lanes plus the second half."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        order = list(range(lanes.width))
        parts = (order[: lanes.width // 2], order[lanes.width // 2 :])
        return builder.fadd(*(shuffle(builder, args[0], args[0], part) for part in parts))

    return Lanes(types.float32, lanes.width // 2)(lanes), emit


@intrinsic
def sign_bits(_: Any, lanes: Any) -> Any:
    """1 for each negative float, and else 0. To count with, it is cheaper than a comparison."""
    result = Lanes(types.uint32, lanes.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.get_value_type(result)
        return builder.lshr(builder.bitcast(args[0], kind), kind([31] * lanes.width))

    return result(lanes), emit


@intrinsic
def as_bits(_: Any, mask: Any) -> Any:
    """A comparison of up to 64 lanes as an integer, with the first lane in its lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.uint64(mask), emit


@intrinsic
def running_total(_: Any, lanes: Any) -> Any:
    """As `np.cumsum` over float lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, width, step = args[0], lanes.width, 1
        while step < width:
            # Each run of `step` lanes is summed; every second run now adds the one before it.
            order = [i // step * step - 1 if i & step else width + i for i in range(width)]
            value = builder.fadd(value, shuffle(builder, value, value.type(None), order))
            step *= 2
        return value

    return lanes(lanes), emit


@intrinsic
def last(_: Any, lanes: Any) -> Any:
    """The last lane's value."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(args[0], _INDEX(lanes.width - 1))

    return lanes.dtype(lanes), emit


# Each operator's LLVM instruction on floats and on integers, and each comparison's predicate.
_ARITHMETIC = {
    (operator.add, operator.iadd): ("fadd", "add"),
    (operator.sub, operator.isub): ("fsub", "sub"),
    (operator.mul, operator.imul): ("fmul", "mul"),
    (operator.truediv,): ("fdiv", "udiv"),
    (operator.xor, operator.ixor): ("", "xor"),
    (operator.rshift,): ("", "lshr"),
}
_COMPARISONS = {operator.lt: "<", operator.eq: "=="}


def _define(operation: Any, on_floats: str, on_integers: str) -> None:
    compares = operation in _COMPARISONS

    @type_callable(operation)
    def infer(_: Any) -> Any:
        def result(left: Any, right: Any) -> Lanes | None:
            if not (isinstance(left, Lanes) or isinstance(right, Lanes)):
                return None
            lanes = _common(left, right)
            return Lanes(types.boolean, lanes.width) if compares else lanes

        return result

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_float = _common(*signature.args).dtype == types.float32
        instruction = on_floats if is_float else on_integers
        operands = _operands(context, builder, signature.args, args)
        if compares:
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            return compare(instruction, *operands)
        return getattr(builder, instruction)(*operands)

    for kinds in [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)]:
        lower_builtin(operation, *kinds)(emit)


for _operations, _instructions in _ARITHMETIC.items():
    for _operation in _operations:
        _define(_operation, *_instructions)
for _comparison, _predicate in _COMPARISONS.items():
    _define(_comparison, _predicate, _predicate)
