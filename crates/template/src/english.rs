//! The functions `plural`, `article` and `cap`. They know the rules of English spelling and its common exceptions.

/// Endings that make their plural in a way of their own, where the first that fits counts.
const ENDINGS: &[(&str, &str)] = &[
    ("child", "children"),
    ("person", "people"),
    ("human", "humans"),
    ("man", "men"),
    ("foot", "feet"),
    ("tooth", "teeth"),
    ("mouse", "mice"),
    ("datum", "data"),
    ("criterion", "criteria"),
    ("matrix", "matrices"),
    ("series", "series"),
    ("species", "species"),
    ("sheep", "sheep"),
    ("fish", "fish"),
    ("sis", "ses"),
    ("lf", "lves"),
    ("leaf", "leaves"),
    ("ife", "ives"),
    ("ato", "atoes"),
    ("hero", "heroes"),
    ("quiz", "quizzes"),
];
const SILENT_H: &[&str] = &["hour", "honest", "honor", "honour", "heir"];
const SOUNDED_AS_CONSONANT: &[&str] =
    &["eu", "once", "one", "unif", "unio", "uniq", "unit", "univ", "ur", "us", "uti", "uu"];
const VOWELS: [char; 5] = ['a', 'e', 'i', 'o', 'u'];

/// The noun in the plural, unless `count` is 1.
pub(crate) fn plural(noun: &str, count: Option<i64>) -> String {
    let lower = noun.to_ascii_lowercase();
    let is_consonant_y = lower.strip_suffix('y').is_some_and(|stem| !stem.is_empty() && !stem.ends_with(VOWELS));
    let (old, new) = match ENDINGS.iter().find(|(ending, _)| lower.ends_with(ending)) {
        _ if count == Some(1) || noun.is_empty() => ("", ""),
        Some(&change) => change,
        None if is_consonant_y => ("y", "ies"),
        None if ["s", "x", "z", "ch", "sh"].iter().any(|ending| lower.ends_with(ending)) => ("", "es"),
        None => ("", "s"),
    };
    let kept = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    format!("{}{}", &noun[..noun.len() - old.len() + kept], &new[kept..])
}

/// The noun after `a` or `an`.
pub(crate) fn article(noun: &str) -> String {
    let lower = noun.to_ascii_lowercase();
    let starts_with = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
    let takes_an = starts_with(SILENT_H) || lower.starts_with(VOWELS) && !starts_with(SOUNDED_AS_CONSONANT);
    format!("{} {noun}", if takes_an { "an" } else { "a" })
}

/// The text with its first letter in upper case.
pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
