//! The closed worlds of the format.

use butler_ast::{Kind, RESERVED, v2::KINDS};

fn v1_kinds() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().filter(|kind| kind.is_in_v1)
}

#[test]
fn the_parameters_of_the_shipped_nodes_are_these_and_no_others() {
    let surface: Vec<_> = v1_kinds()
        .map(|kind| {
            kind.fields
                .iter()
                .filter(|field| field.is_in_v1)
                .fold(format!("{}:", kind.name), |line, field| format!("{line} {}={:?}", field.name, field.shape))
        })
        .collect();
    let pinned = [
        "guard: when=Formula then=Edge otherwise=Edge",
        "switch: on=Formula cases=Cases default=Edge",
        "foreach: over=Template as=Name maxItems=Bound body=Body next=Edge",
        "map: over=Template as=Name maxItems=Bound body=Body collectAs=Name next=Edge",
        "join: next=Edge",
        "wait: seconds=Seconds next=Edge",
        "stop: reason=Text",
        "transform: as=Name value=Template next=Edge",
        "validate: value=Template schema=Schema next=Edge",
        "lookup: entity=Entity entityId=Template as=Name next=Edge",
        "case.assign: caseId=Template assignee=Template next=Edge",
        "case.close: caseId=Template next=Edge",
        "draft: mailboxId=Template subject=Template body=Template inReplyTo=OptionalTemplate as=Name next=Edge",
        "mail.send.propose: draft=Template next=Edge",
    ];
    assert_eq!(
        surface, pinned,
        "The parameter surface changed. Any expression can hold text from a stranger's mail: could that text pick a \
         recipient, a sender, a URL or a permission through the new parameter? Pin it here only if the answer is no."
    );
}

#[test]
fn no_kind_is_both_shipped_and_reserved() {
    assert_eq!(RESERVED.len(), 15);
    assert!(RESERVED.iter().all(|reserved| v1_kinds().all(|kind| kind.name != reserved.name)));
}

#[test]
fn a_kind_that_needs_authority_has_a_price() {
    assert!(v1_kinds().all(|kind| kind.price.is_some() == (kind.needs != butler_ast::Needs::Nothing)));
}

#[test]
fn a_pot_names_its_plan() {
    let pots: Vec<_> =
        budgets::ALL.iter().map(|budget| budget.key()).filter(|key| key.contains("subrequest_budget")).collect();
    assert_eq!(pots.len(), 2);
    assert!(pots.iter().all(|key| key.contains(".paid.") || key.contains(".free.")), "{pots:?}");
}
