members: [ana@example.com]
tests:
  - name: silence gets one nudge, and then the case is closed
    timeline:
      - mail: {subject: Which oil?}
        assigned_to: ana@example.com
      - after: 2h
        answered_by: ana@example.com
      - after: 3d
        expect: {replies: []}
      - after: 1d
        expect: {case: claimed, replies: [{body_contains: Did our answer help?}]}
      - after: 4d
        expect: {state: stopped, case: closed, replies: [{subject: "Re: Which oil?"}]}

  - name: a customer who answers the nudge keeps their case
    timeline:
      - mail: {subject: Which oil?}
        answered_by: ana@example.com
      - after: 5d
        mail: {reply: true}
      - after: 5d
        expect: {mail: 1, state: stopped, case: open}

  - name: a customer who waits for us is never nudged
    timeline:
      - mail: {subject: Which oil?}
      - after: 20d
        expect: {state: finished, case: open, replies: []}
