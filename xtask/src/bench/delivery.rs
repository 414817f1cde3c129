//! LMTP delivery with the worked example run to its gate, beside the better of Dovecot's two stores.

use super::{
    dovecot,
    load::LOADS,
    node::{EXAMPLE, Node},
    side_by_side,
};
use crate::Result;

const BUTLERS: [(&str, &str); 2] = [("v1", EXAMPLE), ("v2", "node/tests/sales-enquiries-v2.yaml")];

pub(super) fn run() -> Result {
    for ((version, butler), (messages, connections)) in BUTLERS.into_iter().flat_map(|it| LOADS.map(|load| (it, load)))
    {
        let ours = || Node::running(butler).and_then(|node| node.rate(&node.serve()?, messages, connections));
        let theirs =
            || Ok(dovecot::rate("sdbox", messages, connections)?.max(dovecot::rate("maildir", messages, connections)?));
        let (ours, theirs) = side_by_side(5, ours, theirs)?;
        println!(
            "delivery with {version}, {connections} at once: {ours:.0} a second against Dovecot's {theirs:.0}, {:.1}x",
            ours / theirs
        );
    }
    Ok(())
}
