//! Runs Mailda against a real OpenAI-compatible server: one that is already running, or conda-forge's llama.cpp serving
//! a GGUF file. Serving a file needs `micromamba` and `curl`. What this installs and writes stays in `target/model`.

use crate::{Result, cargo, cluster::free_address, root};
use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const USAGE: &str = "usage: cargo xtask try:model MODEL [ARGS]
MODEL is the path of a GGUF file, or the URL of a running server, such as http://127.0.0.1:11434/v1";
const EXAMPLES: &str = "docs/examples-with-services";
const MODEL_DOCUMENT: &str = "model-small.yaml";
const DEFAULT_MODEL_NAME: &str = "small";
const STARTUP_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_ARGUMENTS: [&str; 4] = ["simulate", "target/model/examples/triage.yaml", "xtask/mail", "--live"];

pub(crate) fn run(arguments: &[String]) -> Result {
    let (model, arguments) = arguments.split_first().ok_or(USAGE)?;
    let is_url = model.starts_with("http://") || model.starts_with("https://");
    if !is_url && !Path::new(model).is_file() {
        return Err(format!("there is no file {model}\n{USAGE}").into());
    }
    let folder = root().canonicalize()?.join("target/model");
    fs::create_dir_all(&folder)?;
    let server =
        if is_url { None } else { Some(Server::start(&install(&folder)?, model, &folder.join("server.log"))?) };
    copy_examples(&folder.join("examples"), server.as_ref().map_or(model, |server| &server.url))?;
    let arguments = match arguments {
        [] => DEFAULT_ARGUMENTS.to_vec(),
        given => given.iter().map(String::as_str).collect(),
    };
    match env::var_os("MAILDA_BIN") {
        Some(program) => finish(Command::new(program).args(arguments).current_dir(root())),
        None => cargo(&[&["run", "--release", "-p", "mailda", "--"], &arguments[..]].concat()),
    }
}

fn finish(command: &mut Command) -> Result {
    let program = command.get_program().display().to_string();
    let status = command.status().map_err(|error| format!("cannot run {program}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{program} failed ({status})").into()) }
}

/// Copies the examples to `copy`, with their Model document pointing at `url`.
fn copy_examples(copy: &Path, url: &str) -> Result {
    if copy.exists() {
        fs::remove_dir_all(copy)?;
    }
    fs::create_dir(copy)?;
    for entry in fs::read_dir(root().join(EXAMPLES))? {
        let entry = entry?;
        fs::copy(entry.path(), copy.join(entry.file_name()))?;
    }
    let name = env::var("MAILDA_TRY_MODEL").unwrap_or_else(|_| DEFAULT_MODEL_NAME.into());
    let document = fs::read_to_string(copy.join(MODEL_DOCUMENT))?;
    let rewrite = |line: &str| match line.split_once(':') {
        Some(("url", _)) => format!("url: {}\n", serde_json::Value::from(url)),
        Some(("model", _)) => format!("model: {}\n", serde_json::Value::from(name.as_str())),
        _ => format!("{line}\n"),
    };
    Ok(fs::write(copy.join(MODEL_DOCUMENT), String::from_iter(document.lines().map(rewrite)))?)
}

/// The folder of llama.cpp's programs.
fn install(folder: &Path) -> Result<PathBuf> {
    let prefix = folder.join("llama");
    // An interrupted install leaves a folder behind, so a file beside the folder says that it is whole.
    let mark = folder.join("llama.installed");
    if !mark.exists() {
        // Left to choose, the solver may take a CUDA build, which is gigabytes.
        let package = if cfg!(target_os = "linux") { "llama.cpp=*=cpu*" } else { "llama.cpp" };
        let create = ["create", "--yes", "--override-channels", "--channel", "conda-forge", package, "--prefix"];
        finish(Command::new("micromamba").args(create).arg(&prefix))?;
        fs::write(mark, "")?;
    }
    Ok(prefix.join("bin"))
}

/// A `llama-server`, which is stopped when dropped. It shares this process group, so Ctrl-C stops it too.
struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(programs: &Path, model: &str, log: &Path) -> Result<Self> {
        let address = free_address()?;
        let output = File::create(log)?;
        let mut command = Command::new(programs.join("llama-server"));
        command.arg("--model").arg(model);
        command.args(["--host", &address.ip().to_string(), "--port", &address.port().to_string()]);
        command.args(["--ctx-size", "4096", "--alias", DEFAULT_MODEL_NAME]);
        let process = command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()?;
        let mut server = Self { process, url: format!("http://{address}/v1") };
        let mut health = Command::new("curl");
        health.args(["--fail", "--noproxy", "*", "--max-time", "2"]).arg(format!("http://{address}/health"));
        let started = Instant::now();
        while !health.output().map_err(|error| format!("cannot run curl: {error}"))?.status.success() {
            if let Some(status) = server.process.try_wait()? {
                return Err(format!("llama-server ended ({status}). See {}.", log.display()).into());
            }
            if started.elapsed() > STARTUP_TIMEOUT {
                let log = log.display();
                return Err(format!("llama-server is not ready after {STARTUP_TIMEOUT:?}. See {log}.").into());
            }
            thread::sleep(Duration::from_millis(200));
        }
        eprintln!("serving {model} at {}", server.url);
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
