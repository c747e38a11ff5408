"""Bins, groups and filters."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _arguments, _core, _engine
from ._core import Plan, Value, array
from ._elementwise import plus
from ._entry import entry
from ._libraries import outputs
from ._operators import ExactSum
from ._positions import position_along

__all__ = [
    "Groups",
    "UniqueCounts",
    "copy_if",
    "group_by",
    "histogram",
    "nonzero",
    "reduce_by_index",
    "unique_counts",
    "unique_values",
]

Op = Callable[..., Any] | ExactSum


class Groups(NamedTuple):
    """What `group_by` returns."""

    keys: Any
    totals: Any


class UniqueCounts(NamedTuple):
    """What `unique_counts` returns."""

    values: Any
    counts: Any


def _bin_count(size: int | None, outs: _engine.Outs) -> int:
    if size is not None:
        return _arguments.count("size", size)
    shape = _core.shape([out for out in outs if out is not None])
    if not shape:
        raise TypeError("the number of bins is needed; pass size, such as int(bins.max()) + 1")
    return shape[0]


@entry
def reduce_by_index(
    x: Any,
    bins: Any,
    size: int | None = None,
    op: Op = plus,
    *,
    init: Any = None,
    dtype: Any = None,
    out: Any = None,
    device: object = None,
) -> Any:
    """A scatter-add, or any other reduce into bins, that gives the same bits every time.

    Result `b` combines the items of `x` whose index in `bins` is `b`, in their order. If `bins` has only the first axes
    of `x`, each index is that of a row, and each bin is a row too. There are `size` bins, or as many as `out` has. An
    empty one gets `init`, or else the identity, and an index outside them is an IndexError. The other arguments are
    those of `reduce`.
    """
    items = _core.arrays(x)
    outs = outputs(out, len(items))
    plan = _arguments.plan_of(
        _core.REDUCE, op, items, is_tuple=isinstance(x, tuple), init=init, dtype=dtype, outs=outs, device=device
    )
    plan.bins = _arguments.integers("bins", bins)
    plan.size = _bin_count(size, outs)
    return _arguments.like(x, _engine.fold(plan, outs))


@entry
def histogram(bins: Any, size: int | None = None, *, out: Any = None, device: object = None) -> Any:
    """How many of the integers are 0, how many are 1, and so on below `size`. Any other is an IndexError."""
    outs = outputs(out, 1)
    indices = _arguments.integers("bins", bins)
    return _core.histogram(indices, _bin_count(size, outs), outs, _arguments.device_name(device))[0]


def _reduce_groups(plan: Plan, keys: Sequence[Value], are_sorted: bool) -> list[Any]:
    plan.over = keys
    roomy, count = _core.reduce_groups(plan, keys, are_sorted)
    return _core.map([array(result[:count]) for result in roomy], (), (), plan.device)  # a view would keep the room


@entry
def group_by(x: Any, keys: Any, op: Op = plus, *, init: Any = None, dtype: Any = None, device: object = None) -> Groups:
    """The distinct keys in ascending order, and for each the reduce of the items that have it, in their order.

    Both `x` and `keys` may be tuples of arrays, and all broadcast together. NaNs are one group. It waits for the device,
    to learn how many groups there are. The other arguments are those of `reduce`.
    """
    key_fields = _core.arrays(keys)
    plan = _arguments.plan_of(
        _core.REDUCE, op, _core.arrays(x), is_tuple=isinstance(x, tuple), init=init, dtype=dtype, device=device
    )
    _arguments.beside("keys", key_fields, plan.items)
    _engine.refuse_gradient("group_by", [*key_fields, *plan.items, *plan.op, *plan.init], ", or use reduce_by_index")
    results = _reduce_groups(plan, key_fields, False)
    return Groups(_arguments.like(keys, results[: len(key_fields)]), _arguments.like(x, results[len(key_fields) :]))


def _unique(call: str, x: Any, device: object) -> list[Any]:
    item = array(x)
    _engine.refuse_gradient(call, [item])
    plan = _arguments.plan_of(_core.REDUCE, plus, [_core.constant(1, "int64")], device=device)
    if call == "unique_values":
        plan.finish = []
    (ordered,) = _core.sort(_core.SORT, [item], None, False, None, [item._type], plan.device)
    return _reduce_groups(plan, [array(ordered)], True)


@entry
def unique_values(x: Any, /, *, device: object = None) -> Any:
    """The distinct items, in ascending order. Each NaN is one. It waits for the device, to learn how many there are."""
    return _unique("unique_values", x, device)[0]


@entry
def unique_counts(x: Any, /, *, device: object = None) -> UniqueCounts:
    """`unique_values`, and how many times each occurs."""
    return UniqueCounts(*_unique("unique_counts", x, device))


def _copy_if(values: Sequence[Value], flags: Value, device: object) -> list[Any]:
    flags = _core.cast(flags, "bool")
    plan = _arguments.plan_of(_core.REDUCE, plus, [flags], device=device)
    plan.over = values
    return _core.copy_if(values, flags, int(plan.run(())[0]), plan.device)


@entry
def copy_if(x: Any, condition: Any, /, *, device: object = None) -> Any:
    """The items for which a condition holds, in row-major order, as a 1-d array.

    `x` is an array or a tuple of them. `condition` is an array of flags, or a function with a parameter for each array.
    It waits for the device, to learn how many items there are.
    """
    items = _core.arrays(x)
    _engine.refuse_gradient("copy_if", items, ", or index it with up.nonzero of the condition")
    if not callable(condition):
        return _arguments.like(x, _copy_if(items, _arguments.beside("condition", [array(condition)], items)[0], device))
    returned, is_tuple = _core.trace(condition, tuple(items))
    if is_tuple:
        raise TypeError("the condition must return one value, and returned a tuple; join its parts with & or |")
    return _arguments.like(x, _copy_if(items, returned[0], device))


@entry
def nonzero(x: Any, /, *, device: object = None) -> tuple[Any, ...]:
    """For each axis, the indices of the items that are not 0. It waits for the device, to learn how many there are."""
    item = array(x)
    shape = _core.shape([item])
    if not shape:
        raise ValueError("nonzero takes an array of at least one dimension")
    return tuple(_copy_if([position_along(shape, (axis,)) for axis in range(len(shape))], item, device))
