//! Draws a picture that `layout-rs` has laid out. Its own writer uses inline styles, which the console's CSP forbids.

use super::Picture;
use budgets::{REPORT_MAX_GRAPH_EDGE_ROWS, REPORT_MAX_GRAPH_NODES, REPORT_MAX_UNTANGLED_EDGE_ROWS};
use butler_ast::Butler;
use contract::Refusal;
use layout::{
    core::{
        base::Orientation,
        format::{ClipHandle, RenderBackend},
        geometry::Point,
        style::StyleAttr,
    },
    std_shapes::shapes::{Arrow, Element, ShapeKind},
    topo::layout::VisualGraph,
};
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

const INK: &str = "#1f2933";
const LINE: &str = "#7b8794";
const MARK: &str = "#0b6e5f";
const CHARACTER_WIDTH: f64 = 7.6;
const MARGIN: f64 = 12.0;
const USE_GRAPHVIZ: &str = "Use `mailda graph --format dot`, and draw it with Graphviz.";

/// `path` is the ids of the nodes that a run entered, which are marked with the edges between them.
pub fn svg(butler: &Butler, path: &[&str]) -> Result<Markup, Refusal> {
    let picture = Picture::of(butler);
    let size = picture.boxes.len().max(picture.arrows.len() / 2);
    if size > REPORT_MAX_GRAPH_NODES.size() {
        let ask = format!("the picture would have {} nodes and {} edges", picture.boxes.len(), picture.arrows.len());
        return Err(Refusal::over_budget(REPORT_MAX_GRAPH_NODES, ask, USE_GRAPHVIZ));
    }
    let edge_rows = edge_rows(&picture);
    if edge_rows > REPORT_MAX_GRAPH_EDGE_ROWS.size() {
        let ask = format!("the picture's edges would cross {edge_rows} rows between them");
        return Err(Refusal::over_budget(REPORT_MAX_GRAPH_EDGE_ROWS, ask, USE_GRAPHVIZ));
    }
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    // The library looks for a cycle by walking every path, and each branch doubles those. It finds none to walk
    // when it does not validate, and gets each edge before those that follow it.
    graph.dag.set_validate(false);
    let add = |(index, lines): (usize, &[String; 2])| {
        let size = Point::new(lines.iter().map(|line| text_width(line)).fold(0.0, f64::max) + 2.0 * MARGIN, 46.0);
        let element = Element::create_with_properties(
            ShapeKind::new_box(""),
            StyleAttr::simple(),
            Orientation::TopToBottom,
            size,
            index.to_string(),
        );
        graph.add_node(without_padding(element))
    };
    let handles: Vec<_> = picture.boxes.iter().enumerate().map(add).collect();
    for (index, arrow) in picture.arrows.iter().enumerate() {
        graph.add_edge(
            Arrow::simple_with_properties(&arrow.label, index.to_string()),
            handles[arrow.from],
            handles[arrow.to],
        );
    }
    let ids: Vec<_> = butler.nodes().iter().map(|node| node.id.as_str()).collect();
    let mut canvas = Canvas {
        picture: &picture,
        ids,
        path,
        shapes: Vec::new(),
        labels: Vec::new(),
        least: Point::splat(f64::MAX),
        most: Point::splat(f64::MIN),
    };
    // Untangling costs far more than placing, and a picture with very long edges is past helping.
    let is_tangled = edge_rows > REPORT_MAX_UNTANGLED_EDGE_ROWS.size();
    graph.do_it(false, is_tangled, false, &mut canvas);

    let origin = canvas.least.sub(Point::splat(MARGIN));
    let extent = canvas.most.sub(canvas.least).add(Point::splat(2.0 * MARGIN));
    let width = extent.x.ceil();
    let height = extent.y.ceil();
    Ok(html! {
        svg.graph xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height) font-family="sans-serif"
            font-size="13" text-anchor="middle"
            viewBox={(origin.x.floor()) " " (origin.y.floor()) " " (width) " " (height)}
        {
            title {
                (butler.name().replace(char::is_control, " ")) ", which costs at most " (butler.cost()) " units"
            }
            marker #head viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9"
                markerUnits="userSpaceOnUse" orient="auto"
            {
                path d="M0 1L10 5L0 9z" fill=(LINE) {}
            }
            rect.paper x=(origin.x.floor()) y=(origin.y.floor()) width=(width) height=(height) fill="#fff" {}
            @for shape in canvas.shapes.iter().chain(&canvas.labels) { (shape) }
        }
    })
}

/// The rows that the edges cross, added up. The library places a point at each, and a label takes a row of its own.
fn edge_rows(picture: &Picture) -> usize {
    let mut rows = vec![0; picture.boxes.len()];
    for arrow in &picture.arrows {
        rows[arrow.to] = rows[arrow.to].max(rows[arrow.from] + 1 + usize::from(!arrow.label.is_empty()));
    }
    picture.arrows.iter().map(|arrow| rows[arrow.to] - rows[arrow.from]).sum()
}

/// The library leaves a wide halo around each box.
fn without_padding(mut element: Element) -> Element {
    let size = element.pos.size(false);
    element.pos = layout::core::geometry::Position::new(Point::zero(), size, Point::zero(), Point::new(36.0, 18.0));
    element
}

fn text_width(text: &str) -> f64 {
    text.width() as f64 * CHARACTER_WIDTH
}

struct Canvas<'a> {
    picture: &'a Picture,
    ids: Vec<&'a str>,
    path: &'a [&'a str],
    shapes: Vec<Markup>,
    /// Drawn last, over the edges that they name.
    labels: Vec<Markup>,
    least: Point,
    most: Point,
}

impl Canvas<'_> {
    fn include(&mut self, point: Point) {
        self.least = Point::new(self.least.x.min(point.x), self.least.y.min(point.y));
        self.most = Point::new(self.most.x.max(point.x), self.most.y.max(point.y));
    }
}

fn index(properties: Option<String>) -> Option<usize> {
    properties?.parse().ok()
}

impl RenderBackend for Canvas<'_> {
    fn draw_rect(&mut self, at: Point, size: Point, _: &StyleAttr, properties: Option<String>, _: Option<ClipHandle>) {
        let Some(node) = index(properties) else { return };
        let [id, about] = &self.picture.boxes[node];
        let taken = self.path.contains(&self.ids[node]);
        let middle = (at.x + size.x / 2.0).round();
        self.include(at);
        self.include(at.add(size));
        self.shapes.push(html! {
            g.node.taken[taken] {
                rect x=(at.x.round()) y=(at.y.round()) width=(size.x.round()) height=(size.y) rx="8" fill="#f5f7fa"
                    stroke=(if taken { MARK } else { LINE }) {}
                text x=(middle) y=(at.y.round() + 19.0) fill=(INK) font-weight="bold" font-size="12" { (id) }
                text.about x=(middle) y=(at.y.round() + 36.0) fill=(INK) font-size="12" { (about) }
            }
        });
    }

    fn draw_text(&mut self, at: Point, text: &str, _: &StyleAttr) {
        if !text.is_empty() {
            let half = Point::new(text_width(text) / 2.0, 0.0);
            self.include(at.sub(half));
            self.include(at.add(half));
            self.labels.push(html! {
                rect.plate x=((at.x - half.x).round()) y=(at.y.round() - 8.0) width=((2.0 * half.x).round()) height="16"
                    fill="#fff" {}
                text.label x=(at.x.round()) y=(at.y.round() + 4.0) fill=(INK) font-size="12" { (text) }
            });
        }
    }

    fn draw_arrow(
        &mut self,
        curve: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        properties: Option<String>,
        _: &str,
    ) {
        let Some(arrow) = index(properties).map(|index| &self.picture.arrows[index]) else { return };
        let from = self.ids[arrow.from];
        let to = self.ids[arrow.to];
        // A loop's `next` is entered after its body, and so is not its neighbour on the path.
        let is_loop = self.picture.arrows.iter().any(|other| other.from == arrow.from && other.is_body);
        let taken = if is_loop {
            self.path.contains(&from) && self.path.contains(&to)
        } else {
            self.path.windows(2).any(|pair| pair == [from, to])
        };
        let mut data = String::new();
        for (position, (first, second)) in curve.iter().enumerate() {
            self.include(*second);
            let (before, between) = [("M", "C"), (" ", " "), ("S", " ")][position.min(2)];
            data += &format!("{before}{:.0} {:.0}{between}{:.0} {:.0}", first.x, first.y, second.x, second.y);
        }
        let dashes = arrow.is_body.then_some("5 4");
        self.shapes.push(html! {
            path.edge.taken[taken] d=(data) fill="none" stroke=(if taken { MARK } else { LINE })
                stroke-dasharray=[dashes] marker-end="url(#head)" {}
        });
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
