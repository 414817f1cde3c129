answers: [{to: shop.refund, with: {id: 9}}]
tests:
  - name: a small order is refunded once, however often they ask
    answers: [{to: shop.order, with: {id: o-1, total_cents: 4990}}]
    timeline:
      - mail: {subject: "Please refund #4711"}
        expect:
          calls: [{to: shop.order}, {to: shop.refund, with: {order: o-1, cents: 4990}}]
          waiting_on: them
      - mail: {subject: "Again: money back for #4711"}
        expect: {calls: [{to: shop.order}], replies: [], notes: [not refunded]}

  - name: a larger one waits for a lead
    answers: [{to: shop.order, with: {id: o-2, total_cents: 5001}}]
    timeline:
      - mail: {subject: "Please refund #4712"}
        expect: {state: waiting, calls: [{to: shop.order}]}
      - approved_by: lead@example.com
        expect: {replies: [{body_contains: refunded}]}

  - name: somebody else's order is left to a person
    answers: [{to: shop.order, status: 404}]
    timeline:
      - mail: {subject: "Please refund #1"}
        expect: {state: stopped, replies: []}
