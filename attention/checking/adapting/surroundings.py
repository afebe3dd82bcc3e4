"""What a watched layer does around its attention: the projections, the heads' split and join, and RoPE."""

from dataclasses import replace
from itertools import combinations
from typing import cast

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.errors import InputError
from attention.checking.adapting import names
from attention.checking.adapting.adapted import Adapted
from attention.checking.adapting.layers import disturbed
from attention.checking.adapting.properties import leak
from attention.checking.adapting.watched import Pass, WatchedLayer, is_unshared, shared_heads
from attention.checking.adapting.wiring import check_applied
from attention.checking.judging.cases import ordinary
from attention.checking.judging.report import Fault, Report
from attention.checking.judging.running import Failure, Message, say

STAGE_OF = {"q": "scores", "k": "scores", "v": "output"}


class Surroundings:
    def __init__(self, adapted: Adapted) -> None:
        layer = cast(WatchedLayer, adapted.through)
        self.call, self.layer, self.case = replace(adapted.call, ran=set()), layer, ordinary(adapted.sizes)
        self.plain = layer.undisturbed(self.call, self.case)
        self.q, self.k, self.v = (self.plain[layer.roles[role]] for role in "qkv")
        # What may be meant to change the scores: a cap, a sink, cosines, or something learned. A norm comes
        # before the Q and K that were seen, and so excuses nothing.
        self.extras = [x for x in self.call.target.extras if "norm" not in x]
        self.extras += sorted(self.plain.first[0].signs & {"cap", "sink"})
        if any(np.allclose(np.linalg.norm(x, axis=-1), 1, atol=1e-3) for x in (self.q, self.k)):
            self.extras.append("normalize")

    def before(self, report: Report, asked_heads: int | None) -> Report:
        try:
            self.check_projections()
            self.check_heads(asked_heads)
        except Failure as failure:
            return report.tested("projections", Fault.of(failure))
        report = self.split(report.tested("projections", True))
        report = self.positions(report) if report.passed else report
        return report.short_of(say("later_attention")) if self.is_stacked else report

    @property
    def is_stacked(self) -> bool:
        return len(self.plain.first) < len(self.plain.watcher.seen)

    def moved(self, other: Pass, name: str) -> Mask:
        before = self.plain[name]
        return _differ(other[name], before) if other.is_self_attention else np.zeros(before.shape, bool)

    def check_projections(self) -> None:
        """Change one learned array at a time, and see what it makes."""
        makers, idle, mixed = [], [], False
        for learned in (x for x in self.call.target.members if x.is_parameter or x.is_weight):
            with disturbed([learned], self.call):
                other, name = self.layer.run(self.call, self.case), learned.path.removesuffix(".weight")
            made = [role for role, seen in self.layer.roles.items() if self.moved(other, seen).any()]
            if not made and self.moved(other, "weights").any():
                self.extras.append(name)
            if not learned.is_weight:
                continue
            role, has_effect = names.role_of(name), bool(_differ(other.output, self.plain.output).any())
            if wrong := [x for x in made if role and x != role]:
                raise Failure(say("makes_other", name=name, role=wrong[0].upper()), STAGE_OF[wrong[0]])
            makers += [name] if made else []
            idle += [] if made or has_effect else [name]
            mixed |= has_effect and not made
        if np.isfinite(self.plain.output).all():  # NaN hides every effect
            check_applied(makers, idle, mixed)
        for (one, x), (other_role, y) in combinations({"q": self.q, "k": self.k, "v": self.v}.items(), 2):
            if x.shape == y.shape and np.allclose(x, y):
                raise Failure(
                    say("same_numbers", one=one.upper(), other=other_role.upper()), STAGE_OF[other_role]
                )

    def check_heads(self, asked: int | None) -> None:
        (_, heads, _, d), declared = self.q.shape, len(self.call.sizes.groups)
        if declared > 1 and heads == 1 and d * declared != self.call.width and d % declared == 0:
            raise Failure(say("one_head", heads=declared), "heads")
        if declared == d != heads and heads > 1 and d > 1:
            raise Failure(say("heads_for_d", heads=heads, d=d), "heads")
        if asked and asked != heads:
            raise InputError("check_heads_seen", asked=asked, heads=heads)
        if not is_unshared(self.q):
            raise Failure(say("heads_same"), "heads")
        if shared_heads(self.k) != shared_heads(self.v) and not (is_unshared(self.k) or is_unshared(self.v)):
            raise Failure(say("heads_paired"), "heads")

    def split(self, report: Report) -> Report:
        """A token's Q, K and V come from that token alone."""
        x = self.call.x(self.case)
        x[0, 0, 1] *= -1
        other = self.layer.run(self.call, self.case, x)
        moved = [self.moved(other, name) for name in "qkv"]
        if not any(table[1:].any() or np.delete(table, 1, axis=2).any() for table in moved):
            return report.tested("split", True)
        # After a reshape straight to (heads, n, d), the token's numbers are still one run in memory.
        runs = (table[0].reshape(x.shape[2], -1).any(axis=1) for table in moved)
        return self.mixing(
            report, "split", "heads-split" if all(run[1] and run.sum() == 1 for run in runs) else None
        )

    def after(self, report: Report) -> Report:
        """The heads' outputs reach W_O unchanged, each in its own token's row."""
        mixed, output = self.plain["weights"] @ self.v, self.plain.output
        given = np.concatenate([x.ravel() for x in (*self.plain.watcher.after, output)])[: mixed.size]
        q = self.q.copy()
        q[0, :, -1] *= -1
        other = self.layer.run(self.call, self.case, swaps=list(self.plain.swaps(self.layer.roles, {"q": q})))
        rows = _differ(other.output, output)[:, 0]
        if (rows[1:].any() or rows[0, :-1].any()) and not self.is_stacked:
            return self.mixing(report, "join", "heads-joined" if _are_same(given, mixed.ravel()) else None)
        x = self.call.x(self.case)
        ways = [given, (output - x).ravel()] if x.shape == output.shape else [given]  # a residual, and no W_O
        if any(_are_same(np.sort(way), np.sort(mixed.ravel())) for way in ways):
            return report.tested("join", True)
        if self.plain.watcher.is_blended or not np.isfinite(mixed).all():
            return report.short_of(say("blended"))
        return report.tested("join", Fault("output", (say("not_a_sum"),)))

    def mixing(self, report: Report, test: str, slip: str | None) -> Report:
        if not slip and any(type(x.value).__name__ == "Conv1d" for x in self.call.target.members):
            return report.short_of(say("convolution"))
        message = (
            say("named", id=slip, sentence=Message(f"slip.{slip}.about")) if slip else say(f"mixed_at_{test}")
        )
        shown = leak(self.call, self.case)
        findings = (message, say("hint", hint=say("hints.heads")))
        return report.tested(
            test, Fault("heads", findings, shown.example if shown else None, mistakes=(slip,) if slip else ())
        )

    def positions(self, report: Report) -> Report:
        """Repeat one token. Whatever then differs from row to row comes from its position."""
        x = self.call.x(self.case)
        found = self.layer.run(self.call, self.case, np.broadcast_to(x[:1, :, :1], x.shape))
        if not found.is_self_attention:
            return report
        turned = {name for name in "qkv" if _differ(found[name], found[name][:, :, :1]).any()}
        if not turned:
            return report
        fed = [x.reshape(self.case.q[:, 0, :, 0].size, -1) for x in found.watcher.before[:3]]
        if not fed or any(_differ(rows, rows[:1]).any() for rows in fed):
            return report.short_of(say("positions_added"))
        if "v" in turned:
            return report.tested("turned", Fault("output", (say("values_turned"),)))
        scores = found["q"] @ found["k"].mT
        if _differ(scores[..., 1:, 1:], scores[..., :-1, :-1]).any():
            if len(turned) == 2 and self.call.tables:
                raise InputError("check_tables", names=", ".join(self.call.tables), first=self.call.tables[0])
            message = say("not_distance" if len(turned) == 2 else "one_turned")
            return report.tested("turned", Fault("scores", (message,)))
        return (
            report.tested("turned", True).short_of(say("positions"))
            if _differ(scores, scores[..., :1]).any()
            else report
        )


def _differ(one: Floats, other: Floats) -> Mask:
    return np.abs(one - other) > 1e-4 * np.abs(np.nan_to_num(other)).max()


def _are_same(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and not _differ(one, other).any()
