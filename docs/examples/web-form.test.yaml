tests:
  - name: a filled form is sorted
    timeline:
      - mail: {from: form@shop.example, body: "Topic: Returns\nOrder: #4711\n\nIt is too wide."}
        expect: {labels: [returns], fields: {order: "4711"}}

  - name: an unknown topic and a missing order set nothing
    timeline:
      - mail: {from: form@shop.example, body: "Topic: vip"}
        expect: {labels: [], fields: {order: null}}
