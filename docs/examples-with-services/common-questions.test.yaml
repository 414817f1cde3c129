tests:
  - name: what it is sure of gets that saved reply
    answers: [{to: faq, with: {choice: opening-hours}}]
    timeline:
      - mail: {subject: "When are you open?"}
        expect: {replies: [{body: "We are open Monday to Friday from 9 to 17:30."}], labels: []}

  - name: a guess gets none
    answers: [{to: faq, with: {guess: returns}}]
    timeline:
      - mail: {subject: "Can I swap it?"}
        expect: {replies: [], labels: [needs-a-person]}
