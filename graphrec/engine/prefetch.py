"""A kernel's hint to the processor, which numba has no function for."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core.cgutils import int32_t, voidptr_t
from numba.extending import intrinsic

# LLVM's codes for a read, of data, to be kept in every cache.
_READ, _KEEP, _DATA = 0, 3, 1


def _prefetch(typing_context: Any, array: Any, position: Any) -> tuple[Any, Callable[..., None]]:
    """Begin to load `array[position]` into the cache. A position out of bounds does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        builder.call(hint, [address, *map(int32_t, (_READ, _KEEP, _DATA))])

    return types.void(array, position), generate


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
