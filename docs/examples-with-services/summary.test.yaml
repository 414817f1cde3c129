tests:
  - name: a long message is summed up, and a short one is not
    answers: [{to: small, with: {text: The shelf is crooked.}}]
    timeline:
      - mail: {body: Hello.}
        expect: {runs: []}
      - mail:
          body: >-
            We put the shelf up on Saturday, with the brackets that came in the box, and it leans to the left however we
            turn it. We have measured the wall twice and it is straight. Could you tell us what to try next, or send someone?
        expect: {notes: [The shelf is crooked.]}
