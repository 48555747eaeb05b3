//! The result of one test.

#[derive(PartialEq)]
pub enum Status {
    Passed,
    Pending,
    Failed(String),
}

pub struct TestResult {
    pub suite: String,
    pub name: String,
    pub status: Status,
    pub seconds: f64,
    /// What it printed.
    pub output: String,
}

/// Passed, failed and pending.
pub fn counts(results: &[TestResult]) -> [usize; 3] {
    let count = |status: Status| results.iter().filter(|result| result.status == status).count();
    let passed = count(Status::Passed);
    let pending = count(Status::Pending);
    [passed, results.len() - passed - pending, pending]
}
