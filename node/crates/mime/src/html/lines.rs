//! Lines of text, whose marks and spaces are written only once a word follows them.

use budgets::EMAIL_MAX_QUOTE_MARKS;

pub(crate) const STRIKE_MARK: &str = "~~";

#[derive(Default)]
pub(super) struct Lines {
    pub(super) text: String,
    /// How many quotations and lists are open.
    pub(super) quotes: usize,
    pub(super) lists: usize,
    /// The number or bullet of a list item that has no word yet.
    pub(super) marker: Option<String>,
    pub(super) is_struck: bool,
    has_open_strike: bool,
    has_words: bool,
    has_pending_space: bool,
    /// Cell borders since the last word.
    pending_borders: usize,
    /// A block has ended in a cell. That ends the line only if more of the same cell follows.
    has_pending_break: bool,
    is_cell_empty: bool,
}

impl Lines {
    pub(super) fn words(&mut self, text: &str) {
        for (position, word) in text.split(char::is_whitespace).enumerate() {
            self.has_pending_space |= position > 0;
            self.verbatim(word);
        }
    }

    pub(super) fn verbatim(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        if self.has_pending_break {
            self.end_line();
        }
        if !self.is_struck || self.pending_borders > 0 {
            self.close_strike();
        }
        self.write_pending_marks();
        if self.is_struck && !std::mem::replace(&mut self.has_open_strike, true) {
            self.text += STRIKE_MARK;
        }
        self.text += text;
        self.has_words = true;
        self.is_cell_empty = false;
    }

    fn write_pending_marks(&mut self) {
        if !self.has_words {
            let most = EMAIL_MAX_QUOTE_MARKS.size();
            self.text.extend(std::iter::repeat_n("> ", self.quotes.min(most)));
            self.text.extend(std::iter::repeat_n("  ", self.lists.saturating_sub(1).min(most)));
            self.text.extend(self.marker.take());
        } else if self.pending_borders > 0 || self.has_pending_space {
            self.text.push(' ');
        }
        self.text.extend(std::iter::repeat_n("| ", self.pending_borders));
        self.pending_borders = 0;
        self.has_pending_space = false;
    }

    fn close_strike(&mut self) {
        if std::mem::take(&mut self.has_open_strike) {
            self.text += STRIKE_MARK;
        }
    }

    pub(super) fn start_cell(&mut self, borders: usize) {
        self.pending_borders += borders;
        self.has_pending_break = false;
        self.is_cell_empty = true;
    }

    /// The edge of a paragraph or the like.
    pub(super) fn block(&mut self, is_in_a_cell: bool) {
        if is_in_a_cell { self.has_pending_break |= !self.is_cell_empty } else { self.end_line() }
    }

    pub(super) fn end_line(&mut self) {
        self.close_strike();
        if std::mem::take(&mut self.has_words) {
            self.text.extend(std::iter::repeat_n(" |", self.pending_borders));
            self.text.push('\n');
        }
        self.pending_borders = 0;
        self.has_pending_space = false;
        self.has_pending_break = false;
    }
}
