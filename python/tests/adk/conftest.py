import logging

# ADK logs each error that it passes on, with its traceback.
logging.getLogger("google_adk").setLevel(logging.CRITICAL)
