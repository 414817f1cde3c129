tests:
  - name: German is answered in German, and anything else in English
    timeline:
      - mail: {subject: "Bestellung #4711", body: "Guten Tag, wann wird mein Regal geliefert? Ich warte schon lange."}
        expect: {assignee: ana@example.com, fields: {order: "4711"}, replies: [{body_contains: Danke}]}
      - mail: {subject: Hm, body: "4711?", envelope_to: orders@example.com}
        expect: {mailbox: orders@example.com, replies: [{body_contains: Thank you}]}
