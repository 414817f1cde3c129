tests:
  - name: a case comes back the day after the delivery, or after two weeks at most
    at: 2026-03-02T10:00
    timeline:
      - mail: {from: mira@example.org, subject: "Where is #4711?"}
      - hook: {to: shop.shipped, with: {order: {email: mira@example.org}, delivery: 2026-03-04}}
        expect: {snoozed: true}
      - after: 3d
        expect: {snoozed: false}
      - hook: {to: shop.shipped, with: {order: {email: mira@example.org}, delivery: 2030-01-01}}
      - after: 14d
        expect: {snoozed: false}
