//! `try:sorter`: how often a Sorter is right on a data set, and whether it keeps its bound there.

use super::sorting::{Desk, Row};
use crate::{Result, cluster::free_address, e2e::run as run_program, root};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use std::{
    collections::BTreeSet,
    env,
    net::TcpStream,
    path::Path,
    process::{Child, Command},
    thread,
    time::Duration,
};

const USAGE: &str = "usage: cargo xtask try:sorter TRAIN.csv TEST.csv DRAWS [EMBEDDINGS]
Each file has the columns `text` and `category`, in that order. DRAWS is how many random desks to make of them.
EMBEDDINGS is `minilm`, or the URL of a server whose model MAILDA_TRY_MODEL names.";
const FROM_PYPI: [&str; 3] = ["onnxruntime==1.32.*", "tokenizers==0.23.*", "huggingface_hub==2.*"];
/// Model-labelled. Each is a complaint that uses the words of its category, which is one of BANKING77's.
const COMPLAINTS: &str = "xtask/sorting/complaints.csv";
const FEW: usize = 10;
const FEW_DRAWS: u64 = 5;
const BOUND: f64 = 0.02;

type Embeddings<'a> = Option<(&'a str, &'a str)>;

pub(crate) fn run(arguments: &[String]) -> Result {
    let [train, test, draws, embeddings @ ..] = arguments else { return Err(USAGE.into()) };
    let [train, test] = [read(train.as_ref())?, read(test.as_ref())?];
    let draws = draws.parse().map_err(|_| USAGE)?;
    super::build()?;
    let server = embeddings.first().filter(|given| *given == "minilm").map(|_| MiniLm::start()).transpose()?;
    let url = server.as_ref().map(|server| &server.url).or(embeddings.first());
    let model = env::var("MAILDA_TRY_MODEL").unwrap_or("all-MiniLM-L6-v2".into());
    let embeddings = url.map(|url| (url.as_str(), model.as_str()));

    println!("right guesses, from all examples: {:.1}%", accuracy(&train, &test, embeddings)?);
    let with_few = (0..FEW_DRAWS).map(|seed| accuracy(&few_of_each(&train, seed), &test, embeddings));
    let mean = with_few.sum::<Result<f64>>()? / FEW_DRAWS as f64;
    println!("right guesses, from {FEW} of each, as the mean of {FEW_DRAWS} draws: {mean:.1}%");

    let rows = [train, test].concat();
    let complaints = read(&root().join(COMPLAINTS))?;
    let mut tally = Tally::default();
    (0..draws).try_for_each(|seed| tally.try_desk(&rows, &complaints, seed, embeddings))?;
    tally.print();
    Ok(())
}

fn read(file: &Path) -> Result<Vec<Row>> {
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record?;
        Ok((record.get(0).ok_or(USAGE)?.trim().into(), record.get(1).ok_or(USAGE)?.to_lowercase()))
    };
    csv::Reader::from_path(file)?.into_records().map(row).collect()
}

fn categories(rows: &[Row]) -> Vec<String> {
    let all = BTreeSet::from_iter(rows.iter().map(|(_, category)| category.clone()));
    all.into_iter().filter(|category| !category.is_empty()).collect()
}

fn few_of_each(rows: &[Row], seed: u64) -> Vec<Row> {
    let mut rows = rows.to_vec();
    rows.shuffle(&mut StdRng::seed_from_u64(seed));
    let of = |category: &String| Vec::from_iter(rows.iter().filter(|row| row.1 == *category).take(FEW).cloned());
    categories(&rows).iter().flat_map(of).collect()
}

/// The `guess` or the `choice` for each row, or `""`.
fn sort(desk: &Desk, rows: &[Row], field: &str) -> Result<Vec<String>> {
    let answer = desk.call("try", rows)?;
    let items = answer["items"].as_array().ok_or("`sorter try` gave no items")?;
    Ok(items.iter().map(|item| item[field].as_str().unwrap_or_default().into()).collect())
}

fn accuracy(train: &[Row], test: &[Row], embeddings: Embeddings) -> Result<f64> {
    let desk = Desk::new(&categories(train), embeddings)?;
    desk.call("teach", train)?;
    let right = sort(&desk, test, "guess")?.iter().zip(test).filter(|(guess, row)| **guess == row.1).count();
    Ok(100.0 * right as f64 / test.len() as f64)
}

#[derive(Default)]
struct Count {
    hits: usize,
    of: usize,
}

impl Count {
    fn add(&mut self, outcomes: impl IntoIterator<Item = bool>) {
        for is_a_hit in outcomes {
            self.hits += usize::from(is_a_hit);
            self.of += 1;
        }
    }

    fn share(&self) -> f64 {
        self.hits as f64 / self.of.max(1) as f64
    }
}

#[derive(Default)]
struct Tally {
    answered: Count,
    wrong: Count,
    over_the_bound: Count,
    alike_in_a_letter: Count,
    pairs_answered: Count,
    complaints_answered: Count,
}

impl Tally {
    /// A third of the categories have an answer, and are half of the mail. Three quarters of that mail is taught.
    fn try_desk(&mut self, rows: &[Row], complaints: &[Row], seed: u64, embeddings: Embeddings) -> Result {
        let mut random = StdRng::seed_from_u64(seed);
        let mut answers = categories(rows);
        answers.shuffle(&mut random);
        answers.truncate(answers.len().div_euclid(3).max(1));
        let (mut mail, mut others): (Vec<_>, Vec<_>) = rows.iter().cloned().partition(|row| answers.contains(&row.1));
        others.shuffle(&mut random);
        mail.extend(others.into_iter().take(mail.len()).map(|(text, _)| (text, String::new())));
        mail.shuffle(&mut random);
        let (future, past) = mail.split_at(mail.len() / 4);

        let desk = Desk::new(&answers, embeddings)?;
        desk.call("teach", past)?;
        let choices = sort(&desk, future, "choice")?;
        let outcomes = || choices.iter().zip(future.iter().map(|(_, category)| category));
        self.answered.add(outcomes().filter(|(_, right)| !right.is_empty()).map(|(choice, right)| choice == right));
        let errors = || outcomes().filter(|(choice, _)| !choice.is_empty()).map(|(choice, right)| choice != right);
        let mut wrong = Count::default();
        wrong.add(errors());
        self.wrong.add(errors());
        self.over_the_bound.add([wrong.share() > BOUND]);

        let letters = sort(&desk, &Vec::from_iter(future.iter().map(as_a_letter)), "choice")?;
        self.alike_in_a_letter.add(letters.iter().zip(&choices).map(|(in_a_letter, alone)| in_a_letter == alone));
        let pairs = future.as_chunks().0.iter().filter(|[first, second]| first.1 != second.1);
        let pairs = Vec::from_iter(pairs.map(|[first, second]| (format!("{} {}", first.0, second.0), String::new())));
        self.pairs_answered.add(sort(&desk, &pairs, "choice")?.iter().map(|choice| !choice.is_empty()));
        let choices = sort(&desk, complaints, "choice")?;
        let tempting = choices.iter().zip(complaints).filter(|(_, (_, category))| answers.contains(category));
        self.complaints_answered.add(tempting.map(|(choice, _)| !choice.is_empty()));
        Ok(())
    }

    fn print(&self) {
        let counts = [
            ("common questions that were answered", &self.answered),
            ("answers that were wrong", &self.wrong),
            ("desks with more wrong than the bound", &self.over_the_bound),
            ("questions that fared the same in a letter", &self.alike_in_a_letter),
            ("two questions at once that were answered", &self.pairs_answered),
            ("complaints in an answer's words that were answered", &self.complaints_answered),
        ];
        for (name, count) in counts {
            println!("{name}: {:.1}%, or {} of {}", count.share() * 100.0, count.hits, count.of);
        }
    }
}

fn as_a_letter((text, category): &Row) -> Row {
    let letter = format!("Dear Sir or Madam,\n\n{text}\n\nKind regards\nMira Lind\nCard Transfers Ltd, 1 High Street");
    (letter, category.clone())
}

/// `xtask/sorting/embedding_server.py`, which is stopped when dropped. What it installs stays in `target/embeddings`.
struct MiniLm {
    process: Child,
    url: String,
}

impl MiniLm {
    fn start() -> Result<Self> {
        let folder = root().canonicalize()?.join("target/embeddings");
        run_program("python3", &["-m", "venv", &folder.to_string_lossy()])?;
        run_program(folder.join("bin/pip"), &[&["install", "--quiet"][..], &FROM_PYPI].concat())?;
        let address = free_address()?;
        let mut command = Command::new(folder.join("bin/python"));
        command.arg(root().join("xtask/sorting/embedding_server.py")).arg(address.port().to_string());
        let process = command.arg(folder.join("vectors.db")).spawn()?;
        let mut server = Self { process, url: format!("http://{address}/v1") };
        // It listens once it has downloaded the model.
        while TcpStream::connect(address).is_err() {
            if let Some(status) = server.process.try_wait()? {
                return Err(format!("the embedding server ended ({status})").into());
            }
            thread::sleep(Duration::from_millis(200));
        }
        Ok(server)
    }
}

impl Drop for MiniLm {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
