tests:
  - name: an urgent case is posted once
    answers: [{to: chat.post}]
    timeline:
      - mail: {subject: The shelf fell}
        labeled: [urgent, repairs]
        expect: {calls: [{to: chat.post, with: {text: "Case 1 is urgent. "}}]}
