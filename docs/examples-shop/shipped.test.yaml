tests:
  - name: only the order's own customer is told
    timeline:
      - mail: {from: mira@example.org, subject: "Where is #4711?"}
        fields: {order: "4711"}
      - hook: {to: shop.shipped, with: {order: {number: 4711, email: noah@example.org}, carrier: DHL}}
        expect: {runs: []}
      - hook: {to: shop.shipped, with: {order: {number: 4711, email: mira@example.org}, carrier: DHL}}
        expect: {replies: [{to: mira@example.org, body: Your order has shipped with DHL.}]}
