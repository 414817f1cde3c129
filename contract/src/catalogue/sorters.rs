//! Sorters, which learn a desk's common answers.

use super::*;

commands! {
    /// Lists the Sorters, and how well each does.
    SorterList = "sorter.list", Read, Admin, scope Read => Page<SorterSummary>; () paged(limit, after)
    /// Shows what a Sorter has learned and still needs, its measured error, and which answers it confuses.
    SorterShow = "sorter.show", Read, Admin, scope Read => SorterDetail; (
        /// The Sorter's name.
        name: String,
    )
    /// Gives a Sorter examples from CSV files, and trains it.
    SorterTeach = "sorter.teach", Write, Admin, scope Unscoped => Taught; (
        /// The Sorter's name.
        name: String,
        /// A CSV file with the columns `text` and `category`. An empty category is "none of these".
        files: Vec<Upload>,
    )
    /// Drops all that a Sorter was taught from files. It keeps what it has learned from staff.
    SorterForget = "sorter.forget", Write, Admin, scope Unscoped => Taught; (
        /// The Sorter's name.
        name: String,
    )
    /// Sorts some questions, and sends and learns nothing.
    SorterTry = "sorter.try", Read, Admin, scope Draft => Sortings; (
        /// The Sorter's name.
        name: String,
        /// A CSV file with the column `text`, or a message.
        files: Vec<Upload>,
    )
    /// Lists the saved replies that best fit a case, as its mailbox's Sorters have learned, the likeliest first.
    TemplateSuggest = "template.suggest", Read, Holder(ContentRead), scope Read => Page<Template>; (
        /// The case's id or number.
        case_id: CaseId,
    )
}
