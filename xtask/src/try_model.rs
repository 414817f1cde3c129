//! Runs Mailda beside a real OpenAI-compatible server: conda-forge's llama.cpp, serving SmolLM2-360M-Instruct. Needs
//! `micromamba` and `curl`. What it installs and downloads stays in `target/model`.

use crate::{Result, cargo, root};
use serde_json::Value;
use std::{
    env,
    fs::{self, File},
    io::Write,
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const SOURCE: &str = "https://huggingface.co/HuggingFaceTB/SmolLM2-360M-Instruct/resolve/main";
const HOST: &str = "127.0.0.1";
const PORT: &str = "8080";
const PATIENCE: Duration = Duration::from_secs(120);
const DEFAULT_ARGUMENTS: [&str; 4] = ["simulate", "docs/examples-with-services/triage.yaml", "xtask/mail", "--live"];

pub(crate) fn run(arguments: &[String]) -> Result {
    let folder = root().canonicalize()?.join("target/model");
    fs::create_dir_all(&folder)?;
    let programs = install(&folder)?;
    let model = model(&folder, &programs)?;
    let _server = Server::start(&programs, &model, &folder.join("server.log"))?;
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

/// Has `make` write the file unless it exists. It writes under another name, so that an interrupted step runs again.
fn once(file: &Path, make: impl FnOnce(&Path) -> Result) -> Result {
    if !file.exists() {
        eprintln!("making {}", file.display());
        let partial = file.with_extension("partial");
        make(&partial)?;
        fs::rename(partial, file)?;
    }
    Ok(())
}

/// The folder of llama.cpp's programs.
fn install(folder: &Path) -> Result<PathBuf> {
    let prefix = folder.join("llama");
    // A conda environment cannot be renamed, so a file beside it says that it is whole.
    once(&folder.join("llama.installed"), |mark| {
        // Left to choose, the solver may take a CUDA build, which is gigabytes.
        let package = if cfg!(target_os = "linux") { "llama.cpp=*=cpu*" } else { "llama.cpp" };
        let create = ["create", "--yes", "--override-channels", "--channel", "conda-forge", package, "--prefix"];
        finish(Command::new("micromamba").args(create).arg(&prefix))?;
        Ok(fs::write(mark, "")?)
    })?;
    Ok(prefix.join("bin"))
}

/// The model as an 8-bit GGUF file.
fn model(folder: &Path, programs: &Path) -> Result<PathBuf> {
    let model = folder.join("smollm2-360m-instruct-q8_0.gguf");
    once(&model, |quantized| {
        let source = folder.join("source");
        fs::create_dir_all(&source)?;
        for name in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"] {
            once(&source.join(name), |file| {
                let options = ["--fail", "--location", "--progress-bar", "--retry", "3", "--output"];
                finish(Command::new("curl").args(options).arg(file).arg(format!("{SOURCE}/{name}")))
            })?;
        }
        let (converted, log) = (folder.join("bf16.gguf"), folder.join("quantize.log"));
        convert(&source, &converted)?;
        let mut quantize = Command::new(programs.join("llama-quantize"));
        finish(quantize.arg(&converted).arg(quantized).arg("Q8_0").stdout(Stdio::null()).stderr(File::create(&log)?))
            .map_err(|error| format!("{error}. See {}.", log.display()))?;
        Ok(fs::remove_file(converted)?)
    })?;
    Ok(model)
}

/// A `llama-server`, which is stopped when dropped. It shares this process group, so Ctrl-C stops it too.
struct Server(Child);

impl Server {
    fn start(programs: &Path, model: &Path, log: &Path) -> Result<Self> {
        let address = format!("{HOST}:{PORT}");
        // Another server there would answer for the health of this one.
        TcpListener::bind(&address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
        let output = File::create(log)?;
        let mut command = Command::new(programs.join("llama-server"));
        command.arg("--model").arg(model);
        command.args(["--host", HOST, "--port", PORT, "--ctx-size", "4096", "--alias", "small"]);
        let mut server = Self(command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()?);
        let mut health = Command::new("curl");
        health.args(["--fail", "--noproxy", "*", "--max-time", "2"]).arg(format!("http://{address}/health"));
        let started = Instant::now();
        while !health.output().map_err(|error| format!("cannot run curl: {error}"))?.status.success() {
            if let Some(status) = server.0.try_wait()? {
                return Err(format!("llama-server ended ({status}). See {}.", log.display()).into());
            }
            if started.elapsed() > PATIENCE {
                return Err(format!("llama-server is not ready after {PATIENCE:?}. See {}.", log.display()).into());
            }
            thread::sleep(Duration::from_millis(200));
        }
        eprintln!("serving `small` at http://{address}/v1");
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

// GGUF's codes for the types of settings, and then for those of tensors.
const U32: u32 = 4;
const I32: u32 = 5;
const F32: u32 = 6;
const BOOL: u32 = 7;
const STRING: u32 = 8;
const ARRAY: u32 = 9;
const TENSOR_F32: u32 = 0;
const TENSOR_BF16: u32 = 30;
const ALIGNMENT: usize = 32;

/// Writes the model in `source` as GGUF, version 3. llama.cpp's own converter is not in conda-forge's package, and
/// needs PyTorch. This one knows only SmolLM2: the Llama architecture, in bfloat16, with a byte-pair vocabulary.
fn convert(source: &Path, target: &Path) -> Result {
    let config = json(&source.join("config.json"))?;
    let settings = settings(source, &config)?;
    let head_rows = number(&config["hidden_size"])? / number(&config["num_attention_heads"])?;
    let weights = fs::read(source.join("model.safetensors"))?;
    let cut_short = "model.safetensors is cut short";
    let (length, rest) = weights.split_first_chunk().ok_or(cut_short)?;
    let (index, data) = rest.split_at_checked(u64::from_le_bytes(*length).try_into()?).ok_or(cut_short)?;
    let mut tensors: serde_json::Map<String, Value> = serde_json::from_slice(index)?;
    tensors.remove("__metadata__");

    let mut header = [&b"GGUF"[..], &3_u32.to_le_bytes(), &size(tensors.len()), &size(settings.len())].concat();
    for (key, kind, value) in settings {
        header.extend([string(key), kind.to_le_bytes().into(), value].concat());
    }
    let mut body = Vec::new();
    for (name, tensor) in &tensors {
        if tensor["dtype"] != "BF16" {
            return Err(format!("{name} is not in bfloat16").into());
        }
        let (name, offsets) = (tensor_name(name)?, &tensor["data_offsets"]);
        let bytes = data.get(number(&offsets[0])?..number(&offsets[1])?).ok_or(cut_short)?;
        let shape = list(&tensor["shape"])?.iter().map(number).collect::<Result<Vec<_>>>()?;
        header.extend(string(&name));
        header.extend(u32::try_from(shape.len())?.to_le_bytes());
        header.extend(shape.iter().rev().flat_map(|&extent| size(extent)));
        header.extend(if shape.len() == 1 { TENSOR_F32 } else { TENSOR_BF16 }.to_le_bytes());
        header.extend(size(body.len()));
        match shape[..] {
            // llama.cpp wants norms in 32 bits, of which a bfloat16 is the upper half.
            [_] => body.extend(bytes.chunks_exact(2).flat_map(|half| [0, 0, half[0], half[1]])),
            // The rotary embedding pairs a head's two halves in Transformers, and neighbouring rows in llama.cpp.
            [_, columns] if name.contains("attn_q") || name.contains("attn_k") => {
                let row = 2 * columns;
                for head in bytes.chunks_exact(head_rows * row) {
                    let (upper, lower) = head.split_at(head.len() / 2);
                    for (first, second) in upper.chunks(row).zip(lower.chunks(row)) {
                        body.extend_from_slice(first);
                        body.extend_from_slice(second);
                    }
                }
            }
            _ => body.extend_from_slice(bytes),
        }
        body.resize(body.len().next_multiple_of(ALIGNMENT), 0);
    }
    header.resize(header.len().next_multiple_of(ALIGNMENT), 0);
    let mut file = File::create(target)?;
    file.write_all(&header)?;
    Ok(file.write_all(&body)?)
}

/// The key, type and encoded value of each setting.
fn settings(source: &Path, config: &Value) -> Result<Vec<(&'static str, u32, Vec<u8>)>> {
    let tokenizer = json(&source.join("tokenizer.json"))?;
    let vocabulary = tokenizer["model"]["vocab"].as_object().ok_or("tokenizer.json has no vocabulary")?;
    let mut tokens = vocabulary.iter().map(|(token, id)| Ok((number(id)?, token))).collect::<Result<Vec<_>>>()?;
    tokens.sort_unstable();
    let added = list(&tokenizer["added_tokens"])?.iter().map(|token| number(&token["id"]));
    let added = added.collect::<Result<Vec<_>>>()?;
    // 3 is a control token, and 1 an ordinary one.
    let kinds = tokens.iter().map(|(id, _)| if added.contains(id) { 3_i32 } else { 1 }.to_le_bytes().into());
    let merges = list(&tokenizer["model"]["merges"])?.iter().map(text).collect::<Result<_>>()?;
    let template = text(&json(&source.join("tokenizer_config.json"))?["chat_template"])?;
    let whole = |key: &str| -> Result<Vec<u8>> { Ok(u32::try_from(number(&config[key])?)?.to_le_bytes().into()) };
    let real = |key: &str| -> Result<Vec<u8>> {
        Ok((config[key].as_f64().ok_or(format!("config.json has no {key}"))? as f32).to_le_bytes().into())
    };
    Ok(vec![
        ("general.architecture", STRING, string("llama")),
        ("llama.block_count", U32, whole("num_hidden_layers")?),
        ("llama.context_length", U32, whole("max_position_embeddings")?),
        ("llama.embedding_length", U32, whole("hidden_size")?),
        ("llama.feed_forward_length", U32, whole("intermediate_size")?),
        ("llama.attention.head_count", U32, whole("num_attention_heads")?),
        ("llama.attention.head_count_kv", U32, whole("num_key_value_heads")?),
        ("llama.attention.layer_norm_rms_epsilon", F32, real("rms_norm_eps")?),
        ("llama.rope.freq_base", F32, real("rope_theta")?),
        ("tokenizer.ggml.model", STRING, string("gpt2")),
        ("tokenizer.ggml.pre", STRING, string("smollm")),
        ("tokenizer.ggml.tokens", ARRAY, array(STRING, tokens.iter().map(|(_, token)| string(token)).collect())),
        ("tokenizer.ggml.token_type", ARRAY, array(I32, kinds.collect())),
        ("tokenizer.ggml.merges", ARRAY, array(STRING, merges)),
        ("tokenizer.ggml.bos_token_id", U32, whole("bos_token_id")?),
        ("tokenizer.ggml.eos_token_id", U32, whole("eos_token_id")?),
        ("tokenizer.ggml.add_bos_token", BOOL, vec![0]),
        ("tokenizer.chat_template", STRING, template),
    ])
}

/// What llama.cpp calls the tensor that Transformers calls `name`.
fn tensor_name(name: &str) -> Result<String> {
    let (block, part) = match name.strip_prefix("model.layers.").and_then(|rest| rest.split_once('.')) {
        Some((layer, part)) => (format!("blk.{layer}."), part),
        None => (String::new(), name),
    };
    let part = match part {
        "model.embed_tokens.weight" => "token_embd",
        "model.norm.weight" => "output_norm",
        "input_layernorm.weight" => "attn_norm",
        "self_attn.q_proj.weight" => "attn_q",
        "self_attn.k_proj.weight" => "attn_k",
        "self_attn.v_proj.weight" => "attn_v",
        "self_attn.o_proj.weight" => "attn_output",
        "post_attention_layernorm.weight" => "ffn_norm",
        "mlp.gate_proj.weight" => "ffn_gate",
        "mlp.up_proj.weight" => "ffn_up",
        "mlp.down_proj.weight" => "ffn_down",
        _ => return Err(format!("unknown tensor {name}").into()),
    };
    Ok(format!("{block}{part}.weight"))
}

fn json(file: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(file)?).map_err(|error| format!("{}: {error}", file.display()))?)
}

fn number(value: &Value) -> Result<usize> {
    Ok(value.as_u64().ok_or_else(|| format!("the model has {value} where a number belongs"))?.try_into()?)
}

fn list(value: &Value) -> Result<&[Value]> {
    Ok(value.as_array().ok_or_else(|| format!("the model has {value} where a list belongs"))?)
}

fn text(value: &Value) -> Result<Vec<u8>> {
    Ok(string(value.as_str().ok_or_else(|| format!("the model has {value} where text belongs"))?))
}

fn size(count: usize) -> [u8; 8] {
    (count as u64).to_le_bytes()
}

fn string(text: &str) -> Vec<u8> {
    [&size(text.len()), text.as_bytes()].concat()
}

fn array(kind: u32, items: Vec<Vec<u8>>) -> Vec<u8> {
    [&kind.to_le_bytes()[..], &size(items.len()), &items.concat()].concat()
}
