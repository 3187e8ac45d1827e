"""Optional OpenTelemetry traces: one span for each call, joined to the caller's trace if it sent one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cardtable.wire.errors import STATUS_OF

if TYPE_CHECKING:
    from opentelemetry.trace import Span

_OUR_FAULT = ("UNAVAILABLE", "DATA_LOSS", "INTERNAL")


class Tracing:
    def __init__(self, endpoint: str) -> None:
        try:
            from opentelemetry import propagate, trace
            from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import Resource
            from opentelemetry.sdk.trace import TracerProvider
            from opentelemetry.sdk.trace.export import BatchSpanProcessor
        except ImportError:
            raise ValueError("--otlp-endpoint needs cardtable's `otel` extra: pip install '.[otel]'") from None
        self._extract, self._trace = propagate.extract, trace
        resource = Resource.create()  # from the OTEL_* variables
        if str(resource.attributes["service.name"]).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "cardtable"}))
        self._provider = TracerProvider(resource=resource)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=2)))
        self._tracer = self._provider.get_tracer("cardtable")

    def start(self, rpc: str, headers: Mapping[str, str]) -> "Span":
        return self._tracer.start_span(rpc, self._extract(headers), self._trace.SpanKind.SERVER, {"rpc.method": rpc})

    def end(self, span: "Span", match_id: str | None, reason: str) -> None:
        span.set_attribute("cardtable.reason", reason)
        if match_id:
            span.set_attribute("cardtable.match_id", match_id)
        if STATUS_OF.get(reason) in _OUR_FAULT:
            span.set_status(self._trace.StatusCode.ERROR)
        span.end()

    def close(self) -> None:
        self._provider.shutdown()
