//! How `mailda check` grows with ten times the nodes.

use super::{butler, node::binary, peak_mebibytes, side_by_side};
use crate::Result;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
    time::Instant,
};

const FEW: usize = 1000;

fn node(shape: &str, n: usize) -> Value {
    let id = format!("n{n}");
    let next = format!("n{}", n + 1);
    match shape {
        "a chain" => json!({"id": id, "type": "join", "next": next}),
        "nested loops" => {
            json!({"id": id, "type": "foreach", "over": "${org.a}", "as": "i", "maxItems": 1, "body": next})
        }
        "many bindings" => {
            let value = format!("${{steps.v{}??1}}", n / 2);
            json!({"id": id, "type": "transform", "as": format!("v{n}"), "value": value, "next": next})
        }
        _ => json!({"id": id, "type": "guard", "when": "event.subjcet", "then": next}),
    }
}

/// Seconds and peak memory. The process is held open by a second file, on standard input, while its memory is read.
fn check(file: &Path) -> Result<(f64, f64)> {
    let started = Instant::now();
    let mut process =
        binary().args(["check", "--json"]).arg(file).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    BufReader::new(process.stdout.take().ok_or("no output")?).read_line(&mut String::new())?;
    let measured = (started.elapsed().as_secs_f64(), peak_mebibytes(process.id())?);
    process.wait()?;
    Ok(measured)
}

pub(super) fn run() -> Result {
    let folder = tempfile::tempdir()?;
    for shape in ["a chain", "nested loops", "many bindings", "many findings"] {
        let [few, many] = [FEW, 10 * FEW].map(|count| (count, folder.path().join(format!("{count}.json"))));
        for (count, file) in [&few, &many] {
            let nodes: Vec<_> = (0..*count)
                .map(|n| node(shape, n))
                .chain([json!({"id": format!("n{count}"), "type": "join"})])
                .collect();
            std::fs::write(file, butler(nodes).to_string())?;
        }
        let (slow, fast) = side_by_side(15, || Ok(check(&many.1)?.0), || Ok(check(&few.1)?.0))?;
        let large = check(&many.1)?.1;
        let small = check(&few.1)?.1;
        println!(
            "check, {shape}: {:.0} ms and {large:.0} MiB; {:.1}x the time and {:.1}x the memory of {FEW} nodes",
            slow * 1e3,
            slow / fast,
            large / small
        );
    }
    Ok(())
}
