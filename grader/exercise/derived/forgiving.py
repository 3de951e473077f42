"""Runs the solution with each open choice made another way, and accepts or leaves out what that changes."""

from dataclasses import replace

from grader.dialects import vocabulary
from grader.edits.guards import with_guards
from grader.exercise.derived import leniency, ties
from grader.exercise.derived.calls import Callee
from grader.exercise.derived.draft import Draft
from grader.exercise.derived.parts import FIGURE, REST, Piece
from grader.exercise.derived.record import Forgiven
from grader.exercise.derived.solution_run import STEPS, SolutionRun, Workshop
from grader.exercise.derived.soundness import agrees
from grader.runner.protocol import Case


def forgive(shop: Workshop, drafts: list[Draft]) -> None:
    texts = [piece.text for piece in shop.pieces]
    if any(map(leniency.DECOMPOSITIONS.search, texts)):
        with shop.run(before=leniency.TURNED_EIGENVECTORS) as run:
            for draft in drafts:
                draft.part.free_signs = draft.differs(run)
                draft.drop(draft.differing(run))  # in more than signs
    if any(map(leniency.LEAST_SQUARES.search, texts)):
        with shop.run(before=leniency.STRICT_SOLVERS) as run:
            for draft in drafts:
                unsolvable = draft.differing(run)
                if not any(each.style == "real" for each in unsolvable):
                    draft.drop(unsolvable)
    if (stable := [*map(ties.with_stable_sorts, texts)]) != texts:  # or the processor would decide a tie
        with shop.run(_with_texts(shop.pieces, stable)) as run:
            for draft in drafts:
                draft.drop(draft.differing(run))
    if guard := leniency.guard_of(texts):
        with shop.run(_with_texts(shop.pieces, with_guards(texts, guard * 1000 if guard < 1e-8 else 1e-12))) as run:
            for draft in (draft for draft in drafts if not leniency.fixes_guard(draft.asked.prose)):
                for candidate in draft.differing(run):
                    candidate.only_finite = candidate.style == "saturated"
    for settled in False, True:
        _try_other_winners(shop, drafts, settled)
    for draft in (draft for draft in drafts if not leniency.settles(vocabulary.DIVISOR, draft.asked.prose)):
        for ddof, code in enumerate(("divides-by-n", "divides-by-n-less-1")):
            edits = (leniency.other_divisors(piece.text, ddof) for piece in _pieces_of(shop, draft))
            _accept(shop, draft, drafts, code, {old: new for each in edits for old, new in each.items()})
    for draft in (d for d in drafts if d.part.part == REST and not leniency.settles(vocabulary.TIE, d.asked.prose)):
        versions = {piece.text: ties.other_rankings(piece.text) for piece in _pieces_of(shop, draft)}
        for code in sorted({code for each in versions.values() for code in each}):
            _accept(shop, draft, drafts, code, {old: new[code] for old, new in versions.items() if code in new})


def _with_texts(pieces: list[Piece], texts: list[str]) -> list[Piece]:
    return [replace(piece, text=text) for piece, text in zip(pieces, texts, strict=True)]


def _try_other_winners(shop: Workshop, drafts: list[Draft], settled: bool) -> None:
    """A probe that a tie decides is kept for certain if the question settles ties, and dropped if it does not."""

    def edited(piece: Piece) -> str:
        if piece.question is None:
            return piece.text
        if leniency.settles(vocabulary.TIE, shop.asked[piece.question].prose) == settled:
            return ties.other_winners(piece.text)
        return piece.text if settled else ties.other_sorts(piece.text)

    if (texts := [*map(edited, shop.pieces)]) != [piece.text for piece in shop.pieces]:
        with shop.run(_with_texts(shop.pieces, texts), ties.LAST_OF_EQUALS) as run:
            for draft in drafts:
                tied = draft.differing(run)
                for each in tied:
                    each.by_a_tie = settled
                if not settled:
                    draft.drop(tied)


def _accept(shop: Workshop, draft: Draft, drafts: list[Draft], code: str, edits: dict[str, str]) -> None:
    """Another way to write the part's own lines, if it makes a difference that none of the teacher's tests minds."""
    own = _pieces_of(shop, draft)
    if not edits or any("\n".join(piece.text for piece in own).count(old) != 1 for old in edits):
        return
    texts = {
        id(piece): piece.text.replace(old, new) for piece in own for old, new in edits.items() if old in piece.text
    }
    with shop.run(_with_texts(shop.pieces, [texts.get(id(p), p.text) for p in shop.pieces])) as run:
        tests = draft.asked.question.tests
        if not run.failures() and draft.differs(run) and not any(run.test(each).failure for each in tests):
            draft.part.forgiven.append(Forgiven(code, edits))
            for figure in (each for each in drafts if each.part.part == FIGURE and each.differs(run)):
                figure.other_figures.append(figure.value_in(run))


def _pieces_of(shop: Workshop, draft: Draft) -> list[Piece]:
    return [each for each in shop.pieces if (each.question, each.part) == (draft.part.question, draft.part.part)]


def forgive_sides(run: SolutionRun, draft: Draft, callee: Callee) -> None:
    """A tie is probed if the question says which side it is on, or else if one comparison alone decides it."""
    if leniency.settles(vocabulary.SIDE, draft.asked.prose):
        return
    draft.candidates = [each for each in draft.candidates if each.style != "borderline"]
    if not (tied := [each for each in draft.candidates if each.style == "tied"]):
        return
    [piece] = _pieces_of(run.shop, draft)[-1:]
    cases: list[Case] = [(0, each.args) for each in draft.candidates]
    sides = []
    for edits in leniency.other_sides(piece.text):
        patch = piece.unit.origin, piece.text.replace(*next(iter(edits.items())))
        [outcomes] = run.runner.patch(callee.name, [patch], cases, [], STEPS)
        differing = [c for c, o in zip(draft.candidates, outcomes, strict=False) if not agrees(o, c, draft.task)]
        if differing and len(outcomes) == len(cases) and all(each.style != "fresh" for each in differing):
            sides.append(edits)
    if len(sides) == 1:
        draft.part.forgiven.append(Forgiven("other-side-of-tie", sides[0]))
    else:
        draft.candidates = [each for each in draft.candidates if each not in tied]
