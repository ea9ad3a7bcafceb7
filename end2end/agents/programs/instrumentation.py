"""Each way to trace a framework and to name the person, as the manual gives it."""

from collections.abc import Iterator
from contextlib import contextmanager

from shop import PERSON, SESSION, start_tracing


@contextmanager
def openinference(instrumentor) -> Iterator[list]:
    from openinference.instrumentation import using_attributes

    instrumentor.instrument(tracer_provider=start_tracing())
    with using_attributes(user_id=PERSON, session_id=SESSION):
        yield []


@contextmanager
def openllmetry() -> Iterator[list]:
    from traceloop.sdk import Traceloop

    Traceloop.init(app_name="shop", telemetry_enabled=False)
    Traceloop.set_association_properties({"user_id": PERSON, "session_id": SESSION})
    yield []


@contextmanager
def langfuse() -> Iterator[list]:
    """Yields the callbacks that LangChain must be given."""
    from langfuse import Langfuse, propagate_attributes
    from langfuse.langchain import CallbackHandler

    Langfuse(tracer_provider=start_tracing())
    with propagate_attributes(user_id=PERSON, session_id=SESSION):
        yield [CallbackHandler()]
