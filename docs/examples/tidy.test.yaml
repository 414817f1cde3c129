tests:
  - name: a stray bounce is closed
    timeline:
      - mail: {subject: Undelivered, envelope_from: ""}
        expect: {case: closed}
  - name: a newsletter is closed
    timeline:
      - mail: {subject: March offers, headers: {List-Unsubscribe: "<mailto:leave@varnish.example>"}}
        expect: {case: closed}
  - name: an invoice from a no-reply address stays open, even if marked as bulk
    timeline:
      - mail: {from: no-reply@timber.example, subject: Your statement}
        expect: {case: open}
      - mail: {from: no-reply@timber.example, subject: Invoice 81, headers: {Precedence: bulk}}
        expect: {case: open}
  - name: a bounce on a customer's case leaves it open
    timeline:
      - mail: {subject: Hinges}
      - mail: {reply: true, envelope_from: ""}
        expect: {path: [on_its_own], case: open}
