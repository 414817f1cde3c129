//! `/metrics`, in Prometheus's text format.

use mailda_commands::metrics::Metric;

pub(crate) const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(crate) fn text(metrics: &[Metric]) -> String {
    let mut text = String::new();
    for Metric { name, help, samples } in metrics {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        text += &format!("# HELP mailda_{name} {help}\n# TYPE mailda_{name} {kind}\n");
        for (labels, value) in samples {
            let labels = Vec::from_iter(labels.iter().map(|(label, value)| format!("{label}=\"{}\"", escaped(value))));
            let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
            text += &format!("mailda_{name}{labels} {value}\n");
        }
    }
    text
}

fn escaped(value: &str) -> String {
    value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
