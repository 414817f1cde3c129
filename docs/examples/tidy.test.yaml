tests:
  - name: a newsletter is closed
    timeline:
      - mail: {subject: Our spring range, headers: {List-Id: <news.example.org>}}
        expect: {case: closed}

  - name: an invoice that is marked as bulk stays open
    timeline:
      - mail: {subject: Your invoice, headers: {Precedence: bulk}}
        expect: {case: open}
