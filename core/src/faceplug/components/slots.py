"""Slots: options that hold another component, reached by name and never by import."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, TypeAlias

import attrs

from faceplug.components.base import Component, Trait
from faceplug.components.options import plain_option
from faceplug.support.files import file_hash

Spec: TypeAlias = dict[str, Any]
"""A component as data: its `name` and any of its options, slots as specs in turn."""

NOT_OPTIONS = ("name", "install", "spare")


def use(name: str, *, install: str = "", spare: Mapping[str, Any] | None = None, **options: Any) -> Spec:
    """Name a component, with options, as a slot's default or a method's part.

    `install` is what the user should pass to `pip install` if it is missing.
    `spare` holds options that this component lacks, for a replacement that has them.
    """
    return {"name": name, "install": install, "spare": dict(spare or {}), **options}


@attrs.frozen
class Slot:
    """The terms on which a slot takes a component; see `slot`."""

    kind: str
    default: Spec | None
    needs: Set[Trait]
    offers: Set[Trait]
    open: bool
    follows_owner: bool
    many: bool

    def objection(self, candidate: type[Component]) -> str:
        """Why `candidate` cannot fill this slot; empty if it can."""
        if lacking := self.needs - candidate.gives:
            return f"it does not give {' or '.join(sorted(lacking))}"
        if lacking := candidate.needs - self.offers:
            return f"it needs {' and '.join(sorted(lacking))}, which this slot does not have"
        return ""


def slot(
    kind: str,
    default: Spec | None,
    help: str,
    *,
    needs: Iterable[Trait] = (),
    offers: Iterable[Trait] = (),
    open: bool = True,
    follows_owner: bool = False,
    many: bool = False,
) -> Any:
    """Declare an option that holds a component.

    Args:
        kind: the kind of component it holds.
        default: `use(name, **options)`. A replacement keeps those of the options that it also has.
        help: one line on what the component is used for.
        needs: what the component must give.
        offers: what the component may need.
        open: if false, the default's options can be set but it cannot be replaced.
        follows_owner: take the same component as the owner's slot of this kind, where that fits.
        many: hold a tuple of components. The default is None, or their names joined as in `use("a+b")`.
    """
    terms = Slot(kind, default, frozenset(needs), frozenset(offers), open, follows_owner, many)
    return attrs.field(kw_only=True, metadata={"help": help, "slot": terms})


def slots_of(component: type[Component]) -> dict[str, Slot]:
    return {field.name: field.metadata["slot"] for field in attrs.fields(component) if "slot" in field.metadata}


def describe(component: Component) -> Spec:
    """The component with every option resolved, as JSON can hold it and `create` builds it again."""
    spec: Spec = {"name": component.name}
    slots = slots_of(type(component))
    for name, value in attrs.asdict(component, recurse=False).items():
        if name not in slots:
            spec[name] = plain_option(value)
        else:
            spec[name] = [describe(item) for item in value] if slots[name].many else describe(value)
    return spec


def members(component: Component) -> Iterator[Component]:
    """The component and all that its slots hold, at any depth."""
    yield component
    for name, terms in slots_of(type(component)).items():
        for member in getattr(component, name) if terms.many else [getattr(component, name)]:
            yield from members(member)


def files_hash(component: Component) -> str:
    """A hash of the content of every file that the component or its members depend on."""
    return "".join(file_hash(file) for member in members(component) for file in member.files())


def outline(spec: Spec, prefix: str = "") -> Iterator[tuple[str, str, str]]:
    """A row for each component below `spec`, under the path that `--set` knows it by."""
    for key, value in spec.items():
        held = {f"{key}.{at}": member for at, member in enumerate(value)} if isinstance(value, list) else {key: value}
        for path, member in held.items():
            if isinstance(member, dict):
                options = [
                    f"{name}={value_text(item)}" for name, item in member.items() if name != "name" and value_text(item)
                ]
                yield prefix + path, member["name"], " ".join(options)
                yield from outline(member, f"{prefix}{path}.")


def value_text(value: object) -> str:
    """An option's value as `--set` takes it; empty for a slot."""
    if isinstance(value, list):
        return "+".join(filter(None, map(value_text, value)))
    if isinstance(value, dict):
        return ""
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
