//! Writes `docs/reference.md` from the declarations, and fails when the committed page differs.

use crate::{
    functions::Function,
    records,
    records::{Readable, Type},
};
use butler_ast::{Entity, Field, Needs, Shape, host::FieldDefault, v2};

fn shape(shape: Shape) -> String {
    match shape {
        Shape::OptionalTemplate => "template, optional".into(),
        Shape::Edge => "node id, optional".into(),
        Shape::Body => "node id".into(),
        Shape::Bound | Shape::Seconds => "integer from 1".into(),
        Shape::Cases => "list of `{equals, next}`".into(),
        Shape::Flag => "`true`, or by default `false`".into(),
        Shape::FlagOn => "`false`, or by default `true`".into(),
        Shape::TextFormat => "`markdown`, or by default `text`".into(),
        Shape::Rota => "`turn`, or by default `load`".into(),
        Shape::References => "list of names, optional".into(),
        Shape::Descriptions => "object of texts".into(),
        Shape::Templates => "template or list of them, optional".into(),
        Shape::NamedTemplates => "object of templates".into(),
        Shape::Reference => "literal text".into(),
        Shape::Span => "span such as `4h`, optional".into(),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn holds(holds: Type) -> String {
    match holds {
        Type::Word(words) => format!("`{}`", words.join("`, `")),
        Type::List(member) => format!("list, each {}", self::holds(*member)),
        Type::Record(record) => record.name.into(),
        other => other.name().into(),
    }
}

fn row(field: &Field) -> String {
    let default = match field.default {
        Some(FieldDefault::Text(default)) => format!(" By default `{default}`."),
        Some(FieldDefault::EntityOfEvent) => " By default the trigger's.".into(),
        None if field.shape == Shape::Seconds => " Or write `for`, with a span such as `4h`.".into(),
        None => String::new(),
    };
    format!(
        "| `{}` | {} | {}{default}{} |\n",
        field.name,
        shape(field.shape),
        field.about,
        if field.is_in_v1 { "" } else { " Not in v1." }
    )
}

fn functions() -> String {
    let rows = Function::ALL
        .iter()
        .map(|function| function.signature())
        .map(|it| format!("| `{}` | {} |\n", it.usage(), it.about));
    format!(
        "\n## Functions\n\nA function that is given null returns null. `mailda/v1` has no functions.\n\n\
         | Function | Gives |\n|---|---|\n{}",
        String::from_iter(rows)
    )
}

fn values() -> String {
    let as_records = |types: &'static [Type]| {
        types.iter().filter_map(|it| if let Type::Record(record) = it { Some(*record) } else { None })
    };
    let [in_v1, in_v2, _] = records::ALL.map(|types| Vec::from_iter(as_records(types)));
    let mut page = String::new();
    let only_in_v2 = in_v2.iter().filter(|record| in_v1.iter().all(|it| it.name != record.name));
    for before in in_v1.iter().chain(only_in_v2) {
        let record = in_v2.iter().find(|it| it.name == before.name).unwrap_or(before);
        page += &format!("\n### Fields of {}\n\n| Field | Holds | Trusted | |\n|---|---|---|---|\n", record.name);
        let is_event = Type::Record(record) == records::v2::Event::TYPE;
        for field in record.fields {
            let note = match records::v2::triggers_with(field.name).filter(|_| is_event) {
                Some(triggers) => format!(
                    " Only on {}.",
                    Vec::from_iter(triggers.iter().map(|it| format!("`{}`", it.as_str()))).join(", ")
                ),
                None if before.field(field.name).is_none() => " Not in v1.".into(),
                None => String::new(),
            };
            let nullable = if field.nullable { ", or null" } else { "" };
            let trusted = if field.is_trusted { "yes" } else { "" };
            page += &format!(
                "| `{}` | {}{nullable} | {trusted} | {}{note} |\n",
                field.name,
                holds(field.holds),
                field.about
            );
        }
    }
    page
}

fn nodes() -> String {
    let mut page = String::new();
    for kind in v2::KINDS {
        let only_v2 = if kind.is_in_v1 { "" } else { " Not in v1." };
        let price = kind.price.map_or("It is free".into(), |price| format!("It costs {} units", price.value()));
        let needs = match kind.needs {
            Needs::Propose => " and needs `send.propose`",
            Needs::Read => " and needs what its entity does",
            _ => "",
        };
        page += &format!(
            "\n### `{}`\n\n{} {price}{needs}.{only_v2}\n\n| Field | Takes | |\n|---|---|---|\n",
            kind.name, kind.about
        );
        page.extend(kind.fields.iter().map(row));
        if kind.needs == Needs::Read {
            page += "\n| Entity | Needs |\n|---|---|\n";
            for entity in Entity::ALL {
                let actions: Vec<_> = entity.needs().iter().map(|action| format!("`{}`", action.as_str())).collect();
                page += &format!(
                    "| `{}` | {} |\n",
                    entity.as_str(),
                    if actions.is_empty() { "nothing".into() } else { actions.join(" or ") }
                );
            }
        }
    }
    page
}

#[test]
fn the_reference_page_is_fresh() {
    let mut page = "# Reference\n\nThis page lists every step, function and value that a Butler can use, and is \
        generated from the code. [The language](language.md) explains how they fit together, and [Cost and \
        limits](cost.md) explains the units.\n"
        .to_string();
    page += &format!(
        "\n## Nodes\n\nWrite a node as a step, `TYPE: {{fields}}`, and leave out the fields that take a node id. \
         Those fields, an `id` and a `type` are needed only in [a graph](language.md#graphs). In `mailda/v1`, no \
         field has a default.\n{}",
        nodes()
    );
    page += &format!("{}\n## Values\n{}", functions(), values());
    expect_test::expect_file!["../../../../docs/reference.md"].assert_eq(&page);
}
