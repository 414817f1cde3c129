//! Staff's work on cases.

mod casework;
mod customers;
mod regrouping;
mod reports;
mod searching;
mod teamwork;
mod tidying;
