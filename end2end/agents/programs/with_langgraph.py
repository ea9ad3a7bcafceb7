"""The shop's assistant in LangGraph. The argument names the instrumentation."""

import sys

import instrumentation
import shop
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_openai import ChatOpenAI


def converse(callbacks: list) -> None:
    model = ChatOpenAI(model=shop.MODEL)
    researcher = create_agent(model, [shop.search_policy], name="researcher")

    def ask_researcher(input: str) -> str:
        """Asks the researcher."""
        return researcher.invoke({"messages": [("user", input)]})["messages"][-1].content

    tools = [shop.look_up_order, shop.charge_card, ask_researcher, shop.refund]
    # Without this, a tool's exception would end the run.
    carry_on = ToolRetryMiddleware(max_retries=0, on_failure="continue")
    triage = create_agent(model, tools, name="triage", system_prompt="Help the customer.", middleware=[carry_on])
    history = []
    for prompt in shop.PROMPTS:
        history = triage.invoke({"messages": [*history, ("user", prompt)]}, {"callbacks": callbacks})["messages"]


if sys.argv[1] == "openinference":
    from openinference.instrumentation.langchain import LangChainInstrumentor

    tracing = instrumentation.openinference(LangChainInstrumentor())
else:
    tracing = getattr(instrumentation, sys.argv[1])()
with tracing as callbacks:
    converse(callbacks)
