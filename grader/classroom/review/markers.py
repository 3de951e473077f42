"""Who marks, by which personal link, and which part of the work is whose. Kept in DIR/store/markers.json."""

import getpass
import secrets
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal

import msgspec
from msgspec import Struct, field

from grader.classroom.store import Store
from grader.core.errors import GraderError

Split = Literal["question", "student"]


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Marker(Struct, kw_only=True):
    name: str
    token: str = field(default_factory=new_token)
    questions: list[str] = []  # those given to this marker by name
    is_lead: bool = False  # started the review, sees all of the work and may undo anyone's change


def lead_marker(token: str) -> Marker:
    try:
        name = getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user may have no name
        name = "lead"
    return Marker(name=name, token=token, is_lead=True)


class MarkingTeam(Struct, kw_only=True):
    markers: list[Marker] = []
    split: Split = "question"
    hide_names: bool = False
    port: int = 0  # that the links were given out with
    shares: dict[str, str] = {}  # the marker of each question, or of each student

    def appoint(self, wanted: Iterable[str], questions: Collection[str]) -> None:
        """Each is `NAME` or `NAME=question,question`. Whoever was a marker before keeps their link."""
        tokens, markers = {marker.name: marker.token for marker in self.markers}, {}
        for text in wanted:
            name, _, listed = (part.strip() for part in text.partition("="))
            own = [question.strip() for question in listed.split(",") if question.strip()]
            if not name or name in markers:
                raise GraderError("Give each --marker a name of their own.")
            if unknown := [question for question in own if question not in questions]:
                raise GraderError(f"{unknown[0]} is no written question. These are: {', '.join(questions) or 'none'}.")
            markers[name] = Marker(name=name, token=tokens.get(name) or new_token(), questions=own)
        if list(markers.values()) != self.markers:
            self.markers, self.shares = list(markers.values()), {}

    def split_by(self, split: Split) -> None:
        if split != self.split:
            self.split, self.shares = split, {}

    def deal(self, questions: Iterable[str], students: Iterable[str]) -> bool:
        """Give whatever has no marker yet to the one who has least. Returns whether there was any."""
        if not self.markers:
            return False
        before = dict(self.shares)
        if self.split == "question":
            self.shares |= {question: marker.name for marker in self.markers for question in marker.questions}
        elif any(marker.questions for marker in self.markers):
            raise GraderError("Questions are given to markers by name, so the work cannot be split by student.")
        load = Counter(self.shares.values())
        for item in questions if self.split == "question" else students:
            if item not in self.shares:
                self.shares[item] = min((marker.name for marker in self.markers), key=load.__getitem__)
                load[self.shares[item]] += 1
        return self.shares != before

    def marker_of(self, student: str, question: str) -> str | None:
        return self.shares.get(question if self.split == "question" else student)

    def save(self, store: Store) -> None:
        store.write(store.root / "markers.json", msgspec.json.encode(self), durable=True)

    @classmethod
    def load(cls, store: Store) -> "MarkingTeam":
        path = store.root / "markers.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else cls()
        except msgspec.DecodeError as error:
            raise GraderError(f"{path} is damaged. Delete it and name the markers again; marks are kept.") from error
