//! Test results as JUnit XML.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
    writer::ElementWriter,
};

use super::results::{Status, TestResult, counts};
use crate::core::util::xml::escaped;

type Output = Writer<Vec<u8>>;
type Element<'a> = ElementWriter<'a, Vec<u8>>;

fn with_text_attribute<'a>(element: Element<'a>, name: &str, value: &str) -> Element<'a> {
    element.with_attribute((name.as_bytes(), escaped(value).as_bytes()))
}

fn with_totals<'a>(element: Element<'a>, results: &[TestResult]) -> Element<'a> {
    let [_, failed, pending] = counts(results);
    let seconds = results.iter().fold(0.0, |sum, result| sum + result.seconds);
    element
        .with_attribute(("tests", results.len().to_string().as_str()))
        .with_attribute(("failures", failed.to_string().as_str()))
        .with_attribute(("errors", "0"))
        .with_attribute(("skipped", pending.to_string().as_str()))
        .with_attribute(("time", format!("{seconds:.3}").as_str()))
}

fn write_text(element: Element, text: &str) -> io::Result<()> {
    element.write_text_content(BytesText::from_escaped(escaped(text)))?;
    Ok(())
}

fn write_outcome(output: &mut Output, result: &TestResult) -> io::Result<()> {
    match &result.status {
        Status::Passed => {}
        Status::Pending => {
            output.create_element("skipped").write_empty()?;
        }
        Status::Failed(message) => {
            let headline = message.lines().next().unwrap_or_default();
            write_text(with_text_attribute(output.create_element("failure"), "message", headline), message)?;
        }
    }
    if !result.output.is_empty() {
        write_text(output.create_element("system-out"), &result.output)?;
    }
    Ok(())
}

fn write_suite(output: &mut Output, results: &[TestResult]) -> io::Result<()> {
    let suite = with_text_attribute(output.create_element("testsuite"), "name", &results[0].suite);
    with_totals(suite, results).write_inner_content(|output| {
        for result in results {
            let case = with_text_attribute(output.create_element("testcase"), "classname", &result.suite);
            let case = with_text_attribute(case, "name", &result.name);
            let case = case.with_attribute(("time", format!("{:.3}", result.seconds).as_str()));
            case.write_inner_content(|output| write_outcome(output, result))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_document(output: &mut Output, results: &[TestResult]) -> io::Result<()> {
    output.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    with_totals(output.create_element("testsuites"), results).write_inner_content(|output| {
        for suite in results.chunk_by(|a, b| a.suite == b.suite) {
            write_suite(output, suite)?;
        }
        Ok(())
    })?;
    Ok(())
}

pub fn document(results: &[TestResult]) -> String {
    let mut output = Writer::new_with_indent(Vec::new(), b' ', 2);
    write_document(&mut output, results).expect("a vector takes any bytes");
    String::from_utf8_lossy(output.get_ref()).into_owned() + "\n"
}
