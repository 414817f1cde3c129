//! LMTP delivery until each reply is at its gate: beside the better of Dovecot's two stores, and with many rules.

use super::{dovecot, load::LOADS, node::Node, rules::USUAL_COUNT, side_by_side};
use crate::Result;

const MANY_RULES: usize = 200;

pub(super) fn run() -> Result {
    for (messages, connections) in LOADS {
        let ours =
            |rules| Node::with_rules(None, rules).and_then(|node| node.rate(&node.serve()?, messages, connections));
        let theirs =
            || Ok(dovecot::rate("sdbox", messages, connections)?.max(dovecot::rate("maildir", messages, connections)?));
        let (usual, theirs) = side_by_side(5, || ours(USUAL_COUNT), theirs)?;
        println!(
            "delivery, {connections} at once: {usual:.0} a second against Dovecot's {theirs:.0}, {:.1}x",
            usual / theirs
        );
        let (many, usual) = side_by_side(3, || ours(MANY_RULES), || ours(USUAL_COUNT))?;
        println!("with {MANY_RULES} rules: {many:.0} a second, {:.2}x the rate with {USUAL_COUNT}", many / usual);
    }
    Ok(())
}
