members: [ana@example.com, lead@example.com]
org: {lead: lead@example.com}
tests:
  - name: four hours without an answer, however often the customer asks
    timeline:
      - mail: {subject: Where is my order?}
        assigned_to: ana@example.com
      - after: 3h 59m
        mail: {reply: true}
        expect: {mail: 1, state: waiting, assignee: ana@example.com}
      - after: 1m
        expect: {mail: 1, state: finished, assignee: lead@example.com}

  - name: an answer starts the four hours again
    timeline:
      - mail: {subject: Where is my order?}
      - after: 1h
        answered_by: ana@example.com
      - after: 2h
        mail: {reply: true}
      - after: 3h
        expect: {assignee: null}
      - after: 1h
        expect: {assignee: lead@example.com}

  - name: a closed case is left alone
    timeline:
      - mail: {subject: Thank you}
        closed_by: ana@example.com
      - after: 1d
        expect: {state: finished, case: closed}
