tests:
  - name: a question after closing is picked up
    timeline:
      - mail: {subject: A question}
        closed_by: ben@example.com
      - after: 9d
        mail: {reply: true, body: One more thing.}
        expect: {labels: [came-back], assignee: ana@example.com}

  - name: a member who reopens a case is left to it
    timeline:
      - mail: {subject: A question}
        closed_by: ben@example.com
        reopened_by: ben@example.com
        expect: {runs: []}
