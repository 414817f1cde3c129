# Every Butler of this folder together, under its policies.
tests:
  - name: a question gets one reply and one holder
    timeline:
      - mail: {file: enquiry.eml}
        expect:
          runs: [route, acknowledge]
          assignee: ana@example.com
          replies: [{butler: acknowledge, unattended: true}]

  - name: at night it gets the other reply, and still only one
    at: 2026-03-02T23:00+01:00
    timeline:
      - mail: {file: enquiry.eml}
        expect:
          assignee: ana@example.com
          replies: [{butler: out-of-hours, unattended: true}]

  - name: spam gets nothing, even at night and from a key account's domain
    at: 2026-03-02T23:00+01:00
    timeline:
      - mail: {from: winner@big.example, subject: Your lottery prize}
      - after: 30d
        expect: {runs: [spam], folder: quarantine, labels: [], assignee: null, replies: []}

  - name: a key account is marked and goes to its owner
    timeline:
      - mail: {from: buyer@big.example, subject: Forty desks}
        expect: {labels: [vip], assignee: lead@example.com}

  - name: the form's visitor is answered, and not the form
    timeline:
      - mail: {from: form@shop.example, headers: {Reply-To: mira@example.org}, body: "Topic: Repairs"}
        expect: {labels: [repairs], replies: [{to: mira@example.org, unattended: true}]}

  - name: a case that went to billing is not acknowledged from here
    timeline:
      - mail: {subject: A refund}
        expect: {runs: [route], mailbox: billing@example.com, replies: []}

  - name: a case is escalated, answered, nudged, closed and comes back
    timeline:
      - mail: {from: mira@example.org, subject: A question}
      - after: 4h
        answered_by: lead@example.com
        expect: {assignee: lead@example.com, labels: [overdue]}
      - after: 7d
        expect:
          case: closed
          replies: [{butler: acknowledge, unattended: true}, {butler: nudge, unattended: false}]
      - mail: {reply: true, body: It broke again.}
        expect: {runs: [came-back], case: claimed, labels: [came-back, overdue], replies: []}
