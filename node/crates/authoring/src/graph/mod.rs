//! A Butler as a picture, with its costs.

pub mod svg;

use butler_ast::{Butler, Step, wording::excerpt};
use std::fmt::Write;
pub use svg::svg;

struct Picture {
    /// Each node's id, and its type with its cost.
    boxes: Vec<[String; 2]>,
    /// Those into a node come before those out of it.
    arrows: Vec<Arrow>,
}

struct Arrow {
    from: usize,
    to: usize,
    label: String,
    is_body: bool,
}

impl Picture {
    fn of(butler: &Butler) -> Self {
        let describe = |(index, cost): (usize, &butler_ast::NodeCost)| {
            let price = match (cost.price, cost.times) {
                (0, _) => String::new(),
                (price, 1) => format!(" · {price}"),
                (price, times) => format!(" · {price} × {times} = {}", cost.total),
            };
            [
                format!("{}{}", if index == butler.entry() { "▸ " } else { "" }, excerpt(&cost.node)),
                format!("{}{price}", cost.kind),
            ]
        };
        let mut arrows: Vec<Arrow> = Vec::new();
        for &from in butler.order() {
            for edge in butler.edges(from) {
                let label = match (&butler.nodes()[from].step, edge.case, edge.repeats) {
                    (Step::Switch { cases, .. }, Some(case), _) => {
                        excerpt(&cases[case].equals).replace(char::is_control, " ")
                    }
                    (_, _, Some(bound)) => format!("each, up to {bound}"),
                    _ if edge.field == "next" => String::new(),
                    _ => edge.field.into(),
                };
                match arrows.last_mut().filter(|last| (last.from, last.to, last.is_body) == (from, edge.to, false)) {
                    Some(last) => last.label = excerpt(&format!("{}, {label}", last.label)).into_owned(),
                    None => arrows.push(Arrow { from, to: edge.to, label, is_body: edge.repeats.is_some() }),
                }
            }
        }
        Self { boxes: butler.bill().nodes.iter().enumerate().map(describe).collect(), arrows }
    }
}

pub fn mermaid(butler: &Butler) -> String {
    let escape = |text: &str| -> String {
        text.chars()
            .map(|c| {
                if c.is_alphanumeric() || " .,_·×=▸".contains(c) {
                    c.to_string()
                } else {
                    format!("#{};", u32::from(c))
                }
            })
            .collect()
    };
    let picture = Picture::of(butler);
    let mut out = format!("flowchart TD\n  %% costs at most {} units\n", butler.cost());
    for (index, [id, about]) in picture.boxes.iter().enumerate() {
        _ = writeln!(out, "  n{index}[\"{}<br>{}\"]", escape(id), escape(about));
    }
    for Arrow { from, to, label, is_body } in &picture.arrows {
        let label = if label.is_empty() { String::new() } else { format!("|\"{}\"|", escape(label)) };
        _ = writeln!(out, "  n{from} {}{label} n{to}", if *is_body { "-.->" } else { "-->" });
    }
    out
}

pub fn dot(butler: &Butler) -> String {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let picture = Picture::of(butler);
    let mut out = format!(
        "digraph butler {{\n  label=\"costs at most {} units\";\n  node [shape=box, style=rounded];\n",
        butler.cost()
    );
    for (index, [id, about]) in picture.boxes.iter().enumerate() {
        _ = writeln!(out, "  n{index} [label=\"{}\\n{}\"];", escape(id), escape(about));
    }
    for Arrow { from, to, label, is_body } in &picture.arrows {
        _ = writeln!(
            out,
            "  n{from} -> n{to} [label=\"{}\"{}];",
            escape(label),
            if *is_body { ", style=dashed" } else { "" }
        );
    }
    out + "}\n"
}
