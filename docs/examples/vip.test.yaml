tests:
  - name: a key account is marked
    timeline:
      - mail: {from: buyer@Big.Example, subject: Forty desks}
        expect: {labels: [vip], notes: [Forty desks]}

  - name: a name that only ends alike is not
    timeline:
      - mail: {from: buyer@notbig.example}
        expect: {labels: []}
