//! Source text to a tree. Both formats give the same tree, so nothing above this module knows which was read.

mod builder;
mod comments;
mod faults;
mod format;
mod json;
mod json_spans;
mod map;
mod read;
mod tree;
mod yaml;

pub(crate) use builder::Builder;
pub use comments::{CUT_SHORT, as_published, values_cut_short};
pub use format::Format;
pub use map::SourceMap;
pub use read::read_value;
pub(crate) use read::{parse, without_bom};
pub(crate) use tree::{Item, Tree, Value};
