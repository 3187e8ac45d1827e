"""The contract's methods as connectrpc describes them, for its servers and its clients."""

from typing import Any

from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass


def method_info(method: MethodDescriptor) -> MethodInfo[Any, Any]:
    harmless = method.GetOptions().idempotency_level == method.GetOptions().NO_SIDE_EFFECTS
    return MethodInfo(
        name=method.name,
        service_name=method.containing_service.full_name,
        input=GetMessageClass(method.input_type),
        output=GetMessageClass(method.output_type),
        idempotency_level=IdempotencyLevel.NO_SIDE_EFFECTS if harmless else IdempotencyLevel.UNKNOWN,
        stream_type=StreamType.SERVER_STREAM if method.server_streaming else StreamType.UNARY,
    )
