//! Checks and prices a Butler: `cargo run --example price -- FILE`.

use butler_ast::{Format, check};
use std::{error::Error, path::PathBuf, process::ExitCode};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name a Butler's file")?);
    match check(&std::fs::read_to_string(&path)?, Format::of_path(&path).unwrap_or(Format::Yaml)) {
        Ok(butler) => {
            for node in butler.bill().nodes {
                println!("{}: {} × {}", node.node, node.price, node.times);
            }
            println!("{} costs at most {}, and is {}", butler.name(), butler.cost(), butler.ast_sha256());
            Ok(ExitCode::SUCCESS)
        }
        Err(findings) => {
            findings.iter().for_each(|finding| eprintln!("{finding}\n  {}", finding.fix));
            Ok(ExitCode::FAILURE)
        }
    }
}
