"""The SVM's two inner loops, on rows of 16 labels that stay in vector registers.

numba won't keep an array in registers, so these are written as LLVM vectors. LLVM splits them to
fit whatever the CPU has. All arrays are contiguous: float32, but for the uint32 word indices.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
_ROW = ir.VectorType(ir.FloatType(), LANES)
_FUSE = ("contract",)


class _Operands:
    """The arguments `(row, table, words, values, start, stop)` that both loops take."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row, table, self.words, self.values = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:4], arguments[:4], strict=True)
        )
        self.builder = builder
        self.row = builder.bitcast(row, _ROW.as_pointer())
        self.table = builder.bitcast(table, _ROW.as_pointer())
        self.start, self.stop = arguments[4:]

    def entries(self) -> Any:
        return cgutils.for_range(self.builder, self.stop, start=self.start)

    def table_row(self, entry: Any) -> Any:
        word = self.builder.load(self.builder.gep(self.words, [entry]))
        return self.builder.gep(self.table, [self.builder.zext(word, ir.IntType(64))])

    def add_multiple(self, total: Any, entry: Any, row: Any) -> Any:
        """total + values[entry] × row"""
        builder, zeros = self.builder, ir.VectorType(ir.IntType(32), LANES)(None)
        value = builder.load(builder.gep(self.values, [entry]))
        first = builder.insert_element(_ROW(None), value, ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, zeros)
        return builder.fadd(total, builder.fmul(spread, row, flags=_FUSE), flags=_FUSE)


@intrinsic
def sum_rows(
    typing: Any, row: Any, table: Any, words: Any, values: Any, start: Any, stop: Any
) -> Any:
    """row[:] = values[start:stop] @ table[words[start:stop]]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        given = _Operands(context, builder, signature, arguments)
        # Two sums take turns, so that an addition doesn't wait for the one before it.
        this, other = (cgutils.alloca_once_value(builder, _ROW(None)) for _ in range(2))
        with given.entries() as loop:
            term = builder.load(given.table_row(loop.index), align=4)
            total = given.add_multiple(builder.load(this), loop.index, term)
            builder.store(builder.load(other), this)
            builder.store(total, other)
        builder.store(builder.fadd(builder.load(this), builder.load(other)), given.row, align=4)

    return types.void(row, table, words, values, types.int64, types.int64), generate


@intrinsic
def add_to_rows(
    typing: Any, row: Any, table: Any, words: Any, values: Any, start: Any, stop: Any
) -> Any:
    """table[words[start:stop]] += outer(values[start:stop], row)"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        given = _Operands(context, builder, signature, arguments)
        step = builder.load(given.row, align=4)
        with given.entries() as loop:
            place = given.table_row(loop.index)
            total = given.add_multiple(builder.load(place, align=4), loop.index, step)
            builder.store(total, place, align=4)

    return types.void(row, table, words, values, types.int64, types.int64), generate
