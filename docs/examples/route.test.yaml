tests:
  - name: a refund goes to billing
    timeline:
      - mail: {subject: Where is my refund?}
        expect: {mailbox: billing@example.com}

  - name: so does an attached invoice, and no other file
    timeline:
      - mail: {attachments: [{filename: Invoice-7.pdf, content_type: application/pdf}]}
        expect: {mailbox: billing@example.com}
      - mail: {attachments: [{filename: drawing.pdf, content_type: application/pdf}]}
        expect: {mailbox: help@example.com}
