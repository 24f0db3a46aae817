//! The reference of the functions, as text for a terminal and as a Markdown page. All of it comes from the registry.

use std::fmt::{self, Formatter};

use indexmap::IndexMap;
use shardpath_scalar::text::nearest;

use super::check::describe;
use super::registry::{self, Example, Function, Kinds};

const INTRODUCTION: &str = "\
# CsvPath functions

<!-- Generated: cargo run -q -- functions --markdown > docs/functions.md -->

`shardpath functions NAME` shows one of these entries in the terminal.

In a signature, `[x]` may be left out and `x...` may be given any number of times. A *value* is a literal, a header, a
variable, a function call or a reference. An *equality* is `a == b`.

Every example runs as a test. What it gives is the collected lines, then printouts as `> text` and errors as
`! line N`, then variables as `@name = value`.
";

/// The signature of every function, by family.
pub fn index() -> String {
    let families = families().into_iter().map(|(family, entries)| {
        let lines = entries.iter().map(|entry| {
            let aliases = aliases(entry, entry.names[0]).map(|names| format!("  (also {names})")).unwrap_or_default();
            format!("  {}{aliases}\n", entry.signature(entry.names[0]))
        });
        format!("{family}\n{}\n", lines.collect::<String>())
    });
    families.collect::<String>() + "`shardpath functions NAME` describes one, with an example.\n"
}

/// All about one function.
///
/// # Errors
/// A message that says that there is none of this name, and which is the nearest.
pub fn entry(name: &str) -> Result<String, String> {
    let name = name.trim_end_matches("()");
    let Some(entry) = registry::find(name) else {
        let nearest = nearest(name, registry::entries().flat_map(|entry| entry.names.iter().copied()));
        let advice =
            nearest.map_or("`shardpath functions` lists them all".into(), |name| format!("did you mean `{name}`?"));
        return Err(format!("there is no function `{name}`; {advice}"));
    };
    Ok(format!("{}\n\n{}", entry.signature(name), fmt::from_fn(|out| write_entry(entry, name, out))))
}

/// All about every function, in Markdown.
pub fn page() -> String {
    let families = families();
    let page = fmt::from_fn(|out| {
        writeln!(out, "{INTRODUCTION}\n| family | functions |\n| --- | --- |")?;
        for (family, entries) in &families {
            let links = entries
                .iter()
                .flat_map(|entry| entry.names.iter().map(|name| format!("[`{name}`](#{})", entry.names[0])));
            writeln!(out, "| {family} | {} |", links.collect::<Vec<_>>().join(" "))?;
        }
        for (family, entries) in &families {
            writeln!(out, "\n## {family}")?;
            for entry in entries {
                let name = entry.names[0];
                writeln!(out, "\n### {name}\n\n`{}`\n", entry.signature(name))?;
                write_entry(entry, name, out)?;
            }
        }
        Ok(())
    });
    page.to_string()
}

fn families() -> IndexMap<&'static str, Vec<&'static Function>> {
    let mut families = IndexMap::<_, Vec<&'static Function>>::new();
    registry::entries().for_each(|entry| families.entry(entry.family).or_default().push(entry));
    families.values_mut().for_each(|entries| entries.sort_by_key(|entry| entry.names[0]));
    families
}

fn aliases(entry: &Function, name: &str) -> Option<String> {
    let others: Vec<&str> = entry.names.iter().copied().filter(|&other| other != name).collect();
    (!others.is_empty()).then(|| others.join(", "))
}

/// Markdown that also reads well as it stands.
fn write_entry(entry: &Function, name: &str, out: &mut Formatter) -> fmt::Result {
    entry.doc.lines().try_for_each(|line| writeln!(out, "{}", line.strip_prefix(' ').unwrap_or(line)))?;
    if let Some(names) = aliases(entry, name) {
        writeln!(out, "\nOther names: {names}.")?;
    }
    let takes = entry.takes();
    if !takes.is_empty() {
        writeln!(out)?;
    }
    for place in takes {
        let kinds = match place.kinds {
            Kinds::VALUE => "a value".to_owned(),
            Kinds::ANY => "a value or an equality".to_owned(),
            kinds => describe(kinds),
        };
        writeln!(out, "- `{}`: {kinds}", place.name)?;
    }
    let Example(rules, data, gives) = entry.example;
    writeln!(out, "\nExample:\n")?;
    for (label, text) in
        [("rules", rules), ("data", data), ("gives", if gives.is_empty() { "(nothing)" } else { gives })]
    {
        for (line, label) in text.lines().zip(std::iter::once(label).chain(std::iter::repeat(""))) {
            writeln!(out, "{}", format!("    {label:<7}{line}").trim_end())?;
        }
    }
    Ok(())
}
