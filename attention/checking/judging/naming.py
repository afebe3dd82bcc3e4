"""Name slips, but only those that reproduce the code's numbers in every case."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from attention.base.text import short
from attention.checking.judging.cases import Case, Trial
from attention.checking.judging.measuring import Finding, is_times_infinity, slope
from attention.checking.judging.running import Message, say
from attention.checking.judging.subject import Subject
from attention.checking.slips import (
    Slip,
    first_changed_row,
    however_filled,
    in_order,
    made,
    pairs,
    slips,
    wrong_masks,
)

# Each of these slips shows in only one kind of case.
HIDDEN = {"zeros": "zeros-blocked", "large": "overflow", "cache": "no-offset"}
OTHER_AXES = ("heads", "batch")


@dataclass(frozen=True, eq=False)
class Match:
    trial: Trial
    slips: tuple[Slip, ...]


def explain(subject: Subject, trials: Sequence[Trial], most: int = 2) -> dict[str, Message]:
    """The fewest slips that give all these results, each with its explanation. Empty if none do."""
    ordinary = [x for x in trials if x.case.kind not in (*HIDDEN, "one_token", "long", "window")]
    options = {trial: _slips(subject, trial) for trial in ordinary}
    failed = [trial for trial in ordinary if not trial.passed]
    if failed and not np.isfinite(failed[0].got).any():
        return _all_nan(subject, failed[0].case)
    matches = _simplest(failed[0], options, most) if failed else []
    if failed and not matches:
        return {}
    matches.sort(key=lambda match: match.trial.case.name != "batch")  # only a batch tells the axes apart
    found = matches[0].slips if matches else ()
    names, told = [slip.id for slip in found], {slip.id: _about(slip, matches) for slip in found}
    for trial in (x for x in trials if x.case.kind in HIDDEN and not x.passed):
        known, hidden = _slips(subject, trial, matches), HIDDEN[trial.case.kind]
        if not _match(trial, known, names) and (match := _match(trial, known, [*names, hidden])):
            told[hidden] = _about(match.slips[-1], [match])
    if "divided-by-d" in told and all(x.case.q.shape[1] == x.case.q.shape[-1] for x in ordinary):
        # When the number of heads equals d, d is also the root of the whole width, so the slip is uncertain.
        d = ordinary[0].case.q.shape[-1]
        del told["divided-by-d"]
        told["wrong-scale"] = say("d_or_width", d=d, root=short(math.sqrt(d)))
    return {name: told[name] for name in in_order(list(told))}


def explain_measured(finding: Finding, case: Case) -> dict[str, Message]:
    """Name a slip from a measured divisor or mask.

    This serves under RoPE or ALiBi, where none can be replayed.
    """
    if math.isfinite(finding.divisor):
        known = {"no-scaling": 1, "divided-by-d": case.q.shape[-1]}
        fits = (name for name, x in known.items() if math.isclose(x, finding.divisor, rel_tol=1e-3))
        return {next(fits, "wrong-scale"): finding.message}
    masks = wrong_masks(case.allowed) if finding.seen is not None else {}
    return {name: finding.message for name, x in masks.items() if (x == finding.seen).all()}


def _shows(trial: Trial, *mistakes: Slip) -> bool:
    case = trial.case
    outputs = (x.output(case.q, case.k, case.v) for x in however_filled(made(case.right, *mistakes)))
    return any(not trial.misses(output).any() for output in outputs)


def _simplest(first: Trial, options: dict[Trial, list[Slip]], most: int) -> list[Match]:
    singles = [(slip,) for slip in options[first] if slip.id not in HIDDEN.values()]
    for tries in (singles, pairs([slip for (slip,) in singles]))[:most]:
        fitting = [[slip.id for slip in x] for x in tries if _shows(first, *x)]
        found = {}
        for names in fitting:
            matches = [
                _match(trial, options[trial], names)
                for trial in sorted(options, key=lambda x: x is not first)
            ]
            if all(matches):
                found[frozenset(names)] = [match for match in matches if match]
        exact = [names for names in found if "wrong-scale" not in names] or list(found)
        if exact:  # if different slips give the very same numbers, none of them is named
            return found[exact[0]] if len(exact) == 1 else []
    return []


def _match(trial: Trial, known: Sequence[Slip], names: Sequence[str]) -> Match | None:
    ways = product(*([slip for slip in known if slip.id == name] for name in names))
    return next((Match(trial, x) for x in ways if _shows(trial, *x)), None)


def _slips(subject: Subject, trial: Trial, earlier: Sequence[Match] = ()) -> list[Slip]:
    case = trial.case
    found = slips(case.right, case.q.shape[-1], (), {})
    divisors = [*_measured_divisors(subject, case), *_formulas(case).values(), *map(_divisor, earlier)]
    found += [Slip("wrong-scale", {"divisor": x}) for x in dict.fromkeys(divisors)]
    if subject.sizes.batch > 1 or len(subject.sizes.groups) > 1:
        found += [Slip("softmax-axis", {"sums": axis}) for axis in OTHER_AXES]
        found += [Slip("softmax-whole-table", {"sums": "everything", "shift": x}) for x in ("own", "row")]
    if subject.splits:
        found += [
            Slip("heads-split", {"split_by_reshape": True}),
            Slip("heads-joined", {"join_by_reshape": True}),
        ]
    return found


def _measured_divisors(subject: Subject, case: Case) -> Iterator[float]:
    weights = subject.weights(case)[0, 0]
    square = weights.shape[0] == weights.shape[1]
    for scores in ("qk", "kq", "reshaped") if square else ("qk",):
        raw = replace(case.right, scores=scores).raw_scores(case.q, case.k)[0, 0]
        for table, by_column in product([weights, weights.T] if square else [weights], (False, True)):
            if factor := slope(table, raw, case.allowed, by_column):
                yield 1 / factor
                return


def _formulas(case: Case) -> dict[str, float]:
    (_, heads, _, d), (m, dv) = case.q.shape, case.v.shape[-2:]
    root = math.sqrt
    formulas = {"root_d": root(d), "inverse": 1 / root(d), "root_n": root(m), "n": m, "root_dv": root(dv)}
    return formulas | (
        {"root_width": root(heads * d), "width": heads * d, "root_heads": root(heads)} if heads > 1 else {}
    )


def _divisor(match: Match) -> float:
    return made(match.trial.case.right, *match.slips).divisor


def _about(slip: Slip, matches: Sequence[Match]) -> Message:
    case = matches[0].trial.case
    if slip.id == "wrong-scale":
        return _what_it_divided_by(matches)
    if slip.changes.get("sums") in OTHER_AXES:
        return say(f"softmax_over_{slip.changes['sums']}")
    return Message(f"slip.{slip.id}.about", {"row": first_changed_row(case.right, slip, case.q, case.k)})


def _what_it_divided_by(matches: Sequence[Match]) -> Message:
    case, divisors = matches[0].trial.case, np.array([_divisor(match) for match in matches])
    formulas = [_formulas(match.trial.case) for match in matches]
    fits = [name for name in formulas[0] if np.allclose([x[name] for x in formulas], divisors, rtol=2e-3)]
    ratios = divisors / [x["root_d"] for x in formulas]
    guesses = tuple(say(f"formula.{name}") for name in fits)
    if not guesses and len({x["root_d"] for x in formulas}) > 1:
        if np.allclose(divisors, divisors[0], rtol=2e-3):
            guesses = (say("formula.constant"),)
        elif np.allclose(ratios, ratios[0], rtol=2e-3):
            guesses = (say("formula.multiple", factor=short(round(ratios[0], 3))),)
    numbers = {
        "divisor": short(round(divisors[0], 3)),
        "root": short(case.right.divisor),
        "d": case.q.shape[-1],
    }
    return say("divided_by_what" if guesses else "divided_by", what=guesses, **numbers)


def _all_nan(subject: Subject, case: Case) -> dict[str, Message]:
    """Many slips give nothing but NaN. Name the mask times infinity only if a product made the first NaN."""
    observed, about = subject.first_nan(case), Message("slip.mask-times-infinity.about")
    if not is_times_infinity(observed):
        return {}
    return {"mask-times-infinity": say("at", sentence=about, place=observed.nan_place)}
