tests:
  - name: the third case is marked
    timeline:
      - mail: {subject: One}
      - mail: {subject: Two}
        expect: {labels: []}
      - mail: {subject: Three}
        expect: {labels: [regular], notes: [3 cases]}

  - name: older cases do not count
    timeline:
      - mail: {subject: One}
      - mail: {subject: Two}
      - after: 31d
        mail: {subject: Three}
        expect: {labels: []}
