//! What a person types, as the literals of the language, and back.

pub(crate) use butler_ast::wording::joined;

use mailda_language::{
    expression::{Expr, Form},
    value::Value,
};

const SEPARATORS: [char; 3] = [',', ';', '\n'];
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The items of a typed list. Commas, semicolons or line ends divide them, unless they are inside quotes.
pub fn items(typed: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut rest = typed.trim_start();
    while !rest.is_empty() {
        let ends_the_item =
            |(_, after): &(&str, &str)| after.trim().is_empty() || after.trim_start().starts_with(SEPARATORS);
        let quoted = rest.strip_prefix(QUOTES).and_then(|inside| inside.split_once(QUOTES)).filter(ends_the_item);
        let (item, after) = quoted.or_else(|| rest.split_once(SEPARATORS)).unwrap_or((rest, ""));
        items.extend(Some(item.trim().to_string()).filter(|item| !item.is_empty()));
        rest = after.trim_start();
    }
    items
}

/// The list as [`items`] reads it.
pub fn typed(items: &[String]) -> String {
    let item = |item: &String| if item.contains(SEPARATORS) { format!("\"{item}\"") } else { item.clone() };
    Vec::from_iter(items.iter().map(item)).join(", ")
}

/// The language has no escapes, so a text is put in the sort of quote that it lacks.
pub(crate) fn literal(text: &str) -> Result<String, String> {
    match (text.contains('"'), text.contains('\'')) {
        (false, _) => Ok(format!("\"{text}\"")),
        (true, false) => Ok(format!("'{text}'")),
        (true, true) => Err("A text cannot have both kinds of quotation mark. Take one kind out.".into()),
    }
}

pub(crate) fn list_literal(items: &[String]) -> Result<String, String> {
    let literals = items.iter().map(|item| literal(item)).collect::<Result<Vec<_>, _>>()?;
    Ok(format!("[{}]", literals.join(", ")))
}

/// The texts or numbers of a literal, or of a list of literals.
pub(crate) fn of_literal(expr: &Expr) -> Option<Vec<String>> {
    let one = |expr: &Expr| match &expr.form {
        Form::Literal(Value::Text(text)) => Some(text.to_string()),
        Form::Literal(Value::Integer(number)) => Some(number.to_string()),
        _ => None,
    };
    match &expr.form {
        Form::List(members) => members.iter().map(one).collect(),
        _ => one(expr).map(|only| vec![only]),
    }
}

/// A template that gives exactly this text.
pub(crate) fn as_template(text: &str) -> String {
    text.replace("${", "$${")
}

pub(crate) fn of_template(template: &str) -> String {
    template.replace("$${", "${")
}

/// As a label or a tier is stored.
pub(crate) fn folded(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase()
}

pub(crate) fn quoted(text: &str) -> String {
    format!("“{text}”")
}
