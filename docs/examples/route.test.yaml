members: [ana@example.com, ben@example.com, cleo@example.com]
org:
  desk: {accounts: ana@example.com, repairs: ben@example.com, front: cleo@example.com}
tests:
  - name: by subject
    timeline:
      - mail: {subject: Copy of INVOICE 2207}
        expect: {assignee: ana@example.com}
  - name: by body
    timeline:
      - mail: {subject: My order, body: One leg arrived Broken.}
        expect: {assignee: ben@example.com}
  - name: by a PDF among the attachments
    timeline:
      - mail:
          subject: As discussed
          attachments:
            - {filename: logo.png, content_type: image/png}
            - {filename: order.pdf, content_type: application/pdf}
        expect: {assignee: ana@example.com}
  - name: everything else
    timeline:
      - mail: {subject: Opening hours, attachments: [{filename: logo.png, content_type: image/png}]}
        expect: {assignee: cleo@example.com}
