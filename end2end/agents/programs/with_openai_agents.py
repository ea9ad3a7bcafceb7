"""The shop's assistant in the OpenAI Agents SDK. The argument names the instrumentation."""

import sys

import instrumentation
import shop
from agents import Agent, Runner, function_tool, set_trace_processors


def converse() -> None:
    researcher = Agent(name="researcher", model=shop.MODEL, tools=[function_tool(shop.search_policy)])
    billing = Agent(name="billing", model=shop.MODEL, tools=[function_tool(shop.refund)])
    tools = [function_tool(shop.look_up_order), function_tool(shop.charge_card)]
    tools.append(researcher.as_tool("ask_researcher", "Asks the researcher."))
    triage = Agent(name="triage", model=shop.MODEL, instructions="Help the customer.", tools=tools, handoffs=[billing])
    history = []
    for prompt in shop.PROMPTS:
        history = Runner.run_sync(triage, [*history, {"role": "user", "content": prompt}]).to_input_list()


# Otherwise the SDK also sends its traces to its maker.
set_trace_processors([])
if sys.argv[1] == "openinference":
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    tracing = instrumentation.openinference(OpenAIAgentsInstrumentor())
else:
    tracing = instrumentation.openllmetry()
with tracing:
    converse()
