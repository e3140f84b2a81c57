"""SIMD vectors as numba values.

A compiler vectorises a loop when it sees fit; these are vectors by construction. They lower to
LLVM's portable vector type, which becomes AVX-512, AVX2, SSE or NEON as the CPU allows. Operators
work lane by lane, and a scalar operand is spread over all lanes. Arrays are C-contiguous, are
indexed as if flat, and are not checked.
"""

import operator
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, NamedTuple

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


class Call(NamedTuple):
    """A call of an operation in a kernel that is being compiled."""

    context: Any
    builder: Any
    signature: Any
    args: Any

    @property
    def result_type(self) -> Any:
        return self.context.get_value_type(self.signature.return_type)

    def cast(self, position: int, kind: types.Type) -> Any:
        """The argument at `position`, as a number of this type."""
        given = self.signature.args[position]
        return self.context.cast(self.builder, self.args[position], given, kind)

    def data(self, position: int) -> Any:
        """A pointer to the values of the array at `position`."""
        array = self.context.make_array(self.signature.args[position])
        return array(self.context, self.builder, self.args[position]).data

    def pointer(self, width: int) -> Any:
        """To `width` values, where the first two arguments are an array and an index."""
        index = self.cast(1, types.intp)
        first = self.builder.gep(self.data(0), [index])
        element = self.context.get_data_type(self.signature.args[0].dtype)
        return self.builder.bitcast(first, ir.VectorType(element, width).as_pointer())

    def as_lanes(self, position: int, lanes: Lanes) -> Any:
        """The argument at `position` as these lanes, over which a number is spread."""
        value, kind = self.args[position], self.signature.args[position]
        vector_type = self.context.get_value_type(lanes)
        if isinstance(kind, Lanes):
            return value if kind == lanes else self.builder.zext(value, vector_type)
        scalar = self.cast(position, lanes.dtype)
        first = self.builder.insert_element(vector_type(ir.Undefined), scalar, _INDEX(0))
        return self.shuffle(first, first, [0] * lanes.width)

    def operands(self, start: int = 0) -> list[Any]:
        """The arguments from `start` on, as lanes of one type."""
        lanes = _common(*self.signature.args[start:])
        return [self.as_lanes(position, lanes) for position in range(start, len(self.args))]

    def shuffle(self, first: Any, second: Any, order: Iterable[int]) -> Any:
        places = list(order)
        return self.builder.shuffle_vector(
            first, second, ir.VectorType(_INDEX, len(places))(places)
        )


def operation(returns: Callable[..., Any], *, prefer_literal: bool = False) -> Any:
    """Let kernels call a function that emits instructions, from a `Call` and its arguments.

    `returns` gives the result's type from the arguments' types, or None if they won't do.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(Call(context, builder, signature, args), *args)

        @wraps(emit)
        def infer(_: Any, *kinds: Any) -> Any:
            result = returns(*kinds)
            return None if result is None else (result(*kinds), lower)

        return intrinsic(prefer_literal=prefer_literal)(infer)

    return define


def _common(*kinds: types.Type) -> Lanes:
    return next(kind for kind in kinds if isinstance(kind, Lanes) and kind.dtype != types.boolean)


def _element(kind: types.Type) -> types.Type:
    return types.float32 if isinstance(kind, types.Float) else types.uint32


def _is_storage(array: types.Type) -> bool:
    stored = (types.float32, types.uint16, types.uint32)
    return isinstance(array, types.Array) and array.layout == "C" and array.dtype in stored


def _lanes_of(number: Any, width: Any) -> Lanes | None:
    is_constant = isinstance(width, types.IntegerLiteral)
    return Lanes(_element(number), width.literal_value) if is_constant else None


def _stored(array: Any, index: Any, lanes: Any) -> Any:
    return types.void if _is_storage(array) and _element(array.dtype) == lanes.dtype else None


def _loaded(array: Any, index: Any, width: Any) -> Lanes | None:
    return _lanes_of(array.dtype, width) if _is_storage(array) else None


@operation(_loaded, prefer_literal=True)
def load(call: Call, array: Any, index: Any, width: Any) -> Any:
    """`array[index : index + width]`. The width is a constant."""
    value = call.builder.load(call.pointer(call.result_type.count), align=1)
    is_narrow = call.signature.args[0].dtype == types.uint16
    return call.builder.zext(value, call.result_type) if is_narrow else value


@operation(_stored)
def store(call: Call, array: Any, index: Any, lanes: Any) -> None:
    """`array[index : index + width] = lanes`."""
    if call.signature.args[0].dtype == types.uint16:
        lanes = call.builder.trunc(lanes, ir.VectorType(ir.IntType(16), lanes.type.count))
    call.builder.store(lanes, call.pointer(lanes.type.count), align=1)


@operation(lambda array, index: types.void)
def prefetch(call: Call, array: Any, index: Any) -> None:
    """Start fetching `array[index]` into the cache."""
    address = call.builder.bitcast(call.pointer(1), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
    function = cgutils.get_or_insert_function(call.builder.module, kind, "llvm.prefetch.p0")
    call.builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])


@operation(_lanes_of, prefer_literal=True)
def spread(call: Call, value: Any, width: Any) -> Any:
    """`width` copies of a number: float32 for a float, uint32 for an integer."""
    return call.as_lanes(0, call.signature.return_type)


@operation(lambda like: Lanes(types.uint32, like.width))
def lane_numbers(call: Call, like: Any) -> Any:
    """0, 1, 2 and so on, as wide as `like`."""
    return call.result_type(list(range(like.type.count)))


@operation(lambda lanes: Lanes(types.float32, lanes.width))
def to_float(call: Call, lanes: Any) -> Any:
    """Convert integers below 2**31."""
    return call.builder.sitofp(lanes, call.result_type)


@operation(lambda mask, chosen, otherwise: _common(chosen, otherwise))
def where(call: Call, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """As `np.where`."""
    return call.builder.select(mask, *call.operands(start=1))


@operation(_common)
def maximum(call: Call, left: Any, right: Any) -> Any:
    """The larger float of each lane; `right` where `left` is NaN."""
    left, right = call.operands()
    return call.builder.select(call.builder.fcmp_ordered(">", left, right), left, right)


@operation(_common)
def minimum(call: Call, left: Any, right: Any) -> Any:
    """The smaller integer of each lane."""
    left, right = call.operands()
    return call.builder.select(call.builder.icmp_unsigned("<", left, right), left, right)


@operation(_common)
def multiply_add(call: Call, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the CPU has it."""
    vector = call.result_type
    kind, name = ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{vector.count}f32"
    fused = cgutils.get_or_insert_function(call.builder.module, kind, name)
    return call.builder.call(fused, call.operands())


@operation(lambda lanes: lanes.dtype)
def total(call: Call, lanes: Any) -> Any:
    """The sum over the lanes, added in the same order on every CPU."""
    add = call.builder.fadd if call.signature.return_type == types.float32 else call.builder.add
    while lanes.type.count > 1:
        lanes = add(*_halves(call, lanes))
    return call.builder.extract_element(lanes, _INDEX(0))


@operation(lambda *vectors: Lanes(types.float32, 4))
def four_totals(call: Call, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """The `total` of each of four vectors of eight floats, as four lanes."""

    def add(left: Any, right: Any, order: list[int], distance: int) -> Any:
        partners = call.shuffle(left, right, [lane + distance for lane in order])
        return call.builder.fadd(call.shuffle(left, right, order), partners)

    fours = [add(*two, [0, 1, 2, 3, 8, 9, 10, 11], 4) for two in [(first, third), (second, fourth)]]
    twos = add(fours[0], fours[1], [0, 1, 8, 9, 4, 5, 12, 13], 2)
    return add(twos, twos, [0, 2, 4, 6], 1)


@operation(lambda low, high: Lanes(low.dtype, 2 * low.width))
def join(call: Call, low: Any, high: Any) -> Any:
    """The lanes of `low`, then those of `high`."""
    return call.shuffle(low, high, range(2 * low.type.count))


@operation(lambda lanes: Lanes(types.float32, lanes.width // 2))
def fold(call: Call, lanes: Any) -> Any:
    """The first half of the lanes plus the second half."""
    return call.builder.fadd(*_halves(call, lanes))


def _halves(call: Call, lanes: Any) -> list[Any]:
    half = lanes.type.count // 2
    return [call.shuffle(lanes, lanes, range(start, start + half)) for start in (0, half)]


@operation(lambda lanes: Lanes(types.uint32, lanes.width))
def sign_bits(call: Call, lanes: Any) -> Any:
    """1 for each negative float, and else 0. To count with, it is cheaper than a comparison."""
    kind = call.result_type
    return call.builder.lshr(call.builder.bitcast(lanes, kind), kind([31] * kind.count))


@operation(lambda lanes: Lanes(types.uint32, lanes.width))
def float_bits(call: Call, lanes: Any) -> Any:
    """Each float's bits. Those from 0 up keep their order, and the negative ones come after."""
    return call.builder.bitcast(lanes, call.result_type)


@operation(lambda mask: types.uint64)
def as_bits(call: Call, mask: Any) -> Any:
    """A comparison of up to 64 lanes as an integer, with the first lane in its lowest bit."""
    bits = call.builder.bitcast(mask, ir.IntType(mask.type.count))
    return call.builder.zext(bits, call.result_type)


@operation(lambda lanes: lanes)
def running_total(call: Call, lanes: Any) -> Any:
    """As `np.cumsum` over float lanes."""
    width, step = lanes.type.count, 1
    while step < width:
        # Each run of `step` lanes is summed; every second run now adds the one before it.
        order = [i // step * step - 1 if i & step else width + i for i in range(width)]
        lanes = call.builder.fadd(lanes, call.shuffle(lanes, lanes.type(None), order))
        step *= 2
    return lanes


@operation(lambda lanes: lanes.dtype)
def last(call: Call, lanes: Any) -> Any:
    """The last lane's value."""
    return call.builder.extract_element(lanes, _INDEX(lanes.type.count - 1))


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


def _define(function: Any, on_floats: str, on_integers: str) -> None:
    compares = function in _COMPARISONS

    @type_callable(function)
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
        operands = Call(context, builder, signature, args).operands()
        if compares:
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            return compare(instruction, *operands)
        return getattr(builder, instruction)(*operands)

    for kinds in [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)]:
        lower_builtin(function, *kinds)(emit)


for _operations, _instructions in _ARITHMETIC.items():
    for _operation in _operations:
        _define(_operation, *_instructions)
for _comparison, _predicate in _COMPARISONS.items():
    _define(_comparison, _predicate, _predicate)
