//! What the console's pages are made of: a signed-in user's request, and the widgets and words that they share.

/// A request, with some of its options given.
#[macro_export]
macro_rules! request {
    ($new:expr, $($field:ident: $value:expr),+ $(,)?) => {{
        let mut request = $new;
        $(request.$field = $value;)+
        request
    }};
}

pub mod fields;
pub mod guard;
pub mod visit;
pub mod widgets;
pub mod words;
