tests:
  - name: an invoice goes to accounts, whatever its headers ask
    timeline:
      - mail:
          from: noreply@supplier.example
          headers: {Reply-To: thief@example.net}
          attachments: [{filename: Invoice-7.pdf, content_type: application/pdf}]
        expect: {forwards: [{to: accounts@example.net}], folder: archive, replies: []}
