"""The shop's assistant in Pydantic AI, with its own instrumentation.

With the argument `apart`, the researcher runs in a process of its own, which exports its spans before its caller does.
"""

import json
import subprocess
import sys

import shop
from opentelemetry import propagate, trace
from pydantic_ai import Agent, ModelRetry

shop.start_tracing()
Agent.instrument_all()
MODEL = f"openai-chat:{shop.MODEL}"
researcher = Agent(MODEL, name="researcher", tools=[shop.search_policy])


def charge_card(order: int) -> str:
    """Charges the card of an order."""
    try:
        return shop.charge_card(order)
    except ValueError as error:
        raise ModelRetry(str(error)) from error


async def ask_researcher(input: str) -> str:
    """Asks the researcher."""
    if sys.argv[1] != "apart":
        return (await researcher.run(input)).output
    headers = {}
    propagate.inject(headers)
    return ask_another_process(input, headers)


def ask_another_process(task: str, headers: dict) -> str:
    return subprocess.check_output([sys.executable, __file__, "researcher", task, json.dumps(headers)], text=True)


def research(task: str, headers: dict) -> None:
    with trace.get_tracer("shop").start_as_current_span("POST /research", propagate.extract(headers)):
        print(researcher.run_sync(task).output)


def converse() -> None:
    tools = [shop.look_up_order, charge_card, ask_researcher, shop.refund]
    triage = Agent(MODEL, name="triage", instructions="Help the customer.", tools=tools)
    history = []
    for prompt in shop.PROMPTS:
        attributes = {"user.id": shop.PERSON, "session.id": shop.SESSION}
        with trace.get_tracer("shop").start_as_current_span("POST /chat", attributes=attributes):
            history = triage.run_sync(prompt, message_history=history).all_messages()


if sys.argv[1] == "researcher":
    research(sys.argv[2], json.loads(sys.argv[3]))
else:
    converse()
