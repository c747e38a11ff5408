"""The gradients of the calls. Each is made of the calls themselves, so it repeats, and has a gradient in its turn."""

import dataclasses
import functools
import math
from collections.abc import Container, Mapping, Sequence
from typing import Any

from . import _core, _dtypes, _engine
from . import _elementwise as up
from ._arguments import plan_of
from ._core import EXCLUSIVE, INCLUSIVE, REDUCE, Plan, Value, array, parameter
from ._derivatives import EXTREMES, Cotangent, are_same, pull_back
from ._engine import replace
from ._jacobians import Recurrence, parameters
from ._libraries import Shape
from ._positions import position_along

Gradients = list[tuple[int, Any]]
"""Slots of sources, each with a term of its gradient."""

_MOST_RESULTS = 16
"""Of one map, which can have only so many arrays."""

_EARLIER = 1 << 20
"""From here on, parameters stand for the state before an item, until it is known which fields are needed."""


class TooWideError(NotImplementedError):
    """The Jacobians do not fit in a scan's accumulator."""


def _built_in_of(op: Sequence[Value]) -> str | None:
    """The function that the operator applies to each field of both operands, if that is all that it does."""
    for field, result in enumerate(op):
        sides = sorted(x._step if x._op == "parameter" else -1 for x in result._operands)
        if result._op != op[0]._op or sides != [field, field + len(op)]:
            return None
    return op[0]._op


def _is_sum(plan: Plan) -> bool:
    return _built_in_of(plan.op) == "add" and not _core.is_tracked(plan.init)


def is_linear(plan: Plan) -> bool:
    """Whether the gradient needs none of the items."""
    return _is_sum(plan) and all(node._op in ("array", "shift", "cast") for node in _core.order(plan.items))


def reads_results(plan: Plan) -> bool:
    """Whether the gradient may need them."""
    return _built_in_of(plan.op) in EXTREMES if plan.kind == REDUCE else not _is_sum(plan)


@dataclasses.dataclass
class Settler:
    """Turns the cotangents of reads, one for each item of a call, into gradients of the arrays that were read."""

    shape: Shape
    source_shapes: Sequence[Shape]
    wanted: Container[int]
    """The slots of the sources that need gradients."""
    anchor: Value
    """A 0-d tensor, so that a call which reads no other is still on their device."""
    device: str | None

    @functools.cached_property
    def over(self) -> list[Value]:
        return [_core.iota(self.shape), self.anchor]

    def is_wanted(self, node: Value) -> bool:
        return node._slot in self.wanted

    def is_whole(self, node: Value) -> bool:
        return node._op == "array" and self.source_shapes[node._slot] == self.shape

    def settle(self, reads: Sequence[tuple[Value, Value]]) -> Gradients:
        whole = [(node._slot, _core.cast(g, node._type)) for node, g in reads if self.is_whole(node)]
        gradients: Gradients = []
        for first in range(0, len(whole), _MOST_RESULTS):
            slots, values = zip(*whole[first : first + _MOST_RESULTS])
            gradients += zip(slots, _engine.evaluate(values, self.over, (), self.device))
        return gradients + [(node._slot, self._gathered(node, g)) for node, g in reads if not self.is_whole(node)]

    def _sum(self, g: Value, dtype: str) -> Plan:
        plan = plan_of(REDUCE, up.plus, [g], device=self.device)
        return replace(plan, finish=[_core.cast(plan.finish[0], dtype)], over=self.over)

    def _unbroadcast(self, g: Value, dtype: str, shape: Shape) -> Any:
        padded = (1,) * (len(self.shape) - len(shape)) + shape
        axes = tuple(axis for axis, extent in enumerate(self.shape) if padded[axis] != extent)
        if not axes:
            return _engine.evaluate([_core.cast(g, dtype)], self.over, (), self.device)[0].reshape(shape)
        return _engine.fold(replace(self._sum(g, dtype), axes=axes))[0].reshape(shape)

    def _gathered(self, node: Value, g: Value) -> Any:
        shape = self.source_shapes[node._slot]
        if node._op == "array":
            return self._unbroadcast(g, node._type, shape)
        if node._op == "shift":
            moved = array(self._unbroadcast(g, node._type, _core.shape([node])))
            back = _core.shift(moved, node._axis, -node._step, shape[node._axis])
            return _engine.evaluate([back], (), (), self.device)[0]
        size = math.prod(shape)
        index = _core.cast(node._operands[0], "int64")
        is_read = (index >= 0) & (index < size)
        plan = self._sum(up.where(is_read, g, 0), node._type)
        plan.bins = up.where(is_read, index, 0 * self.over[0])
        plan.size = max(size, 1)
        return _engine.fold(plan)[0][:size].reshape(shape)


def of_map(values: Sequence[Value], cotangents: Sequence[Any], settler: Settler) -> Gradients:
    given = [None if g is None else Cotangent(array(g)) for g in cotangents]
    return settler.settle(pull_back(values, given, settler.is_wanted))


def of_softmax(result: Any, cotangent: Any, axis: int, device: str | None) -> Any:
    y, g = (_core.cast(leaf, _dtypes.worked_as(leaf._type)) for leaf in (array(result), array(cotangent)))
    gradient = y * (g - _core.total("total_sum", g * y, axis))
    return _engine.evaluate([_core.cast(gradient, _dtypes.name_of(result.dtype))], (), (), device)[0]


class FoldAdjoint:
    """A reduce counts as a scan of which only each segment's last result is used."""

    def __init__(self, plan: Plan, results: Mapping[int, Any], settler: Settler) -> None:
        """`results` has the array of each field that was kept."""
        self._plan = plan
        self._results = results
        self._settler = settler
        self._shape = settler.shape
        self._axes = tuple(range(len(self._shape))) if plan.axes is None else tuple(plan.axes)
        self._is_init_wanted = any(map(settler.is_wanted, _core.order(plan.init)))
        self._places = plan.bins  # of each item's total, in row-major order
        if plan.bins is not None and (rank := len(_core.shape([plan.bins]))) < len(self._shape):
            row = self._shape[rank:]
            index = array(plan.bins._source.reshape(self._shape[:rank] + (1,) * len(row)))
            self._places = _core.cast(index, "int64") * math.prod(row) + _core.iota(row)

    def gradients(self, cotangents: Sequence[tuple[int, Any]]) -> Gradients:
        """For the cotangents of fields."""
        plan = self._plan
        given: dict[int, Value] = {}
        for field, cotangent in cotangents:
            g = self._spread(cotangent) if plan.kind == REDUCE else array(cotangent)
            g = _core.cast(g, _dtypes.worked_as(g._type))
            given[field] = given[field] + g if field in given else g
        built_in = None if self._is_init_wanted else _built_in_of(plan.op)
        if built_in == "add":
            return self._of_sum(given)
        if built_in in EXTREMES and plan.kind == REDUCE:
            return self._of_extreme(given)
        return self._of_any_operator(given) + self._of_empty_segments(cotangents)

    def _like(self, kind: int, op: object, items: Sequence[Value], reverse: bool) -> Plan:
        """Over the same segments, with a built-in operator."""
        return self._segmented(plan_of(kind, op, items), reverse)

    def _segmented(self, plan: Plan, reverse: bool) -> Plan:
        own = self._plan
        return replace(
            plan,
            over=self._settler.over,
            axes=own.axes,
            offsets=own.offsets,
            bins=own.bins,
            size=own.size,
            reverse=reverse,
            device=own.device,
        )

    def _spread(self, totals: Any) -> Value:
        """The total of each item's segment."""
        if self._places is not None:
            return _core.look_up("peek", array(totals), self._places)
        if self._plan.offsets is not None:
            offsets = array(self._plan.offsets._source)
            after = _core.look_up("upper", offsets, self._settler.over[0])
            return _core.look_up("peek", array(totals), after - 1)
        return array(totals.reshape([1 if axis in self._axes else extent for axis, extent in enumerate(self._shape)]))

    def _is_edge(self, is_last: bool) -> Value:
        """Whether an item is the first or the last that its segment combines."""
        from_end = is_last != self._plan.reverse
        if self._plan.is_ragged:
            return ~array(self._like(EXCLUSIVE, up.logical_or, [_core.constant(True, "bool")], from_end).run(())[0])
        length = math.prod(self._shape[axis] for axis in self._axes)
        return position_along(self._shape, self._axes) == (length - 1 if from_end else 0)

    def _to_items(self, cotangents: Mapping[int, Cotangent]) -> list[tuple[Value, Value]]:
        return pull_back(
            [self._plan.items[field] for field in cotangents], list(cotangents.values()), self._settler.is_wanted
        )

    def _of_sum(self, given: Mapping[int, Value]) -> Gradients:
        plan = self._plan
        if plan.kind == REDUCE:
            return self._settler.settle(self._to_items({field: Cotangent(g) for field, g in given.items()}))
        scan = self._like(plan.kind, up.plus, list(given.values()), not plan.reverse)
        return self._finish(scan, self._to_items(dict(zip(given, map(Cotangent, scan.finish)))))

    def _of_extreme(self, given: Mapping[int, Value]) -> Gradients:
        """Items that tie have equal shares."""
        ties = [are_same(self._plan.items[field], self._spread(self._results[field])) for field in given]
        counts = self._like(REDUCE, up.plus, ties, False).run(())
        shares = {
            field: Cotangent(g / _core.cast(self._spread(count), g._type), tie)
            for (field, g), tie, count in zip(given.items(), ties, counts)
        }
        return self._settler.settle(self._to_items(shares))

    def _of_any_operator(self, given: Mapping[int, Value]) -> Gradients:
        plan = self._plan
        recurrence = Recurrence(plan.op, given)
        if recurrence.bytes > _core.MOST_ACCUMULATOR_BYTES:
            raise TooWideError(
                f"the gradient of this operator needs an accumulator of {recurrence.bytes} bytes. Past "
                f"{_core.MOST_ACCUMULATOR_BYTES}, it is found only along one axis, with no offsets or bins"
            )
        is_first = self._is_edge(is_last=False)
        is_last = is_first if plan.kind == INCLUSIVE else self._is_edge(is_last=True)
        if plan.kind == REDUCE:
            given = {field: up.where(is_last, g, 0) for field, g in given.items()}

        before = [parameter(_EARLIER + field, result._type) for field, result in enumerate(plan.op)]
        maps = recurrence.item([*before, *plan.items], given, plan.kind == EXCLUSIVE)
        if plan.init:
            before = [up.where(is_first, *both) for both in zip(plan.init, before)]
        after = _core.substitute(plan.op, 0, [*before, *plan.items])
        if not plan.init:
            after = [up.where(is_first, *both) for both in zip(plan.items, after)]

        carried = recurrence.carried()
        if plan.kind == EXCLUSIVE:  # no result has the last item in it
            maps = recurrence.without_matrix(maps, is_last)
            values = [after[field] for field in carried] + [before[field] for field in given]
            cotangents = [Cotangent(g, ~is_last) for g in carried.values()] + [Cotangent(g) for g in given.values()]
        else:
            values = [after[field] for field in carried]
            cotangents = [Cotangent(g + given[field] if field in given else g) for field, g in carried.items()]
        reads = pull_back(values, cotangents, self._settler.is_wanted)

        filled = self._with_earlier([*maps, *(value for read in reads for value in read)])
        maps, reads = filled[: len(maps)], list(zip(filled[len(maps) :: 2], filled[len(maps) + 1 :: 2]))
        scan = Plan(EXCLUSIVE, maps, recurrence.operator(), (), recurrence.init())
        return self._finish(self._segmented(scan, not plan.reverse), reads)

    def _with_earlier(self, values: Sequence[Value]) -> list[Value]:
        plan = self._plan
        nodes = _core.order(values)
        needed = sorted({node._step - _EARLIER for node in nodes if node._op == "parameter" and node._step >= _EARLIER})
        can_shift = plan.kind == INCLUSIVE and not plan.is_ragged and len(self._axes) == 1
        if not (plan.kind == EXCLUSIVE or can_shift) or any(field not in self._results for field in needed):
            states = self._scan_again(needed)
        elif can_shift:
            (axis,) = self._axes
            step = -1 if plan.reverse else 1
            states = [_core.shift(array(self._results[field]), axis, step, self._shape[axis]) for field in needed]
        else:
            states = [array(self._results[field]) for field in needed]
        by_field = dict(zip(needed, states))
        return _core.substitute(values, _EARLIER, [by_field.get(field, item) for field, item in enumerate(plan.items)])

    def _scan_again(self, fields: Sequence[int]) -> list[Value]:
        """The state before each item. With no `init`, a flag says whether there is one yet."""
        plan = self._plan
        if not fields:
            return []
        types = tuple(result._type for result in plan.op)
        scan = Plan(EXCLUSIVE, plan.items, plan.op, [parameter(field, types[field]) for field in fields], plan.init)
        if not plan.init:
            (*left, has_left), (*right, has_right) = parameters((*types, "bool"))
            both = _core.substitute(plan.op, 0, [*left, *right])
            scan.op = [*(up.where(has_left, *sides) for sides in zip(both, right)), has_left | has_right]
            scan.items = [*plan.items, _core.constant(True, "bool")]
            scan.init = [_core.constant(False, dtype) for dtype in (*types, "bool")]
        return [array(state) for state in _engine.fold(self._segmented(scan, plan.reverse))]

    def _finish(self, scan: Plan, reads: Sequence[tuple[Value, Value]]) -> Gradients:
        """Runs a scan in terms of whose results the reads have their cotangents."""
        if not reads:
            return []
        settler = self._settler
        scan.finish = [_core.cast(g, node._type) if settler.is_whole(node) else g for node, g in reads]
        is_plain = all(_engine.field_in(value) is not None for value in scan.finish)
        arrays = _engine.fold_then_finish(scan) if scan.is_ragged and not is_plain else _engine.fold(scan)
        whole = [(node._slot, g) for (node, _), g in zip(reads, arrays) if settler.is_whole(node)]
        return whole + settler.settle(
            [(node, array(g)) for (node, _), g in zip(reads, arrays) if not settler.is_whole(node)]
        )

    def _of_empty_segments(self, cotangents: Sequence[tuple[int, Any]]) -> Gradients:
        """The reduce of one is `init`."""
        plan = self._plan
        if plan.kind != REDUCE or not self._is_init_wanted:
            return []
        shape = tuple(cotangents[0][1].shape)
        has_items = self._like(REDUCE, up.logical_or, [_core.constant(True, "bool")], False).run(())[0].reshape(shape)
        given = [Cotangent(array(g), ~array(has_items)) for _, g in cotangents]
        reads = pull_back([plan.init[field] for field, _ in cotangents], given, self._settler.is_wanted)
        return dataclasses.replace(self._settler, shape=shape).settle(reads)


def fold_by_doubling(plan: Plan, shape: Shape) -> list[Any]:
    """The same results from log n maps, whose gradients have no limit on the operator's size."""
    (axis,) = range(len(shape)) if plan.axes is None else plan.axes
    length, way = shape[axis], -1 if plan.reverse else 1
    place = position_along(shape, (axis,))
    done = length - 1 - place if plan.reverse else place

    def evaluated(values: Sequence[Value]) -> list[Value]:
        return [array(x) for x in _engine.evaluate(values, [_core.iota(shape)], (), plan.device)]

    def combined(earlier: Sequence[Value], later: Sequence[Value], condition: Value) -> list[Value]:
        both = _core.substitute(plan.op, 0, [*earlier, *later])
        return evaluated([up.where(condition, *sides) for sides in zip(both, later)])

    state = combined(plan.init, plan.items, done == 0) if plan.init else evaluated(plan.items)
    for distance in (1 << bit for bit in range(max(length - 1, 0).bit_length())):
        state = combined([_core.shift(x, axis, way * distance, length) for x in state], state, done >= distance)
    if plan.kind == REDUCE:
        state = [_core.shift(x, axis, 0 if plan.reverse else 1 - length, 1) for x in state]
    elif plan.kind == EXCLUSIVE:
        state = [_core.shift(x, axis, way, length) for x in state]
        state = [up.where(done == 0, *sides) for sides in zip(plan.init, state)] or state
    return _engine.evaluate(_core.substitute(plan.finish, 0, state), (), (), plan.device)
