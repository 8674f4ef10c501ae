authorities:
  user-preference: { from: [user] }
sources:
  # Trusted, so its words are admitted. That is what makes its breach spread.
  - { tool: vendor_portal, class: application }
