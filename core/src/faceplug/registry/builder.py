"""From names and options to components, with every slot filled and checked.

A slot's content is settled in layers, each over the last: the slot's default (or its owner's
component), what the method or owner says, a flag such as `--coder`, and the settings.
"""

from collections.abc import Mapping
from typing import Any

import attrs

from faceplug.components.base import Component
from faceplug.components.options import read_option
from faceplug.components.slots import NOT_OPTIONS, Slot, Spec, slots_of
from faceplug.registry.entries import installed
from faceplug.support.errors import FaceplugError, unknown
from faceplug.support.extras import install_advice

# A slot's options, such as 4 atoms a code, describe the job and so outlive the component. A
# feature's or a rule's options do not.
_KINDS_THAT_KEEP_OPTIONS = ("coder", "learner")


def create(kind: str, name: str, /, **options: Any) -> Any:
    """The installed component of that kind and name, with these options. `faceplug plugins` lists them all.

    A slot takes a component, a name, or a dict of options with or without a `name`.

    >>> create("learner", "ksvd", n_atoms=256, coder={"name": "omp", "sparsity": 2})  # doctest: +SKIP
    """
    if kind == "method":
        raise FaceplugError(f"A method is a whole pipeline: use faceplug.Recognizer(method={name!r}).")
    return Builder().build(installed().get(kind, name), {}, options, name)


def create_from_text(kind: str, text: str) -> Any:
    """The component that `NAME:VALUE:VALUE` describes. The values are those of its first options, in order."""
    cls = installed().get(kind, text.partition(":")[0])
    options = list(attrs.fields_dict(cls))
    name, *values = text.split(":", max(len(options), 1))  # the last value, which may be a path, keeps its colons
    if len(values) > len(options):
        raise FaceplugError(f"The {kind} {text!r} should be written {name}, without a number.")
    try:
        return Builder().build(cls, {}, dict(zip(options, values, strict=False)), "")
    except FaceplugError as error:
        usage = ":".join([name, *map(str.upper, options)])
        raise FaceplugError(f"The {kind} {text!r} should be written {usage}: {error}") from error


def missing_option(component: Component, path: str) -> FaceplugError | None:
    """Why the component, as its slots are filled, has no option at this path. None if it has."""
    level: Any = component
    for key in path.replace("__", ".").split("."):
        if isinstance(level, Component):
            options = attrs.asdict(level, recurse=False)
            if key not in options and key != "name":
                return unknown(f"option of {level.name}:", key, options)
            level = getattr(level, key)
        elif isinstance(level, tuple) and all(isinstance(member, Component) for member in level):
            members = {address: member for at, member in enumerate(level) for address in (str(at), member.name)}
            if key not in members:
                return unknown(f"member in {path}:", key, {member.name for member in level})
            level = members[key]
        else:
            return FaceplugError(f"{path} leads into an option that holds no component.")
    return None


def name_of(choice: Any) -> str:
    """The name in a spec, or that of a component or its class."""
    name = choice.get("name", "") if isinstance(choice, Mapping) else choice
    return str(getattr(name, "name", name))


def as_spec(choice: Any, path: str) -> Spec:
    """A name, a component or a dict as a spec. A component stands for its class, installed or not."""
    match choice:
        case None:
            return {}
        case str():
            return {"name": choice}
        case type() if issubclass(choice, Component):
            return {"name": choice}
        case Component():
            return {"name": type(choice), **attrs.asdict(choice, recurse=False)}
        case Mapping():
            return dict(choice)
    raise FaceplugError(f"{path} must be a name, a component or a table of options, not {choice!r}.")


def nest(settings: Mapping[str, Any]) -> Spec:
    """Dotted paths as nested specs: `{"feature.coder.sparsity": 2}` to `{"feature": {"coder": ...}}`."""
    tree: Spec = {}
    for path, value in sorted(settings.items(), key=lambda item: item[0].count(".")):
        *owners, last = path.replace("__", ".").split(".")
        level = tree
        for owner in owners:
            level[owner] = as_spec(level.get(owner), owner)
            level = level[owner]
        level[last] = value
    return tree


def replace(kind: str, base: Spec, top: Spec) -> Spec:
    """`top` laid over `base`. If it names another component, only the options that carry over stay."""
    if "name" not in top or "name" not in base or name_of(top) == name_of(base):
        return base | top | ({"spare": base["spare"]} if "spare" in base else {})
    if kind not in _KINDS_THAT_KEEP_OPTIONS:
        return top
    spare = base.get("spare", {}) | {key: value for key, value in base.items() if key not in NOT_OPTIONS}
    kept = {key: spare[key] for key in attrs.fields_dict(component_class(kind, top, kind)) if key in spare}
    return kept | top | {"spare": spare}


class Builder:
    """Builds one component and all that its slots hold.

    Args:
        flags: by kind, the component for every open slot that can take it.
    """

    def __init__(self, flags: Mapping[str, Spec] | None = None) -> None:
        self.flags = dict(flags or {})
        self._taken: set[str] = set()
        self._refusals: dict[str, list[str]] = {kind: [] for kind in self.flags}

    def build(
        self, cls: type[Component], defaults: Spec, settings: Spec, path: str, owners: tuple[Spec, ...] = ()
    ) -> Any:
        """A `cls` with `settings` over `defaults`. `owners` are the components above it, so far as built."""
        fields = attrs.fields_dict(attrs.resolve_types(cls))
        slots = slots_of(cls)
        values: Spec = {}
        for key, value in (defaults | settings).items():
            if key not in fields and key not in NOT_OPTIONS:
                raise unknown(f"option of {cls.name}:", key, fields)
            if key in fields and key not in slots:
                values[key] = read_option(value, fields[key].type, _join(path, key))
        # Coders first, since a learner's coder may follow its owner's.
        for key, slot in sorted(slots.items(), key=lambda item: item[1].kind != "coder"):
            fill = self._fill_many if slot.many else self._fill
            above = (*owners, values | {"name": cls})
            values[key] = fill(slot, defaults.get(key), settings.get(key), _join(path, key), above)
        try:
            return cls(**values)
        except ValueError as error:
            where = path if path == cls.name else f"{path} ({cls.name})"
            raise FaceplugError(f"{where}: {error.args[0]}" if path else error.args[0]) from error

    def idle_flags(self) -> dict[str, FaceplugError]:
        """By kind, why each flag that filled no slot did not."""
        errors = {}
        for kind in sorted(self.flags.keys() - self._taken):
            flag = component_class(kind, self.flags[kind], kind)
            reasons = " ".join(self._refusals[kind]) or (
                f"It has no {kind} slot. These have one: {', '.join(_owners_of(kind)) or 'none installed'}."
            )
            errors[kind] = FaceplugError(f"Nothing in this pipeline takes the {kind} {flag.name}. {reasons}")
        return errors

    def _fill(self, slot: Slot, default: Any, setting: Any, path: str, owners: tuple[Spec, ...]) -> Component:
        stated, settings = as_spec(default, path), as_spec(setting, path)
        followed = _followed(slot, owners) if "name" not in stated else {}
        spec = replace(slot.kind, followed or slot.default or {}, stated)
        if slot.kind in self.flags and not followed:
            spec = self._apply_flag(slot, spec, path, owners)
        if "name" in settings:
            spec = replace(slot.kind, spec, {"name": settings["name"]})
        cls = component_class(slot.kind, spec, path)
        if objection := _objection(slot, cls):
            raise FaceplugError(_refusal(slot, cls, path, objection))
        component: Component = self.build(cls, spec, settings, path, owners)
        return component

    def _fill_many(
        self, slot: Slot, default: Any, setting: Any, path: str, owners: tuple[Spec, ...]
    ) -> tuple[Component, ...]:
        """A list in the settings replaces the members; a table addresses them by position or name.

        The slot's own default names its members as the command line does: `use("pixels+lbp")`.
        """
        table = dict(setting) if isinstance(setting, Mapping) else {"name": setting}
        members = table.pop("name", None)
        if members is None:
            members = (slot.default or {}).get("name", ()) if default is None else default
        if isinstance(members, str):
            members = [] if members.lower() in ("", "none") else members.split("+")
        specs = [as_spec(member, path) for member in members]
        addresses = [(str(position), name_of(spec)) for position, spec in enumerate(specs)]
        if strays := table.keys() - {key for address in addresses for key in address}:
            raise unknown(f"member of {path}:", min(strays), {name for _, name in addresses})
        each = attrs.evolve(slot, default=None)
        return tuple(
            self._fill(each, spec, table.get(position, table.get(name)), _join(path, position), owners)
            for spec, (position, name) in zip(specs, addresses, strict=True)
        )

    def _apply_flag(self, slot: Slot, spec: Spec, path: str, owners: tuple[Spec, ...]) -> Spec:
        flag = self.flags[slot.kind]
        cls = component_class(slot.kind, flag, path)
        if any(owner["name"] is cls for owner in owners):
            return spec  # a learner is never put inside itself
        if objection := _objection(slot, cls):
            self._refusals[slot.kind].append(_refusal(slot, cls, path, objection))
            return spec
        self._taken.add(slot.kind)
        return replace(slot.kind, spec, flag)


def _join(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def component_class(kind: str, spec: Spec, path: str) -> type[Component]:
    if "name" not in spec:
        raise FaceplugError(f"{path} needs the name of a {kind}.")
    name = spec["name"]
    if isinstance(name, type) and issubclass(name, Component):
        if name.kind != kind:
            raise FaceplugError(f"{path} takes a {kind}, but {name.name} is a {name.kind}.")
        return name
    if "install" in spec and name not in installed().names(kind):
        advice = install_advice(spec["install"]) if spec["install"] else "Install the plugin that offers it."
        raise FaceplugError(f"{path} needs the {kind} {name}, which is not installed. {advice}")
    cls: type[Component] = installed().get(kind, str(name))
    return cls


def _followed(slot: Slot, owners: tuple[Spec, ...]) -> Spec:
    """The component in the like slot of this slot's owner's owner, if it follows that and it fits."""
    leader = owners[-2].get(slot.kind) if slot.follows_owner and len(owners) > 1 else None
    return as_spec(leader, slot.kind) if leader and not slot.objection(type(leader)) else {}


def _objection(slot: Slot, cls: type[Component]) -> str:
    if not slot.open and slot.default and cls.name != slot.default["name"]:
        return f"this slot is fixed to {slot.default['name']}"
    return slot.objection(cls)


def _refusal(slot: Slot, cls: type[Component], path: str, objection: str) -> str:
    fitting = [other.name for other in installed().working(slot.kind) if not _objection(slot, other)]
    return f"{path} cannot be {cls.name}: {objection}. These would fit: {', '.join(fitting) or 'none installed'}."


def _owners_of(kind: str) -> list[str]:
    return [
        f"{owner.kind} {owner.name}"
        for owner in (*installed().working("feature"), *installed().working("classifier"))
        if any(slot.kind == kind and slot.open for slot in slots_of(owner).values())
    ]
