tests:
  - name: a gold customer goes to their company's owner
    timeline:
      - customer: {company: Big Ltd, tier: gold, owner: ben@example.com}
        mail: {subject: Forty desks}
        expect: {labels: [gold], assignee: ben@example.com}

  - name: with no owner, to the lead
    timeline:
      - customer: {tier: gold}
        mail: {subject: One desk}
        expect: {assignee: lead@example.com}

  - name: anyone else is left alone
    timeline:
      - mail: {subject: One desk}
        expect: {runs: []}
