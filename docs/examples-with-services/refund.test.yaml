members: [lead@example.com]
tests:
  - name: nothing is paid before it is approved
    answers: [{to: shop.refund, with: {id: 9}}]
    timeline:
      - mail: {body: "Please refund #4711."}
        run: refund
        expect: {approvals: [{number: "4711"}], calls: []}
      - approved_by: lead@example.com
        expect: {calls: [{to: shop.refund, with: {number: "4711"}}], replies: [{body_contains: refunded}]}

  - name: a denial stops it
    timeline:
      - mail: {body: "Please refund #4711."}
        run: refund
        denied_by: lead@example.com
        expect: {state: stopped, reason: approval_denied, calls: []}
