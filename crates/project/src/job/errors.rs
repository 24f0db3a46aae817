//! Words errors for a result's errors.json and its printouts.

use serde::Serialize;
use shardpath_engine::Finding;
use shardpath_scalar::text::redact;

use crate::Location;
use crate::time::UtcTime;

/// The members that each error of one csvpath has in errors.json, after its own.
#[derive(Serialize)]
pub(super) struct ErrorOrigin<'o> {
    /// Null, as the next.
    pub(super) match_count: (),
    pub(super) scan_count: (),
    pub(super) identity: &'o str,
    pub(super) named_paths_name: &'o str,
    pub(super) named_file_name: &'o str,
    pub(super) filename: &'o Location,
    pub(super) run_dir: &'o Location,
}

/// What the errors of one csvpath in one run have in common.
pub(super) struct ErrorFormatter {
    pattern: Vec<PatternToken>,
    /// The members of each error's object that never change.
    common: String,
}

enum PatternToken {
    Text(String),
    Time,
    Line,
    Chain,
    Message,
}

/// The time of some errors, in its two spellings.
pub(super) struct ErrorTime {
    printed: String,
    recorded: String,
}

impl ErrorTime {
    pub(super) fn now() -> Self {
        let now = UtcTime::now();
        Self { printed: now.format("%Y-%m-%d %Hh%Mm%Ss-%6f"), recorded: now.spaced() }
    }
}

impl ErrorFormatter {
    pub(super) fn new(pattern: &str, origin: &ErrorOrigin) -> Self {
        let text = |text: &str| PatternToken::Text(text.to_owned());
        let token = |name: &str| match name {
            "time" => Some(PatternToken::Time),
            "line" => Some(PatternToken::Line),
            "chain" => Some(PatternToken::Chain),
            "message" => Some(PatternToken::Message),
            "file" => Some(text(origin.named_file_name)),
            "paths" => Some(text(origin.named_paths_name)),
            "instance" => Some(text(origin.identity)),
            _ => None,
        };
        let pattern = pattern.split_inclusive('}').flat_map(|piece| {
            let split = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
            let known = split.and_then(|(before, name)| Some((before, Some(token(name)?))));
            let (before, token) = known.unwrap_or((piece, None));
            std::iter::once(PatternToken::Text(before.to_owned())).chain(token)
        });
        let origin = serde_json::json!(origin);
        let members = origin.as_object().into_iter().flatten();
        let common = members.map(|(key, value)| format!(",\n    \"{key}\": {value}")).collect();
        Self { pattern: pattern.collect(), common }
    }

    /// Sets `printed` to the error as the project's pattern has it.
    pub(super) fn print(&self, finding: &Finding, clock: &ErrorTime, printed: &mut String) {
        printed.clear();
        for part in &self.pattern {
            match part {
                PatternToken::Text(text) => printed.push_str(text),
                PatternToken::Time => printed.push_str(&clock.printed),
                PatternToken::Line => printed.push_str(itoa::Buffer::new().format(finding.line)),
                PatternToken::Chain => printed.push_str(finding.source),
                PatternToken::Message => printed.push_str(&redact(finding.text)),
            }
        }
    }

    /// Adds the error as an item of a list, with a comma before it.
    pub(super) fn record(&self, finding: &Finding, clock: &ErrorTime, printed: &str, out: &mut Vec<u8>) {
        out.extend_from_slice(b",\n  {\n    \"line_count\": ");
        out.extend_from_slice(itoa::Buffer::new().format(finding.line).as_bytes());
        out.extend_from_slice(b",\n    \"text_line\": ");
        out.extend_from_slice(itoa::Buffer::new().format(finding.text_line).as_bytes());
        let message = redact(finding.text);
        let texts = [
            (",\n    \"source\": ", Some(finding.source)),
            (",\n    \"code\": ", Some(finding.code)),
            (",\n    \"header\": ", finding.header),
            (",\n    \"message\": ", Some(&*message)),
            (",\n    \"expanded_message\": ", Some(printed)),
            (",\n    \"time\": ", Some(&*clock.recorded)),
        ];
        for (key, text) in texts {
            out.extend_from_slice(key.as_bytes());
            serde_json::to_writer(&mut *out, &text).expect("writing to memory succeeds");
        }
        out.extend_from_slice(self.common.as_bytes());
        out.extend_from_slice(b"\n  }");
    }
}
