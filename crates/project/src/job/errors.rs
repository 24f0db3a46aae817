//! Words errors for a result's errors.json and its printouts.

use serde_json::Value;
use shardpath_engine::Finding;
use shardpath_scalar::text::redact;

use crate::moment::Moment;

/// What the errors of one csvpath in one run have in common.
pub(super) struct Wording {
    pattern: Vec<Part>,
    /// The members of each error's object that never change.
    common: String,
}

enum Part {
    Text(String),
    Time,
    Line,
    Chain,
    Message,
}

/// The time of some errors, in its two spellings.
pub(super) struct Clock {
    printed: String,
    recorded: String,
}

impl Clock {
    pub(super) fn now() -> Self {
        let now = Moment::now();
        Self { printed: now.format("%Y-%m-%d %Hh%Mm%Ss-%6f"), recorded: now.spaced() }
    }
}

impl Wording {
    /// `common` is an object with at least `named_file_name`, `named_paths_name` and `identity`.
    pub(super) fn new(pattern: &str, common: &Value) -> Self {
        let text = |key: &str| Part::Text(common[key].as_str().unwrap_or_default().to_owned());
        let token = |name: &str| match name {
            "time" => Some(Part::Time),
            "line" => Some(Part::Line),
            "chain" => Some(Part::Chain),
            "message" => Some(Part::Message),
            "file" => Some(text("named_file_name")),
            "paths" => Some(text("named_paths_name")),
            "instance" => Some(text("identity")),
            _ => None,
        };
        let pattern = pattern.split_inclusive('}').flat_map(|piece| {
            let split = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
            let known = split.and_then(|(before, name)| Some((before, Some(token(name)?))));
            let (before, token) = known.unwrap_or((piece, None));
            std::iter::once(Part::Text(before.to_owned())).chain(token)
        });
        let members = common.as_object().into_iter().flatten();
        let common = members.map(|(key, value)| format!(",\n    \"{key}\": {value}")).collect();
        Self { pattern: pattern.collect(), common }
    }

    /// Sets `printed` to the error as the project's pattern has it.
    pub(super) fn print(&self, finding: &Finding, clock: &Clock, printed: &mut String) {
        printed.clear();
        for part in &self.pattern {
            match part {
                Part::Text(text) => printed.push_str(text),
                Part::Time => printed.push_str(&clock.printed),
                Part::Line => printed.push_str(itoa::Buffer::new().format(finding.line)),
                Part::Chain => printed.push_str(finding.source),
                Part::Message => printed.push_str(&redact(finding.text)),
            }
        }
    }

    /// Adds the error as an item of a list, with a comma before it.
    pub(super) fn record(&self, finding: &Finding, clock: &Clock, printed: &str, out: &mut Vec<u8>) {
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
