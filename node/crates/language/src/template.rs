//! The texts of a Template document, which are filled in from `event` and `params`.

use crate::{
    evaluate::{Evaluator, Inputs},
    fault::{Evaluated, Work},
    lint,
    lint::reads::FieldRead,
    pattern::PatternBudget,
    program::{Compiler, Field},
    remark::{Place, Remark},
    value::Value,
    vocabulary::Vocabulary,
};
use butler_ast::{Finding, SourceMap};

pub struct Template {
    pub subject: Field,
    pub body: Field,
    pub is_markdown: bool,
    slots: usize,
}

pub struct Rendered {
    pub subject: String,
    pub body: String,
    /// The body with its values escaped, if the Template is Markdown.
    pub markdown: Option<String>,
    /// In the units of a run's work.
    pub work: u64,
}

/// What is wrong with its texts, which has yet to be given its place.
pub struct Remarks(pub(crate) Vec<Remark>);

impl Template {
    /// `params` are all different.
    pub fn compile(subject: &str, body: &str, params: &[String], is_published: bool) -> (Self, Remarks) {
        let patterns = if is_published { PatternBudget::unlimited() } else { PatternBudget::new() };
        let mut compiler = Compiler::new(Vocabulary::Template, patterns);
        params.iter().for_each(|name| _ = compiler.slots.of(name));
        let subject = compiler.template("subject", subject);
        let body = compiler.template("body", body);
        lint::lint_template(&[&subject, &body], &compiler.slots, params.len(), &mut compiler.remarks);
        (Self { subject, body, is_markdown: false, slots: compiler.slots.names.len() }, Remarks(compiler.remarks))
    }

    #[must_use]
    pub fn with_markdown(self, is_markdown: bool) -> Self {
        Self { is_markdown, ..self }
    }

    pub fn case_fields(&self) -> Vec<FieldRead> {
        lint::reads::case_fields_of_template(&[&self.subject, &self.body])
    }

    /// `params` are in the order that they were declared.
    pub fn render(&self, event: Value, params: Vec<Value>, most_work: u64) -> Evaluated<Rendered> {
        let inputs = Inputs { event, org: Value::Null, butler: Value::Null };
        let mut work = Work { done: 0, allowed: most_work };
        let mut steps = Vec::from_iter(params.into_iter().map(Some));
        steps.resize(self.slots, None);
        let text = &self.subject.text;
        let mut evaluator = Evaluator { text, inputs: &inputs, steps: &steps, it: None, work: &mut work, trace: None };
        let subject = evaluator.text(&self.subject.expr)?;
        evaluator.text = &self.body.text;
        let body = evaluator.text(&self.body.expr)?;
        let markdown = self.is_markdown.then(|| evaluator.markdown(&self.body.expr)).transpose()?;
        Ok(Rendered { subject, body, markdown, work: work.done })
    }
}

impl Remarks {
    /// `keys` lead to the part of the document that has the texts.
    pub fn locate(self, keys: &[&str], map: &mut SourceMap) -> Vec<Finding> {
        let locate = |Remark { finding, place, .. }| match place {
            Place::Within(key, _, bytes) => finding.at(map.within(&[keys, &[key]].concat(), bytes)),
            Place::Value(_) | Place::Key(_) => finding,
        };
        self.0.into_iter().map(locate).collect()
    }
}
