//! Writing a Butler: the checker, lint, expressions and the tools for authors.

mod authoring;
mod editors;
mod expressions;
mod fixing;
mod fuzzing;
mod limits;
mod trust;
