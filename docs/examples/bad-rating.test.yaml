tests:
  - name: a bad rating reaches the lead, and the case stays closed
    timeline:
      - mail: {subject: Where is my order?}
        closed_by: ana@example.com
      - rated: {score: 1, comment: Nobody answered}
        expect: {case: closed, notes: ["1 of 5: Nobody answered"], tasks: [what went wrong]}

  - name: a fair one does not
    timeline:
      - mail: {subject: Where is my order?}
      - rated: {score: 3}
        expect: {runs: []}
