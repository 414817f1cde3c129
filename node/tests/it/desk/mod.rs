//! Staff's work on cases.

mod casework;
mod regrouping;
mod reports;
mod searching;
