tests:
  - name: thanks leave a case closed, and anything more reopens it
    timeline:
      - mail: {from: Kim Berg <kim@example.org>, subject: A question}
        answered_by: ana@example.com
        closed_by: ana@example.com
      - mail: {reply: true, body: Thanks! Kim}
        expect: {case: closed}
      - mail: {reply: true, body: "Thanks, but it has not come."}
        expect: {case: open, waiting_on: us}
