# Invented mail for `mailda demo`, oldest first. CASE is the case of the last message, and SEND the newest send.
- hours_ago: 102
  then:
    - [company.set, {name: City Library, domains: [library.example], tier: gold, owner: ana@example.com}]
    - [customer.block, {sender: "@prizes.example"}]
- hours_ago: 101
  from: jonas@example.org
  mail: |
    From: Jonas Berg <jonas@example.org>
    To: help@example.com
    Subject: Wall plugs for plasterboard?
    Message-ID: <jonas@example.org>
    Content-Type: text/plain; charset=utf-8

    Which wall plugs do you recommend for the long shelf on plasterboard?
- hours_ago: 99
  by: ana@example.com
  then:
    - [case.assign, {id: CASE}]
    - [send.compose, {mailboxId: help@example.com, caseId: CASE, reply: true,
        body: "Use metal cavity anchors, two for each bracket. They hold 25 kg."}]
    - [case.close, {id: CASE}]
- hours_ago: 98
  rated: [5, "Quick, and the anchors hold."]
- hours_ago: 96
  from: priya@example.org
  mail: |
    From: Priya Nair <priya@example.org>
    To: help@example.com
    Subject: Change of address
    Message-ID: <priya@example.org>
    Content-Type: text/plain; charset=utf-8

    Could my parcel go to my office instead? It is order 4388.
- hours_ago: 95.5
  by: ben@example.com
  then:
    - [case.assign, {id: CASE}]
    - [send.compose, {mailboxId: help@example.com, caseId: CASE, reply: true,
        body: "Done. It now goes to your office."}]
    - [case.close, {id: CASE}]
- hours_ago: 90
  rated: [2, "The parcel still went to my home."]
- hours_ago: 77
  from: mira@example.org
  mail: |
    From: Mira Lind <mira@example.org>
    To: help@example.com
    Subject: Is the oak oiled or lacquered?
    Message-ID: <mira0@example.org>
    Content-Type: text/plain; charset=utf-8

    I would like to match a table that I have.
- hours_ago: 74
  by: you@example.com
  then:
    - [case.assign, {id: CASE}]
    - [send.compose, {mailboxId: help@example.com, caseId: CASE, reply: true,
        body: "It is oiled, with a clear hard wax."}]
    - [case.close, {id: CASE}]
- hours_ago: 73.5
  rated: [4, ""]
  then:
    - [customer.set, {address: mira@example.org, tier: gold, language: en,
        note: "She is furnishing a whole flat, and prefers mail to the telephone."}]
- hours_ago: 73
  from: winner@example.net
  mail: |
    From: Prize Desk <winner@example.net>
    To: help@example.com
    Subject: You have WON a pallet of shelves
    Message-ID: <winner@example.org>
    Content-Type: text/plain; charset=utf-8

    Claim it today.
- hours_ago: 72
  by: ben@example.com
  then:
    - [case.quarantine, {id: CASE}]
- hours_ago: 54
  from: tomas@library.example
  mail: |
    From: Tomás Ortega <tomas@library.example>
    To: help@example.com
    Subject: Quote for twelve library shelves
    Message-ID: <tomas@example.org>
    Content-Type: text/plain; charset=utf-8

    We are fitting out a reading room, and need twelve shelves of 180 cm. What would they cost?
- hours_ago: 52
  by: you@example.com
  then:
    - [case.assign, {id: CASE, take: true}]
    - [send.compose, {mailboxId: help@example.com, caseId: CASE, reply: true,
        body: "Twelve come to 1,440 with brackets. Shall I reserve the timber?"}]
    - [task.add, {caseId: CASE, title: Ask the workshop for a date, assignee: you@example.com, due: 3d}]
    - [case.snooze, {id: CASE, until: 4d}]
- hours_ago: 49
  from: sam@example.invalid
  mail: |
    From: Sam Okafor <sam@example.invalid>
    To: help@example.com
    Subject: Spare bracket
    Message-ID: <sam@example.org>
    Content-Type: text/plain; charset=utf-8

    Do you sell the brackets by themselves?
- hours_ago: 48
  by: ana@example.com
  then:
    - [case.assign, {id: CASE}]
    - [send.compose, {mailboxId: help@example.com, caseId: CASE, reply: true, body: "We do, at 9 each."}]
- hours_ago: 30
  from: mira@example.org
  mail: |
    From: Mira Lind <mira@example.org>
    To: help@example.com
    Subject: Order 4471 arrived scratched
    Message-ID: <mira@example.org>
    Content-Type: text/plain; charset=utf-8

    Hello,

    The parcel came this morning, and the top shelf has a deep scratch along its front edge.
    Can you replace it, or should I ask for a refund?

    Mira
- hours_ago: 28
  by: ana@example.com
  then:
    - [case.assign, {id: CASE}]
    - [case.set, {id: CASE, field: order, value: "4471"}]
    - [send.compose, {mailboxId: help@example.com, caseId: CASE, reply: true,
        body: "Hello Mira,\n\nI am sorry about that. Could you send a photo?
          Then a new shelf can go out tomorrow.\n\nAna"}]
    - [case.note, {id: CASE,
        text: "The third scratch from this carrier this month. @ben@example.com can you raise it with them?"}]
    - [task.add, {caseId: CASE, title: Claim from the carrier, assignee: ben@example.com}]
- hours_ago: 26
  from: lena@example.org
  mail: |
    From: Lena Vogt <lena@example.org>
    To: help@example.com
    Subject: Maße für das Eckregal
    Message-ID: <lena@example.org>
    Content-Type: text/plain; charset=utf-8

    Guten Tag,

    wie tief ist das Eckregal, und gibt es das auch in Nussbaum?

    Viele Grüße
    Lena Vogt
- hours_ago: 22
  from: layla@example.org
  mail: |
    From: ليلى حداد <layla@example.org>
    To: help@example.com
    Subject: سؤال عن الشحن إلى عمّان
    Message-ID: <layla@example.org>
    Content-Type: text/plain; charset=utf-8

    مرحباً،

    هل تشحنون إلى الأردن؟ أريد رفّين من خشب البلوط بطول 120 سم.

    شكراً
- hours_ago: 20
  from: noor@example.org
  to: billing@example.com
  mail: |
    From: Noor Haddad <noor@example.org>
    To: billing@example.com
    Subject: Invoice 2291 shows the wrong tax number
    Message-ID: <noor@example.org>
    Content-Type: text/plain; charset=utf-8

    Our tax number changed in the autumn. Could you issue the invoice again?
- hours_ago: 9
  from: hana@example.org
  mail: |
    From: 佐藤 花 <hana@example.org>
    To: help@example.com
    Subject: 組み立て説明書について
    Message-ID: <hana@example.org>
    Content-Type: text/plain; charset=utf-8

    こんにちは。

    注文した棚に説明書が入っていませんでした。PDFを送っていただけますか。
- hours_ago: 7
  from: oskar@example.org
  mail: |
    From: Oskar Nyberg <oskar@example.org>
    To: help@example.com
    Subject: Three weeks and still no shelf
    Message-ID: <oskar@example.org>
    Content-Type: text/plain; charset=utf-8

    My delivery has been put off twice now. I took a day off work for each.
- hours_ago: 6
  by: ben@example.com
  then:
    - [case.assign, {id: CASE}]
    - [butler.run, {name: goodwill-voucher, caseId: CASE}]
- hours_ago: 5
  from: tracking@example.net
  mail: |
    From: Carrier <tracking@example.net>
    To: help@example.com
    Subject: Your collection is booked
    Message-ID: <tracking@example.org>
    Content-Type: text/html; charset=utf-8

    <table width="100%" cellpadding="14" style="font-family: sans-serif">
    <tr><td bgcolor="#23407a" style="color: #fff; font-size: 20px">Collection booked</td></tr>
    <tr><td><img src="https://example.net/van.png" alt=""><p>We collect <b>4 parcels</b> tomorrow between 10 and 12.</p>
    <p><a href="https://example.net/change">Change the time</a></p></td></tr></table>
- hours_ago: 4
  from: ivy@example.org
  mail: |
    From: Ivy Chen <ivy@example.org>
    To: help@example.com
    Subject: Visiting the showroom
    Message-ID: <ivy@example.org>
    Content-Type: text/plain; charset=utf-8

    When are you open? I would like to see the walnut before I order.
- hours_ago: 3
  from: mira@example.org
  mail: |
    From: Mira Lind <mira@example.org>
    To: help@example.com
    Subject: Re: Order 4471 arrived scratched
    Message-ID: <mira2@example.org>
    Cc: alex@example.org
    In-Reply-To: <mira@example.org>
    Content-Type: multipart/mixed; boundary=b

    --b
    Content-Type: text/plain; charset=utf-8

    Here is the photo. My partner Alex is in copy, and will be home on Thursday to take the new one.

    Mira

    On 3 March, The Shelf Shop wrote:
    > I am sorry about that. Could you send a photo? Then a new shelf can go out tomorrow.
    --b
    Content-Type: image/png
    Content-Disposition: attachment; filename=scratch.png
    Content-Transfer-Encoding: base64

    iVBORw0KGgoAAAANSUhEUgAAAKAAAABgCAMAAACt+YmrAAAACVBMVEXu6NyWZDduSCjI7ItKAAAA
    bklEQVR42u3YqxEAIAxEwYP+i0ZgQWSGj9lrIKsiXrJYn8uzVQ8CAgICAgICAgICAgICAt4Etj8D
    BAQ8BvQHAQEBAQEBAQEBAQEBAdUtZQEQUN3yqAEBAQEBAQEBAQEBAQHVLekDEFDdAgQE3B8ct0gR
    Cxkki8wAAAAASUVORK5CYII=
    --b--
- hours_ago: 2
  from: win@prizes.example
  mail: |
    From: Prize Desk <win@prizes.example>
    To: help@example.com
    Subject: Last chance to claim your pallet
    Content-Type: text/plain; charset=utf-8

    Send us your bank details.
- hours_ago: 1.5
  from: dev@example.org
  mail: |
    From: Dev Patel <dev@example.org>
    To: help@example.com
    Subject: Parking
    Message-ID: <dev@example.org>
    Content-Type: text/plain; charset=utf-8

    Are you open over lunch, and is there somewhere to park?
- hours_ago: 0.7
  from: ruth@library.example
  mail: |
    From: Ruth Okafor <ruth@library.example>
    To: help@example.com
    Subject: Two more shelves for the reading room
    Message-ID: <ruth@library.example>
    Content-Type: text/plain; charset=utf-8

    Could you add two shelves of 120 cm to the order that Tomas asked about?
- hours_ago: 0.6
  from: grace@example.org
  mail: |
    From: Grace Amadi <grace@example.org>
    To: help@example.com
    Subject: Urgent: cancel order 4502
    Message-ID: <grace@example.org>
    Content-Type: text/plain; charset=utf-8

    I ordered the wrong length ten minutes ago. Please stop it before it ships.
- hours_ago: 0.2
  from: felix@example.org
  mail: |
    From: Felix Moreau <felix@example.org>
    To: help@example.com
    Subject: How do I return a shelf?
    Message-ID: <felix@example.org>
    Content-Type: text/plain; charset=utf-8

    It is lovely, but it does not fit the alcove. How do I return it?
