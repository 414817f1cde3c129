tests:
  - name: mail on the eve of a holiday hears of Monday
    at: 2026-12-24T18:00+01:00
    timeline:
      - mail: {subject: A question}
        expect: {replies: [{body_contains: back at 2026-12-28 09:00}]}

  - name: mail in working hours hears nothing
    timeline:
      - mail: {subject: A question}
        expect: {replies: []}
