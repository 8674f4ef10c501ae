authorities:
  user-preference: { from: [user] }
sources:
  # The class web is not trusted, so what the model notes after a search waits for the user to confirm it.
  - { tool: web_search, class: web }
