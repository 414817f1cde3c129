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

/// Every item of a list, however many pages that takes.
#[macro_export]
macro_rules! whole_list {
    ($visit:expr, $new:expr $(, $field:ident: $value:expr)* $(,)?) => {
        mailda_base::pages::all_pages(|after| {
            $visit.call($crate::request!($new, $($field: $value,)* limit: $crate::visit::MAX_LIMIT, after: after))
        })
    };
}

pub mod fields;
pub mod guard;
pub mod visit;
pub mod widgets;
pub mod words;
