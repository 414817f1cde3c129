tests:
  - name: the draft goes to whoever wrote
    answers: [{to: small, with: {text: We are sorry to hear that.}}]
    timeline:
      - mail: {from: mira@example.org, body: It leans.}
        run: suggest
        expect: {replies: [{to: mira@example.org, body: We are sorry to hear that.}]}
