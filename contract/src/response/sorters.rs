//! Sorters.

crate::declare::responses! {
    /// A Sorter. Its figures come from examples that it was not trained on.
    SorterSummary {
        /// Its name.
        name: String,
        /// The mailboxes that it is for.
        mailboxes: Vec<String>,
        /// How many examples it has.
        examples: u64,
        /// Whether it has shown that it keeps its bound. Until then it only guesses.
        can_be_sure: bool,
        /// Its bound.
        wrong_at_most_percent: f64,
        /// Of the examples that have an answer, the share that it was sure of and right about.
        answered_percent: f64,
        /// Of the examples that it was sure of, the share that it was wrong about.
        wrong_percent: Option<f64>,
    }
    /// A Sorter, with all that has been measured of it.
    SorterDetail {
        /// The Sorter.
        #[serde(flatten)]
        sorter: SorterSummary,
        /// In words, whether it can be sure, and if not then why.
        standing: String,
        /// How many of its examples come from staff's work. The rest were taught from files.
        from_staff: u64,
        /// How many fit none of its answers.
        other_examples: u64,
        /// The fewest more with which it could be sure. It usually takes many more.
        examples_needed: u64,
        /// How many examples it was tested on. Near-duplicates count once.
        tested: u64,
        /// Of those that have an answer, the share that it guessed.
        guessed_percent: Option<f64>,
        /// How many of those tested it was sure of.
        choices: u64,
        /// How many of those choices were wrong.
        wrong: u64,
        /// How many of its latest real choices a person has checked.
        checks: u64,
        /// How many of those were wrong.
        checks_wrong: u64,
        /// When such checks last contradicted its bound. Only later examples test it.
        changed_at: Option<String>,
        /// When it was trained.
        trained_at: Option<String>,
        /// When it is due to be trained again.
        trains_at: Option<String>,
        /// The code of what keeps its Model from giving embeddings.
        fault: Option<String>,
        /// Its Templates or labels.
        answers: Vec<SorterAnswer>,
        /// Its commonest wrong guesses.
        confusions: Vec<Confusion>,
    }
    /// One of a Sorter's Templates or labels.
    SorterAnswer {
        /// Its name.
        name: String,
        /// How many examples it has.
        examples: u64,
    }
    /// A wrong guess.
    Confusion {
        /// What was right, or null for "none of these".
        right: Option<String>,
        /// What it guessed.
        guess: String,
        /// For how many examples.
        count: u64,
    }
    /// A Sorter whose taught examples have changed.
    Taught {
        /// How many were added, or dropped.
        changed: u64,
        /// How it now stands.
        #[serde(flatten)]
        detail: SorterDetail,
    }
    /// What a Sorter makes of one question.
    Sorting {
        /// Its likeliest answer, or null if it has no example of any.
        guess: Option<String>,
        /// The same if it is sure, and otherwise null.
        choice: Option<String>,
    }
    /// What a Sorter makes of some questions.
    Sortings {
        /// In their order.
        items: Vec<Sorting>,
        /// Why its Model gave no embeddings, without which it is not sure.
        fault: Option<String>,
    }
}
