//! LMTP delivery with the worked example run to its gate, beside the better of Dovecot's two stores.

use super::{dovecot, load::LOADS, node::Node, side_by_side};
use crate::Result;

pub(super) fn run() -> Result {
    for (messages, connections) in LOADS {
        let ours = || Node::new().and_then(|node| node.rate(&node.serve()?, messages, connections));
        let theirs =
            || Ok(dovecot::rate("sdbox", messages, connections)?.max(dovecot::rate("maildir", messages, connections)?));
        let (ours, theirs) = side_by_side(3, ours, theirs)?;
        println!(
            "delivery, {connections} at once: {ours:.0} a second against Dovecot's {theirs:.0}, {:.1}x",
            ours / theirs
        );
    }
    Ok(())
}
