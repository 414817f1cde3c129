//! Staff's work on cases.

mod casework;
mod customers;
mod fuzzing;
mod ratings;
mod regrouping;
mod removing_mailboxes;
mod reports;
mod searching;
mod targets;
mod teamwork;
mod tidying;
