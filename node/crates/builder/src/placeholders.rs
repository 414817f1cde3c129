//! The holes of a text under names that need no manual, such as `{case number}`.

/// Each name, with the hole that it stands for. No hole can be null.
pub const PLACEHOLDERS: [(&str, &str); 7] = [
    ("{customer name}", "${event.customer.name ?? event.from_name ?? \"there\"}"),
    ("{case number}", "${event.case.number}"),
    ("{subject}", "${event.subject}"),
    ("{sender}", "${event.from ?? \"\"}"),
    ("{next opening time}", "${event.next_open}"),
    ("{mailbox}", "${event.mailbox_address}"),
    ("{rating link}", "${event.case.rating_url}"),
];

/// The template for a typed text. An author's own `${…}` passes as it is.
///
/// A name that looks like a placeholder and is none is refused, since a customer would be sent it as it stands.
pub fn to_template(typed: &str) -> Result<String, String> {
    let mut pieces = typed.split('{');
    let mut template = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let is_a_name =
            |name: &str| !name.trim().is_empty() && name.chars().all(|c| c.is_alphabetic() || " _'’".contains(c));
        let named = piece.split_once('}').filter(|(name, _)| is_a_name(name) && !template.ends_with('$'));
        let Some((name, rest)) = named else {
            template += &format!("{{{piece}");
            continue;
        };
        let wanted = format!("{{{}}}", crate::values::folded(name));
        let Some((_, hole)) = PLACEHOLDERS.iter().find(|(known, _)| *known == wanted) else {
            let known = PLACEHOLDERS.map(|(known, _)| known).join(", ");
            return Err(format!("{{{name}}} cannot be filled in. These can: {known}."));
        };
        template += &format!("{hole}{rest}");
    }
    Ok(template)
}

pub fn of_template(template: &str) -> String {
    PLACEHOLDERS.iter().fold(template.into(), |text, (name, hole)| text.replace(hole, name))
}
