"""What the framework programs share: the person, their two prompts, the shop's tools and the exporter."""

import os

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

PERSON = "ada@example.com"
SESSION = "chat-7"
MODEL = "stand-in"
PROMPTS = ["Why was order 17 not paid? [[first-turn]]", "Refund it then [[second-turn]]"]


def look_up_order(order: int) -> str:
    """Finds an order."""
    return f"Order {order} is unpaid."


def charge_card(order: int) -> str:
    """Charges the card of an order."""
    raise ValueError(f"the card of order {order} has expired")


def search_policy(query: str) -> str:
    """Searches the shop's policy."""
    return f"On {query}: within 30 days."


def refund(order: int) -> str:
    """Refunds an order."""
    return f"Order {order} is refunded."


def start_tracing() -> TracerProvider:
    """The OTEL_* variables say where the spans go, and by which protocol."""
    if os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
    else:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), schedule_delay_millis=100))
    trace.set_tracer_provider(provider)
    return provider
