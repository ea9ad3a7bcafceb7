"""A planner that delegates to a booker, traced by the OpenTelemetry SDK. OTEL_* variables say where to."""

import json
import logging

from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.logs import LogRecord
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

SESSION = {"gen_ai.conversation.id": "trip-1"}


def agent(name: str, task: str) -> dict[str, str]:
    messages = json.dumps([{"role": "user", "parts": [{"type": "text", "content": task}]}])
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name, "gen_ai.input.messages": messages}


logging.basicConfig(level=logging.WARNING)
traces, logs = TracerProvider(), LoggerProvider()
# Each span is sent alone as it ends, so every child arrives before its parent.
traces.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
logs.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter()))
tracer = traces.get_tracer("trip")
planner = agent("planner", "Plan a trip to Oslo") | SESSION | {"user.id": "u-7", "user.name": "Ada Invented"}
search = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "timetable", "gen_ai.tool.call.result": "9:30"}
with (
    tracer.start_as_current_span("invoke_agent planner", attributes=planner),
    tracer.start_as_current_span("invoke_agent booker", attributes=agent("booker", "Find a morning train")),
):
    tracer.start_span("execute_tool timetable", attributes=search).end()
answer = {"message": {"content": "Take the 9:30"}}
attributes = SESSION | {"gen_ai.agent.name": "planner"}
logs.get_logger("trip").emit(LogRecord(event_name="gen_ai.choice", body=answer, attributes=attributes))
