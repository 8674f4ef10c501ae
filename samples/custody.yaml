# The policy for transcripts.jsonl.
authorities:
  user-preference: { from: [user] }
  application-state: { from: [application, runtime] }

trusted: [partner-data]

sources:
  - { tool: crm_lookup, class: application }
  - { tool: vendor_portal, class: partner-data }
  - { tool: fetch_page, url: "https://vendorx.example.com/", class: vendor-marketing }
  - { tool: calculate, relay: true }
