"""Puts the calls into PyTorch's autograd."""

import itertools
from collections.abc import Container, Sequence
from typing import Any

import numpy as np
import torch

from . import _adjoints, _core, _engine
from ._adjoints import Gradients, Settler
from ._core import Plan, Value, array


class _Tape:
    """Groups of values without their tensors. Autograd keeps those, and so notices a change to one, and frees them."""

    def __init__(self, groups: Sequence[Sequence[Value]], unsaved: Container[int] = ()) -> None:
        """The gradient will not read the nodes whose ids are in `unsaved`."""
        values = [value for group in groups for value in group]
        reads = [node for node in _core.order(values) if node._has_array]
        self._values = _core.rebind(values, [None] * len(reads))
        self._sizes = [len(group) for group in groups]
        self._shapes = [tuple(node._source.shape) for node in reads]
        self._slots = [slot for slot, node in enumerate(reads) if isinstance(node._source, torch.Tensor)]
        needed = [slot for slot, node in enumerate(reads) if node._id not in unsaved]
        self._saved = [slot for slot in needed if slot in self._slots]
        self._copies = {slot: np.array(reads[slot]._source) for slot in needed if slot not in self._slots}
        self.tensors = [reads[slot]._source for slot in self._slots]

    def save(self, ctx: Any, results: Sequence[Any] = ()) -> None:
        by_slot = dict(zip(self._slots, self.tensors))
        ctx.save_for_backward(*(by_slot[slot] for slot in self._saved), *results)
        ctx.set_materialize_grads(False)
        ctx.tape = self
        self.tensors = []

    def restore(self, saved: Sequence[Any]) -> list[list[Value]]:
        sources = {**self._copies, **dict(zip(self._saved, saved))}
        leaves = [array(sources[slot]) if slot in sources else None for slot in range(len(self._shapes))]
        values = iter(_core.rebind(self._values, leaves))
        return [list(itertools.islice(values, size)) for size in self._sizes]

    def split(self, saved: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
        """What was saved, as the sources and the results."""
        return saved[: len(self._saved)], saved[len(self._saved) :]

    def settler(self, ctx: Any, cotangents: Sequence[Any], device: str | None) -> Settler:
        wanted = {slot for slot, is_wanted in zip(self._slots, ctx.needs_input_grad[2:]) if is_wanted}
        anchor = next(g for g in cotangents if g is not None).new_empty(())
        return Settler(ctx.shape, self._shapes, wanted, array(anchor), device)

    def slots_of(self, sources: Sequence[Any]) -> list[tuple[int, Any]]:
        return list(zip(self._saved, sources))

    def returned(self, gradients: Gradients) -> tuple[Any, ...]:
        """What `backward` gives for the two arguments that are no tensors, and then for those that are."""
        sums: dict[int, Any] = {}
        for slot, term in gradients:
            sums[slot] = sums[slot] + term if slot in sums else term
        return None, None, *(sums.get(slot) for slot in self._slots)


class _Map(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Sequence[Value], Sequence[Value], str | None], tape: _Tape, *_: Any) -> Any:
        values, over, ctx.device = call
        ctx.shape = _core.shape([*over, *values])
        tape.save(ctx)
        return tuple(_core.map(values, over, (), ctx.device))

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> Any:
        tape: _Tape = ctx.tape
        if all(g is None for g in cotangents):
            return tape.returned([])
        (values,) = tape.restore(ctx.saved_tensors)
        return tape.returned(_adjoints.of_map(values, cotangents, tape.settler(ctx, cotangents, ctx.device)))


def _restored_plan(ctx: Any, sources: Sequence[Any]) -> Plan:
    items, op, init, offsets, bins = ctx.tape.restore(sources)
    plan = _engine.replace(ctx.plan, items=items, op=op, init=init)
    plan.offsets = offsets[0] if offsets else None
    plan.bins = bins[0] if bins else None
    return plan


def _through_doubling(ctx: Any, sources: Sequence[Any], cotangents: Sequence[Any]) -> Gradients:
    keeps_graph = torch.is_grad_enabled()
    with torch.enable_grad():
        aliases = [source.view_as(source) for source in sources]  # one tensor may be read in several places
        results = _adjoints.fold_by_doubling(_restored_plan(ctx, aliases), ctx.shape)
    used = [(y, g.reshape(y.shape)) for y, g in zip(results, cotangents) if g is not None and y.requires_grad]
    wanted = [(slot, alias) for slot, alias in ctx.tape.slots_of(aliases) if alias.requires_grad]
    if not used:
        return []
    outputs, given = zip(*used)
    found = torch.autograd.grad(outputs, [x for _, x in wanted], given, create_graph=keeps_graph, allow_unused=True)
    return [(slot, g) for (slot, _), g in zip(wanted, found) if g is not None]


class _Fold(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, plan: Plan, tape: _Tape, *_: Any) -> Any:
        results = plan.run(())
        ctx.shape = _core.shape([*plan.over, *plan.items])
        ctx.plan = _engine.replace(plan, items=(), op=(), init=(), over=(), offsets=None, bins=None)
        tape.save(ctx, results if _adjoints.reads_results(plan) else ())
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> Any:
        tape: _Tape = ctx.tape
        if all(g is None for g in cotangents):
            return tape.returned([])
        sources, results = tape.split(ctx.saved_tensors)
        plan = _restored_plan(ctx, sources)
        fields = [_engine.field_in(result) or 0 for result in plan.finish]
        adjoint = _adjoints.FoldAdjoint(plan, dict(zip(fields, results)), tape.settler(ctx, cotangents, plan.device))
        try:
            return tape.returned(adjoint.gradients([(f, g) for f, g in zip(fields, cotangents) if g is not None]))
        except _adjoints.TooWideError:
            if plan.is_ragged or len(ctx.shape if plan.axes is None else plan.axes) != 1:
                raise
        return tape.returned(_through_doubling(ctx, sources, cotangents))


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, shares: Value, axis: int, device: str | None, _: Any) -> Any:
        (result,) = _core.map([shares], (), (), device)
        ctx.axis, ctx.device = axis, device
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> Any:
        return None, None, None, _adjoints.of_softmax(ctx.saved_tensors[0], cotangents[0], ctx.axis, ctx.device)


def _apply(function: Any, *arguments: Any) -> Any:
    return function.apply(*arguments)


def evaluate(values: Sequence[Value], over: Sequence[Value], device: str | None) -> list[Any]:
    tape = _Tape([values])
    return list(_apply(_Map, (values, over, device), tape, *tape.tensors))


def fold(plan: Plan) -> list[Any]:
    unsaved = {node._id for node in _core.order(plan.items)} if _adjoints.is_linear(plan) else ()
    segments = [[] if value is None else [value] for value in (plan.offsets, plan.bins)]
    tape = _Tape([plan.items, plan.op, plan.init, *segments], unsaved)
    return list(_apply(_Fold, plan, tape, *tape.tensors))


def softmax(logits: Value, shares: Value, axis: int, device: str | None) -> Any:
    return _apply(_Softmax, shares, axis, device, logits._source)
