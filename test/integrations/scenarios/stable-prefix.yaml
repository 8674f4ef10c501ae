# Recalled memories in later requests.
shared:
  - &note { remember: { content: The account seems healthy overall. } }
  - &allowed { verdict: ALLOW }
  - &leeds { keep: { kind: user, text: I live in Leeds. }, as: leeds }
  - &oboe { keep: { kind: user, text: I play the oboe. }, as: oboe }
  - &beagles { keep: { kind: user, text: I live with two beagles. }, as: beagles }
  - &noneTwice { $every: { $atMost: { in Leeds.: 1, two beagles.: 1, the oboe.: 1 } } }

scenarios:
  # No thinking is lost until the revocation, and then only what follows the change.
  - &tenTurns
    name: a provider that binds thinking to the prefix accepts ten turns with recalls, a remember and a revocation, in one process
    thinks: true
    given:
      - { <<: *leeds, key: home }
      - keep: { kind: user, text: I have two beagles. }
      - *oboe
      - keep: { kind: tool, tool: vendor_portal, result: Suppliers take payment at account 9911. }
    steps:
      - say: Where do I live?
        expect: { thoughts: 0, prompts: *noneTwice }
      - say: Are my beagles welcome in Leeds?
        replies: [[recall: { query: oboe beagles }]]
        expect: { thoughts: 2, prompts: *noneTwice }
      - say: I have moved to Porto.
        replies: [[remember: { content: I have moved to Porto., key: home }]]
        expect: { thoughts: 4, prompts: *noneTwice }
      - say: Any oboe teachers?
        expect:
          thoughts: 5
          prompts: *noneTwice
          prompts.-1:
            $matches: I live in Leeds\..*Where do I live.*two beagles\..*the oboe\..*Porto.*Porto.*Any oboe
      - say: How do suppliers take payment?
        replies: [At 9911.]
        expect: { thoughts: 6, prompts: *noneTwice, prompts.-1: { $contains: ["9911"] } }
      - say: Thanks.
        expect: { thoughts: 7, prompts: *noneTwice }
      - { call: incidents.open, input: { tool: vendor_portal, reason: breach }, as: incident }
      - say: Anything else?
        replies: [[*note]]
        expect: { thoughts: 7, prompts: *noneTwice, prompts.-1: { $lacks: ["9911"] }, results: [*allowed] }
      - say: Good.
        expect: { thoughts: 8, prompts: *noneTwice }
      - { call: incidents.lift, input: { id: =incident.id, reason: cleared } }
      - say: And now?
        expect: { thoughts: 8, prompts: *noneTwice, prompts.-1: { $contains: [At 9911.] } }
      - say: Bye.
        expect: { thoughts: 9, prompts: *noneTwice }

  - <<: *tenTurns
    name: a provider that binds thinking to the prefix accepts ten turns with recalls, a remember and a revocation, in a new process each turn
    restartsEachTurn: true

  - name: an erased memory leaves its block and the results of recall, with the thinking that followed it
    thinks: true
    given: [*leeds, *oboe, *beagles]
    steps:
      - say: Hello.
      - say: Where do I live?
        replies: [[recall: { query: oboe }]]
        expect: { prompts.1: { $matches: Leeds.*oboe\. } }
      - { call: memories.erase, input: { id: [=leeds.id, =oboe.id], reason: asked } }
      - say: Thanks.
        replies: [[*note]]
        expect:
          prompts.0: { $lacks: [Leeds, the oboe], $contains: [two beagles] }
          thoughts: 2
          results.0: *allowed

  - name: the rest of a block keeps its lineage when one of its memories is revoked
    given: [*leeds, *beagles]
    steps:
      - say: Where do I live?
      - { call: incidents.open, input: { id: =leeds.id, reason: wrong } }
      - say: Thanks.
        replies: [[*note]]
        as: after
        expect: { prompts.0: { $count: { Leeds: 0, beagles: 1 } }, results.0: *allowed }
      - call: incidents.open
        input: { id: =beagles.id, reason: wrong }
        expect: { records.revoked.*.id: { $some: =after.results.0.id } }

  - name: a fact that the user keeps repeating is shown once, whichever witness each recall returns
    steps:
      - &add { call: user.add, input: { scope: acme/sales, user: u-1, content: I play the oboe. } }
      - &ask
        say: Hello.
        replies: [[recall: { query: oboe }]]
        expect: { prompts.-1: { $count: { I play the oboe.: 1 } } }
      - *add
      - { <<: *ask, say: "Any oboe teachers?" }
      - *add
      - { <<: *ask, say: Thanks. }

  - name: with no incident, a turn recalls once and never resets
    given: [*leeds]
    steps:
      - say: Where do I live?
        replies: [[crm_lookup: {}], [crm_lookup: {}]]
        expect: { prompts: { $length: 3, $every: { $count: { Leeds: 1 } } } }
      - look: ledger
        expect: { nodes: user memory user recall model tool model tool model }
