tests:
  - name: the weekend does not count, and asking again does not put it off
    at: 2026-03-06T16:30+01:00
    timeline:
      - mail: {subject: Where is my order?}
        assigned_to: ana@example.com
      - after: 67h
        mail: {reply: true, body: Hello?}
        expect: {assignee: ana@example.com}
      - after: 30m
        expect: {assignee: lead@example.com, labels: [overdue]}

  - name: an answered case stays where it is
    timeline:
      - mail: {subject: Where is my order?}
        answered_by: ana@example.com
      - after: 5d
        expect: {runs: []}
