//! Where in a document's structure its text ends. It goes by indentation and brackets, since no parser takes half a
//! document.

/// In a path, any item of a list.
pub(crate) const ITEM: &str = "-";
/// The keys whose whole value is an expression.
const FORMULAS: [&str; 4] = ["when", "if", "switch", "on"];

#[derive(Default)]
pub(crate) struct Cursor<'t> {
    levels: Vec<Level<'t>>,
    /// The `type` of the node that it is in, if that has been written.
    pub(crate) node_type: Option<&'t str>,
    /// Whether a value is being written for the last key of the path, and not a key under it.
    pub(crate) is_at_a_value: bool,
    pub(crate) is_in_a_comment: bool,
    /// As much of that value as there is.
    value: &'t str,
    /// How far in the key of an open `|` or `>` stands.
    block_indent: Option<usize>,
}

struct Level<'t> {
    /// Empty in a `{` whose next key is yet to come.
    key: &'t str,
    /// `None` inside brackets.
    indent: Option<usize>,
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['"', '\''])
}

impl<'t> Cursor<'t> {
    pub(crate) fn after(text: &'t str) -> Self {
        let mut cursor = Self::default();
        let mut lines = text.trim_start_matches('\u{feff}').split('\n').peekable();
        while let Some(line) = lines.next() {
            if lines.peek().is_none() || !line.trim().is_empty() {
                cursor.read_line(line);
            }
        }
        cursor
    }

    pub(crate) fn path(&self) -> Vec<&'t str> {
        self.levels.iter().map(|level| level.key).filter(|key| !key.is_empty()).collect()
    }

    pub(crate) fn is_in_an_expression(&self) -> bool {
        let is_a_formula = self.path().last().is_some_and(|key| FORMULAS.contains(key));
        self.is_at_a_value
            && (is_a_formula || self.value.rsplit_once("${").is_some_and(|(_, hole)| !hole.contains('}')))
    }

    fn is_in_brackets(&self) -> bool {
        self.levels.last().is_some_and(|level| level.indent.is_none())
    }

    fn read_line(&mut self, line: &'t str) {
        let mut rest = line.trim_start_matches(' ');
        let column = |rest: &str| line.len() - rest.len();
        if self.block_indent.is_some_and(|indent| column(rest) > indent) {
            self.value = rest;
            return;
        }
        self.block_indent = None;
        self.is_in_a_comment = rest.starts_with('#');
        if self.is_in_a_comment {
            return;
        } else if self.is_in_brackets() {
            return self.read_brackets(rest);
        }
        // A list may stand as far in as its own key.
        let is_an_item = |rest: &str| rest.starts_with("- ") || rest.trim_end() == ITEM;
        let is_around = |level: &Level| {
            level.indent < Some(column(rest))
                || (level.indent == Some(column(rest)) && is_an_item(rest) && level.key != ITEM)
        };
        self.levels.truncate(self.levels.iter().take_while(|level| is_around(level)).count());
        while is_an_item(rest) {
            self.enter(ITEM, Some(column(rest)));
            rest = rest[ITEM.len()..].trim_start_matches(' ');
        }
        let entry = rest
            .split_once(": ")
            .or(rest.trim_end().strip_suffix(':').map(|key| (key, "")))
            .filter(|_| !rest.starts_with(['{', '[']));
        self.is_at_a_value = entry.is_some() || rest.contains("${");
        if let Some((key, value)) = entry {
            self.enter(unquoted(key), Some(column(rest)));
            self.block_indent = value.trim_start().starts_with(['|', '>']).then_some(column(rest));
            rest = value.trim_start();
        }
        if rest.starts_with(['{', '[']) { self.read_brackets(rest) } else { self.note_value(rest) }
    }

    fn enter(&mut self, key: &'t str, indent: Option<usize>) {
        if key == ITEM && self.levels.last().is_some_and(|level| level.key == "nodes") {
            self.node_type = None;
        }
        self.levels.push(Level { key, indent });
    }

    fn note_value(&mut self, value: &'t str) {
        self.value = value;
        if let [.., Level { key: "nodes", .. }, Level { key: ITEM, .. }, Level { key: "type", .. }] = self.levels[..] {
            self.node_type = Some(unquoted(value));
        }
    }

    fn read_brackets(&mut self, text: &'t str) {
        let mut start = 0;
        let mut quote = None;
        let mut is_escaped = false;
        for (at, character) in text.char_indices() {
            let word = &text[start..at];
            let awaits_a_key = self.levels.last().is_some_and(|level| level.key.is_empty());
            match (quote, character) {
                (Some(_), _) if std::mem::take(&mut is_escaped) => continue,
                (Some(open), _) => {
                    is_escaped = open == '"' && character == '\\';
                    quote = quote.filter(|_| character != open);
                    continue;
                }
                (None, '"' | '\'') if word.trim().is_empty() => {
                    quote = Some(character);
                    continue;
                }
                (None, '{') => self.enter("", None),
                (None, '[') => self.enter(ITEM, None),
                (None, ':') if awaits_a_key => {
                    self.levels.last_mut().into_iter().for_each(|level| level.key = unquoted(word))
                }
                (None, ',') if self.is_in_brackets() => {
                    self.note_value(word);
                    match self.levels.pop() {
                        Some(Level { key: ITEM, .. }) => self.enter(ITEM, None),
                        _ => self.enter("", None),
                    }
                }
                (None, '}' | ']') if self.is_in_brackets() => _ = self.levels.pop(),
                _ => continue,
            }
            start = at + 1;
        }
        self.is_at_a_value = self.levels.last().is_some_and(|level| !level.key.is_empty());
        self.value = &text[start..];
    }
}
