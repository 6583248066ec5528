"""Splits a class into the parts from which `thawing.py` rebuilds it."""

import collections
import dataclasses
import enum
import functools
import inspect
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any, NamedTuple

from ..triton.objects import is_tritons_module

# Python creates these attributes again, and they differ between Python releases.
_BOOKKEEPING = frozenset({
    "__abstractmethods__", "__annotate__", "__annotate_func__", "__annotations__",
    "__annotations_cache__", "__classdictcell__", "__dataclass_fields__", "__dataclass_params__",
    "__doc__", "__firstlineno__", "__match_args__", "__module__", "__orig_bases__",
    "__parameters__", "__slotnames__", "__slots__", "__static_attributes__", "_abc_impl",
})  # fmt: skip
_GENERATORS = {"collections", "dataclasses", "enum", "reprlib", "typing"}
_FIELD_SETTINGS = ("default", "default_factory", "init", "repr", "hash", "compare", "kw_only")
_DATACLASS_SETTINGS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")


class ClassParts(NamedTuple):
    form: str  # "plain", "enum", "namedtuple" or "dataclass".
    bases: tuple[type, ...]
    shape: Any  # The data that this form needs, such as its fields.
    attributes: dict[str, object]


def _function_in(member: object) -> FunctionType | None:
    if isinstance(member, property):
        member = member.fget
    elif isinstance(member, functools.cached_property):
        member = member.func
    elif isinstance(member, staticmethod | classmethod):
        member = member.__func__
    return member if isinstance(member, FunctionType) else None


def _is_generated(function: FunctionType) -> bool:
    made_by_exec = function.__code__.co_filename == "<string>"
    return made_by_exec or function.__globals__.get("__name__") in _GENERATORS


def _dataclass_shape(cls: Any) -> object:
    fields = {
        field.name: {
            name: value
            for name in _FIELD_SETTINGS
            if (value := getattr(field, name)) is not dataclasses.MISSING
        }
        for field in dataclasses.fields(cls)
    }
    return fields, {name: getattr(cls.__dataclass_params__, name) for name in _DATACLASS_SETTINGS}


def class_parts(cls: Any, words: set[str]) -> ClassParts:
    """A public method is left out if its name is not in `words`, because nothing can call it."""
    called_by_triton = any(is_tritons_module(base.__module__) for base in cls.__mro__[1:])
    attributes: dict[str, object] = {}
    for name, member in vars(cls).items():
        function = _function_in(member)
        if name in _BOOKKEEPING or isinstance(member, GetSetDescriptorType | MemberDescriptorType):
            continue
        wanted = called_by_triton or name in words or name.startswith("__")
        if function is None or (wanted and not _is_generated(function)):
            attributes[name] = member

    if issubclass(cls, enum.Enum):
        members = {
            name: (member.value, {n: v for n, v in vars(member).items() if not n.startswith("_")})
            for name, member in cls.__members__.items()
        }
        methods = {name: member for name, member in attributes.items() if _function_in(member)}
        methods.pop("__new_member__", None)
        return ClassParts("enum", cls.__bases__, members, methods)
    if issubclass(cls, tuple) and "_fields" in vars(cls):
        made = vars(collections.namedtuple("Made", cls._fields))
        own = {n: m for n, m in attributes.items() if n not in made or _function_in(m)}
        return ClassParts("namedtuple", (), (cls._fields, cls._field_defaults), own)
    if "__dataclass_fields__" in vars(cls):
        own = {n: m for n, m in attributes.items() if (n, m is None) != ("__hash__", True)}
        return ClassParts("dataclass", cls.__bases__, _dataclass_shape(cls), own)
    if called_by_triton:
        attributes["__annotations__"] = inspect.get_annotations(cls)
    return ClassParts("plain", cls.__bases__, None, attributes)
