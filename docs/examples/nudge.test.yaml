tests:
  - name: a silent customer is nudged and then closed, however late we answered
    timeline:
      - mail: {from: mira@example.org, subject: A question}
      - after: 12d
        answered_by: ana@example.com
      - after: 3d
        expect: {case: open, replies: [{to: mira@example.org, body_contains: Did our answer help?}]}
      - after: 4d
        expect: {case: closed}

  - name: a customer who writes back keeps the case open
    timeline:
      - mail: {subject: A question}
        answered_by: ana@example.com
      - after: 5d
        mail: {reply: true, body: Not quite.}
      - after: 30d
        expect: {case: open, replies: []}

  - name: the nudge goes to the customer, and not to a courier who wrote last
    timeline:
      - mail: {from: mira@example.org, subject: My parcel, headers: {Cc: courier@post.example}}
      - mail: {reply: true, from: courier@post.example, body: It is on its way.}
        answered_by: ana@example.com
      - after: 3d
        expect: {replies: [{to: mira@example.org}]}
