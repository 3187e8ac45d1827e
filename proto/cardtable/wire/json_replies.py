"""Turns an encoded reply into JSON. protobuf-py does it in compiled code, five times as fast as `json_format`."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor import Descriptor, FileDescriptor
from protobuf import Registry
from protobuf.wkt import FileDescriptorSet

from cardtable.wire.services import SERVICES


def as_json(kind: Descriptor, reply: bytes) -> bytes:
    text: str = _class_named(kind.full_name).from_binary(reply).to_json()
    return text.encode()


@cache
def _class_named(name: str) -> Any:
    described = _registry().message(name)
    assert described
    return described.type


@cache
def _registry() -> Registry:
    files = descriptor_pb2.FileDescriptorSet()
    for file in dict.fromkeys(_with_imports(service.file for service in SERVICES)):
        written = files.file.add()
        file.CopyToProto(written)
        for message in written.message_type:
            _add_json_names(message, file.message_types_by_name[message.name])
    return FileDescriptorSet.from_binary(files.SerializeToString()).to_registry()


def _with_imports(files: Iterable[FileDescriptor]) -> list[FileDescriptor]:
    """Each comes after those that it imports."""
    return [each for file in files for each in (*_with_imports(file.dependencies), file)]


def _add_json_names(written: descriptor_pb2.DescriptorProto, described: Descriptor) -> None:
    """Generated Python leaves them out, and protobuf-py does not work them out."""
    for field in written.field:
        field.json_name = described.fields_by_name[field.name].json_name
    for inner in written.nested_type:
        _add_json_names(inner, described.nested_types_by_name[inner.name])
