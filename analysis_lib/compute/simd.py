"""Vectors for numba kernels: 128 bytes of one number type, worked on lane by lane.

LLVM maps them to whatever registers the processor has. The number of lanes does not depend on it,
and no product is fused with a sum, so results are the same everywhere.
Vectors add, subtract and multiply with the usual operators; integers wrap around.
Nothing checks bounds: pad arrays to a whole number of vectors.
"""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

VECTOR_BYTES = 128
DOUBLES = VECTOR_BYTES // 8
SHORT_BYTES = 32
"""The size of a short vector, for kernels that keep too many values for the registers."""
TILE = 8
"""The side of the squares that `transpose_tile` copies."""


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Allocate an array on a vector boundary: a load across two cache lines costs double."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % VECTOR_BYTES
    return memory[start : start + size].view(dtype).reshape(shape)


class Vector(types.Type):
    """The numba type of a vector of unsigned integers or floats."""

    def __init__(self, element: Any, size: int = VECTOR_BYTES) -> None:
        self.element, self.size = element, size
        self.lanes = size * 8 // element.bitwidth
        self.is_float = isinstance(element, types.Float)
        super().__init__(name=f"Vector({element}, {size})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, array_type: Any, place: Any, to: Any) -> Any:
    array, offset = place
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), to.as_pointer())


def _loader(size: int) -> Callable[..., Any]:
    def load(_: Any, array: Any, offset: Any) -> Any:
        """Read the vector that starts `offset` elements into a contiguous array."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector = context.get_value_type(signature.return_type)
            address = _address(context, builder, array, arguments, vector)
            return builder.load(address, typ=vector, align=1)

        return Vector(array.dtype, size)(array, types.intp), generate

    return intrinsic(load)


load, load_short = _loader(VECTOR_BYTES), _loader(SHORT_BYTES)


@intrinsic
def load_as(_: Any, like: Any, array: Any, offset: Any) -> Any:
    """Read enough unsigned integers to fill a vector of the array `like`'s type, widening them."""
    vector = Vector(like.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow = ir.VectorType(context.get_value_type(array.dtype), vector.lanes)
        address = _address(context, builder, array, arguments[1:], narrow)
        values = builder.load(address, typ=narrow, align=1)
        if array.dtype == like.dtype:
            return values
        widen = builder.uitofp if vector.is_float else builder.zext
        return widen(values, context.get_value_type(vector))

    return vector(like, array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector `offset` elements into a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[:2], arguments[2].type)
        builder.store(arguments[2], address, align=1)

    return types.void(array, types.intp, Vector(array.dtype, vector.size)), generate


@intrinsic
def transpose_tile(_: Any, source: Any, start: Any, target: Any, place: Any) -> Any:
    """Copy the transpose of a tile between contiguous matrices, at offsets counted in elements."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        line = ir.VectorType(context.get_value_type(source.dtype), TILE)

        def addresses(kind: Any, array: Any, offset: Any) -> Iterator[Any]:
            width = builder.extract_value(
                context.make_array(kind)(context, builder, array).shape, 1
            )
            for _ in range(TILE):
                yield _address(context, builder, kind, (array, offset), line)
                offset = builder.add(offset, width)

        lines = [builder.load(at, typ=line, align=1) for at in addresses(source, *arguments[:2])]
        half, shape = TILE // 2, ir.VectorType(ir.IntType(32), TILE)
        zipped = [lane // 2 + lane % 2 * TILE for lane in range(TILE)]
        halves = shape(zipped), shape([lane + half for lane in zipped])
        for _ in range(half.bit_length()):  # perfect shuffles
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [builder.shuffle_vector(*pair, lanes) for pair in pairs for lanes in halves]
        for values, at in zip(lines, addresses(target, *arguments[2:]), strict=True):
            builder.store(values, at, align=1)

    return types.void(source, types.intp, target, types.intp), generate


def _splatter(size: int) -> Callable[..., Any]:
    def splat(_: Any, like: Any, value: Any) -> Any:
        """Repeat a number in every lane of a vector of the array `like`'s type."""
        vector = Vector(like.dtype, size)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            blank = ir.Constant(context.get_value_type(vector), None)
            first = builder.insert_element(blank, arguments[1], ir.IntType(32)(0))
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), vector.lanes), None)
            return builder.shuffle_vector(first, blank, everywhere)

        return vector(like, like.dtype), generate

    return intrinsic(splat)


splat, splat_short = _splatter(VECTOR_BYTES), _splatter(SHORT_BYTES)


def _compare(builder: Any, vector: Vector, relation: str, first: Any, second: Any) -> Any:
    compare = builder.fcmp_ordered if vector.is_float else builder.icmp_unsigned
    return compare(relation, first, second)


def _extreme(relation: str) -> Callable[..., Any]:
    def extreme(_: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.select(_compare(builder, first, relation, *arguments), *arguments)

        return first(first, first), generate

    return intrinsic(extreme)


maximum = _extreme(">")
minimum = _extreme("<")


def _where(relation: str) -> Callable[..., Any]:
    def where(_: Any, first: Any, second: Any, values: Any) -> Any:
        """Keep `values` in the lanes where two vectors are so related, and put 0 elsewhere."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            holds = _compare(builder, first, relation, *arguments[:2])
            return builder.select(holds, arguments[2], ir.Constant(arguments[2].type, None))

        return first(first, first, first), generate

    return intrinsic(where)


where_equal, where_different = _where("=="), _where("!=")


def _reduced(builder: Any, operation: str, vector: Any, **flags: Any) -> Any:
    shape = ir.FunctionType(vector.type.element, [vector.type])
    reduce = cgutils.get_or_insert_function(
        builder.module, shape, f"llvm.vector.reduce.{operation}"
    )
    return builder.call(reduce, [vector], **flags)


@intrinsic
def is_zero(_: Any, vector: Any) -> Any:
    """Say whether every lane of a vector of integers is 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(64), vector.size // 8))
        merged = _reduced(builder, f"or.v{vector.size // 8}i64", words)
        return builder.icmp_unsigned("==", merged, merged.type(0))

    return types.boolean(vector), generate


@intrinsic
def lowest(_: Any, vector: Any) -> Any:
    """Return the smallest lane of a vector of doubles, none of which is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _reduced(builder, f"fmin.v{DOUBLES}f64", arguments[0], fastmath=("nnan",))

    return types.float64(Vector(types.float64)), generate


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def result_type(_: Any) -> Callable[..., Any]:
        return lambda first, second: (
            first if isinstance(first, Vector) and first == second else None
        )

    @lower_builtin(symbol, Vector, Vector)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, "f" * signature.return_type.is_float + instruction)(*arguments)


for _symbol, _in_place in [("add", "iadd"), ("sub", "isub"), ("mul", "imul")]:
    _define_operator(getattr(operator, _symbol), _symbol)
    _define_operator(getattr(operator, _in_place), _symbol)

# For vectors of integers only.
for _symbol, _instruction in [("and_", "and_"), ("or_", "or_"), ("rshift", "lshr")]:
    _define_operator(getattr(operator, _symbol), _instruction)
