tests:
  - name: new cases go round the team, and each is acknowledged
    timeline:
      - mail: {file: enquiry.eml}
        expect:
          assignee: ana@example.com
          replies: [{to: mira@example.org, subject: "Re: A shelf in walnut?", body_contains: number 1.}]
      - closed_by: ana@example.com
      - mail: {subject: Another}
        expect: {assignee: ben@example.com}
      - away: [ana@example.com]
        mail: {subject: A third}
        expect: {assignee: ben@example.com}

  - name: a key account goes to its owner
    timeline:
      - mail: {from: buyer@big.example}
        expect: {assignee: lead@example.com}

  - name: a follow-up and a robot start nothing
    timeline:
      - mail: {subject: A question}
      - mail: {reply: true}
        expect: {runs: []}
      - mail: {subject: Away, headers: {Auto-Submitted: auto-replied}}
        expect: {runs: [], assignee: null}
