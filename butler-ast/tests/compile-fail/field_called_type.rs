#![allow(unused)]
#[path = "../../src/kinds/describe.rs"]
mod describe;
use describe::*;

describe_kinds! {
    /// Forwards.
    Forward = "forward", price None, needs Propose {
        /// A field.
        value = "type": Text,
    }
}

fn main() {}
