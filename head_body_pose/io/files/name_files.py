"""A file that names the tracker's ids, and merges those that are one participant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from head_body_pose.attention.targets import PERSON
from head_body_pose.errors import InputError
from head_body_pose.io.files.people_files import track_id
from head_body_pose.io.files.tables import from_text, read_table
from head_body_pose.io.files.yaml_files import read_mapping


@dataclass(frozen=True)
class Names:
    """Participants' names by id. An id that has none stands for itself."""

    by_id: Mapping[str, str] = field(default_factory=dict)

    def of(self, id: str) -> str:
        """The overlay shows `person_3` as 3, so that stands for it."""
        return self.by_id.get(id) or self.by_id.get(id.removeprefix("person_"), id)

    def of_target(self, target: str) -> str:
        """The same target, with a person's name in place of their id."""
        return (
            PERSON + self.of(target.removeprefix(PERSON)) if target.startswith(PERSON) else target
        )


def _pairs(path: Path) -> Iterator[tuple[str, str]]:
    if path.suffix.lower() not in (".yaml", ".yml"):
        rows = read_table(path, ["id", "name"])
        yield from ((track_id(row), from_text(row.text("name"))) for row in rows)
        return
    for name, given in read_mapping(path).items():
        for id in given.split(",") if isinstance(given, str) else given:
            if isinstance(given, dict) or not isinstance(id, str):
                raise InputError(f"{path}: give {name} a list of ids, such as [person_1, person_4]")
            yield id.strip(), name


def read_names(path: Path | None) -> Names:
    """From YAML with the ids of each name, or a table with the columns `id` and `name`."""
    by_id: dict[str, str] = {}
    for id, name in _pairs(path) if path else ():
        if id and name and by_id.setdefault(id, name) != name:
            raise InputError(f"{path}: {id} is both {by_id[id]} and {name}")
    if path and not by_id:
        raise InputError(f"{path} gives no id a name")
    return Names(by_id)
