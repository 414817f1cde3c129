#![allow(unused)]
#[path = "../../src/kinds/describe.rs"]
mod describe;
use describe::*;

describe_kinds! {
    /// Forwards.
    Forward = "forward", needs Propose {
        /// A field.
        value = "value": Text,
    }
}

fn main() {}
