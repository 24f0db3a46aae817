//! The outputs that a run can stream to: collected lines, the files that rules make, the reports and the terminal.

mod aliases;
mod bar;
mod bundle;
mod collected;
mod digest;
mod error_list;
mod excerpt;
mod files;
mod html;
mod json;
mod json_value;
mod junit;
mod last_origin;
mod line_histogram;
mod origin;
mod output_file;
mod spool;
mod status;
mod summary;
mod terminal;
mod verdict_list;

pub use aliases::Aliases;
pub use bundle::{ReportPaths, Reports};
pub use collected::Collected;
pub use digest::EXAMPLES;
pub use error_list::{ErrorList, ListFormat};
pub use files::Files;
pub use html::HtmlReport;
pub use json::JsonReport;
pub use json_value::write_member;
pub use junit::JunitReport;
pub use output_file::{
    COMPRESSED, Finished, OutputFile, check_name_for_compression, check_name_for_copy, check_name_for_lines,
    check_name_for_text, commit_all, extension_among, format_for_lines, unpacked,
};
pub use terminal::{Terminal, TerminalOptions};
pub use verdict_list::VerdictList;
