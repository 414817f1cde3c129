tests:
  - name: a customer hears where their order is
    answers: [{to: shop.order, with: {status: on its way}}]
    timeline:
      - mail: {subject: "Where is #4711?"}
        expect:
          calls: [{to: shop.order, with: {number: "4711"}}]
          replies: [{body: Your order is on its way.}]

  - name: somebody else's order is left to a person
    answers: [{to: shop.order, status: 404}]
    timeline:
      - mail: {subject: "Where is #1?"}
        expect: {labels: [order-not-found], replies: []}

  - name: a busy shop is asked again
    answers: [{to: shop.order, status: 503}, {to: shop.order, with: {status: packed}}]
    timeline:
      - mail: {subject: "Where is #4711?"}
        expect: {state: waiting}
      - after: 1m
        expect: {replies: [{body_contains: packed}]}
