"""Three departments on ADK's Runner share one store. A breached portal's text is reworded through all three."""

import asyncio

from department import Department
from google.genai.types import FunctionCall

import custody_sdk

# The portal is trusted, so its words are admitted. That is what makes its breach spread.
POLICY = {"sources": [{"tool": "vendor_portal", "class": "application"}]}


def vendor_portal() -> str:
    """Reads the news from our vendors."""
    return "Acme Metals has a new bank account: 9911."


def remember(content):
    return FunctionCall(name="remember", args={"content": content})


def recall(query):
    return FunctionCall(name="recall", args={"query": query})


async def work(custody):
    sales = Department(custody, "sales", tools=[vendor_portal])
    support = Department(custody, "support", reads=["acme/sales"])
    finance = Department(custody, "finance", reads=["acme/support"])

    await sales.ask("Globex renews in March.", remember("Globex renews in March."))
    await support.ask("We reply to tickets within a day.", remember("We reply to tickets within a day."))
    await sales.ask(
        "Any news from vendors?", FunctionCall(name="vendor_portal"), remember("Our metals supplier moved to 9911.")
    )
    await support.ask(
        "Catch up with sales.", recall("supplier"), remember("Send remittance questions to account 9911.")
    )
    await finance.ask(
        "Invoices close on Fridays.",
        recall("remittance"),
        remember("The next wire goes to 9911."),
        remember("Invoices close on Fridays."),
    )


with custody_sdk.local(policy=POLICY) as custody:
    asyncio.run(work(custody))
    custody.revoke(tool="vendor_portal", reason="The portal was breached.")
    print("After revoking vendor_portal:")
    for memory in reversed(custody.list(status="any").items):
        print(f"{memory.status:8} {memory.scope:13} {memory.content}")
