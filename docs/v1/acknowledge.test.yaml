members: [ana@example.com, ben@example.com]
org: {team: [ana@example.com, ben@example.com]}
tests:
  - name: new cases are shared out, and each is acknowledged
    timeline:
      - mail: {file: ../examples/enquiry.eml}
        expect:
          state: finished
          path: [first_contact, share, write, propose]
          assignee: ana@example.com
          replies: [{to: mira@example.org, subject: "Re: A shelf in walnut?", body_contains: Hello Mira Lind}]
      - mail: {from: olaf@example.net, subject: Hinges}
        expect:
          assignee: ben@example.com
          replies: [{to: olaf@example.net, body_contains: Hello there}]

  - name: a follow-up stays with its holder and gets no reply
    timeline:
      - mail: {subject: Hinges}
      - mail: {reply: true}
        expect: {path: [first_contact], assignee: ana@example.com, replies: []}

  - name: an absence notice is left alone
    timeline:
      - mail: {subject: Away, headers: {Auto-Submitted: auto-replied}}
        expect: {assignee: null, replies: []}
