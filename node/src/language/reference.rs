//! Writes `docs/reference.md` from the declarations, and fails when the committed page differs.

use super::records::{self, Type};
use butler_ast::{Entity, KINDS, Needs, RESERVED, Shape};

fn shape(shape: Shape) -> String {
    match shape {
        Shape::OptionalTemplate => "template, optional".into(),
        Shape::Edge => "node id, optional".into(),
        Shape::Body => "node id".into(),
        Shape::Bound | Shape::Seconds => "integer from 1".into(),
        Shape::Cases => "list of `{equals, next}`".into(),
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

fn nodes() -> String {
    let mut page = String::new();
    for kind in KINDS {
        let price = kind.price.map_or("It is free".into(), |price| format!("It costs {}", price.value()));
        let needs = match kind.needs {
            Needs::Propose => " and needs `send.propose`",
            Needs::Read => " and needs what its entity does",
            _ => "",
        };
        page +=
            &format!("\n### `{}`\n\n{} {price}{needs}.\n\n| Field | Takes | |\n|---|---|---|\n", kind.name, kind.about);
        page.extend(
            kind.fields
                .iter()
                .map(|field| format!("| `{}` | {} | {} |\n", field.name, shape(field.shape), field.about)),
        );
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
    let mut page = "# Reference\n\nThis page is generated from the declarations in the code. [The language](language.md) explains it.\n".to_string();
    page += &format!("\n## Nodes\n\nEvery node also has an `id` and a `type`.\n{}\n## Values\n", nodes());
    for record in
        records::ALL[0].iter().filter_map(|record| if let Type::Record(record) = record { Some(record) } else { None })
    {
        page += &format!("\n### Fields of {}\n\n| Field | Holds | |\n|---|---|---|\n", record.name);
        for field in record.fields {
            page += &format!(
                "| `{}` | {}{} | {} |\n",
                field.name,
                holds(field.holds),
                if field.nullable { ", or null" } else { "" },
                field.about
            );
        }
    }
    page +=
        "\n## Reserved nodes\n\nThese are refused, whatever their fields.\n\n| Type | Mailda would need |\n|---|---|\n";
    page.extend(RESERVED.iter().map(|reserved| format!("| `{}` | {} |\n", reserved.name, reserved.missing)));
    expect_test::expect_file!["../../../docs/reference.md"].assert_eq(&page);
}
