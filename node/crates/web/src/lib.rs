//! What the listeners share: handles on the Node, memory for uploads, and reading an HTTP request.

pub mod pool;
pub mod uploads;
pub mod web;
