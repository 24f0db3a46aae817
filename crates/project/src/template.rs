//! Templates, which say in what folders a file or a run is kept.

use shardpath_engine::Error;
use shardpath_storage::segments;

use super::refuse;
use super::time::UtcTime;

/// The token that ends a template for files.
pub(super) const FILE: &str = ":filename";
/// The token that ends a template for runs.
pub(super) const RUN: &str = ":run_dir";

/// With their formats. A name comes before any that it starts with.
const TIME_TOKENS: [(&str, &str); 8] = [
    ("year", "%Y"),
    ("month_name", "%B"),
    ("month", "%-m"),
    ("day", "%-d"),
    ("hour_24", "%H"),
    ("hour", "%-H"),
    ("minute", "%-M"),
    ("second", "%-S"),
];
const FORBIDDEN: &str = "\\.[]{}()?!#`";

/// Gives the folders of a template that ends in the token `last`, each with its slash.
pub(super) fn check<'t>(template: &'t str, last: &str) -> Result<&'t str, Error> {
    let problem = match template.strip_suffix(last) {
        _ if template.is_empty() => return Ok(""),
        Some(folders) if folders.is_empty() || folders.ends_with('/') => {
            match folders.chars().find(|&character| FORBIDDEN.contains(character) || character.is_control()) {
                Some(character) => format!("may not hold {character:?}"),
                None if folders.starts_with('/') || folders.contains("//") => "has a leading or doubled slash".into(),
                None => return Ok(folders),
            }
        }
        _ => format!("must end in /{last}"),
    };
    refuse(format!("the template {template:?} {problem}"))
}

/// The folders that a template gives for a file from `source`, each with its slash.
pub(super) fn expand(template: &str, last: &str, source: &str, now: UtcTime) -> Result<String, Error> {
    let segments: Vec<&str> = segments(source).filter(|segment| !segment.is_empty()).collect();
    let mut pieces = check(template, last)?.split(':');
    let mut folders = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_number = piece.trim_start_matches(|character: char| character.is_ascii_digit());
        let number = piece[..piece.len() - after_number.len()].parse::<usize>().ok();
        let segment = number.and_then(|number| Some(((*segments.get(number)?).to_owned(), after_number)));
        let time =
            || TIME_TOKENS.iter().find_map(|(name, format)| Some((now.format(format), piece.strip_prefix(name)?)));
        let (value, rest) = segment.or_else(time).unwrap_or_else(|| (":".into(), piece));
        folders.extend([value.as_str(), rest]);
    }
    match folders.split('/').find(|folder| matches!(*folder, "." | "..")) {
        Some(dots) => {
            refuse(format!("the template {template:?} takes {dots:?} from {source}, which is no folder's name"))
        }
        None => Ok(folders),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folders(template: &str, source: &str) -> String {
        let now = UtcTime::parse("2025-03-01T07:05:09Z").unwrap();
        expand(template, FILE, source, now).unwrap_or_else(|error| error.to_string())
    }

    #[test]
    fn numbers_take_segments_of_the_source() {
        assert_eq!(folders("invoices/:3/:4/:filename", "/data/acme/invoices/2025/march/p.csv"), "invoices/2025/march/");
        assert_eq!(folders("x:0-:1/:7/:filename", "a/:1/p.csv"), "xa-:1/:7/");
    }

    #[test]
    fn a_token_of_two_digits_is_one_number() {
        assert_eq!(folders(":10/:1/:filename", "a/b/c/d/e/f/g/h/i/j/k/p.csv"), "k/b/");
    }

    #[test]
    fn times_are_not_padded() {
        let template = ":year/:month/:month_name/:day/:hour-:hour_24-:minute-:second/:filename";
        assert_eq!(folders(template, "p.csv"), "2025/3/March/1/7-07-5-9/");
    }

    #[test]
    fn a_malformed_template_is_refused() {
        assert!(folders("a/:run_dir", "p.csv").ends_with("must end in /:filename"));
        assert!(folders("a:filename", "p.csv").ends_with("must end in /:filename"));
        assert!(folders("/a/:filename", "p.csv").ends_with("leading or doubled slash"));
        assert!(folders("../:filename", "p.csv").ends_with("may not hold '.'"));
    }
}
