//! Writes what people read after marking: a page for each student, and a page and a CSV for the
//! class. Nothing here does I/O, and each page is one file that needs no server.

mod class;
mod html;
mod player;
mod student;
#[cfg(test)]
mod tests;

pub use class::{Entry, Failures, class_csv, class_page, failures};
pub use player::Player;
pub use student::student_page;
