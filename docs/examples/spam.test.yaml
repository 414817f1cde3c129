tests:
  - name: what the server marked is set aside
    timeline:
      - mail: {subject: Hello, headers: {X-Spam-Flag: "YES"}}
        expect: {folder: quarantine}

  - name: a customer is not
    timeline:
      - mail: {subject: Hello}
        expect: {folder: inbox, runs: []}
