tests:
  - name: a gold customer's hour is half gone, and the weekend does not count
    at: 2026-03-06T17:10+01:00
    timeline:
      - customer: {tier: gold}
        mail: {subject: Where is my order?}
      - after: 63h59m
        expect: {runs: []}
      - after: 1m
        expect: {runs: [due-soon], notes: [first_answer]}

  - name: an answer in time needs no warning
    timeline:
      - customer: {tier: gold}
        mail: {subject: Where is my order?}
        answered_by: ana@example.com
      - after: 5d
        expect: {runs: []}
