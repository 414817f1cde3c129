//! Evaluates the templates of one effect, each as what its handler takes.

use super::{Fault, Machine};
use crate::{fault::Evaluated, program::Field, value::Value};
use butler_ast::host::{Evaluate, FieldUse, Gives};

pub(super) struct Operands<'a, 'p> {
    pub(super) machine: &'a mut Machine<'p>,
    pub(super) fields: std::slice::Iter<'p, (Field, Gives, FieldUse)>,
}

impl<'p> Operands<'_, 'p> {
    fn field(&mut self) -> Evaluated<&'p Field> {
        let next = self.fields.next().map(|(field, ..)| field);
        next.ok_or_else(|| Fault::expression("a field was not compiled".into(), "Report it, with the Butler."))
    }

    fn charged_value(&mut self) -> Evaluated<(&'p Field, Value)> {
        let field = self.field()?;
        let value = self.machine.value(field)?;
        self.machine.work.charge(value.size()).map(|()| (field, value))
    }
}

fn members(value: &Value) -> &[Value] {
    if let Value::List(list) = value { &list.members } else { std::slice::from_ref(value) }
}

fn text_of(field: &Field, value: &Value, wanted: &str) -> Evaluated<String> {
    value.text().map(String::from).ok_or_else(|| wrong_type(field, value, wanted))
}

impl Evaluate for Operands<'_, '_> {
    type Fault = Box<Fault>;

    fn text(&mut self) -> Evaluated<String> {
        let field = self.field()?;
        self.machine.text(field)
    }

    fn people(&mut self) -> Evaluated<Vec<String>> {
        let (field, value) = self.charged_value()?;
        members(&value).iter().map(|member| text_of(field, member, "an address or an id")).collect()
    }

    fn draft(&mut self) -> Evaluated<String> {
        let field = self.field()?;
        let draft = self.machine.value(field)?;
        let id = draft.get("draft_id").unwrap_or(&draft).text();
        id.map(String::from).ok_or_else(|| wrong_type(field, &draft, "a draft or its id"))
    }

    fn names(&mut self) -> Evaluated<Vec<String>> {
        let (field, value) = self.charged_value()?;
        let present = members(&value).iter().filter(|member| **member != Value::Null);
        present.map(|member| text_of(field, member, "a name or a list of names")).collect()
    }

    fn text_or_null(&mut self) -> Evaluated<Option<String>> {
        let (field, value) = self.charged_value()?;
        (value != Value::Null).then(|| text_of(field, &value, "text or null")).transpose()
    }

    fn anything(&mut self) -> Evaluated<serde_json::Value> {
        let (field, value) = self.charged_value()?;
        serde_json::to_value(&value).map_err(|_| wrong_type(field, &value, "JSON"))
    }
}

pub(super) fn wrong_type(field: &Field, value: &Value, wanted: &str) -> Box<Fault> {
    Fault::expression(
        format!("`{}` gives {}, and must give {wanted}", field.key, value.type_name()),
        "Correct the expression, or the `org` value that it reads.",
    )
}
