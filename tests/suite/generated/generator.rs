//! Makes texts from `grammar.txt`, and calls from the function registry.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use shardpath_compiler::csvpath::registry::{self, Arity, Function, Kinds};

const DEEPEST: usize = 8;

/// Functions that reach outside the data, or show how long the run took.
const LEFT_OUT: &[&str] =
    &["sql_in", "select", "parquet", "jinja", "jsonschema", "xsd", "env", "import", "log", "run_table"];

const ARGUMENT_RULES: [(Kinds, &str); 5] = [
    (Kinds::LITERAL, "literal"),
    (Kinds::HEADER, "header"),
    (Kinds::VARIABLE, "variable"),
    (Kinds::FUNCTION, "function"),
    (Kinds::EQUALITY, "equality"),
];

/// The choices of each rule, each as often as its weight says.
static RULES: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
    let (mut rules, mut name) = (HashMap::<_, Vec<_>>::new(), "");
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        if let Some(choice) = line.strip_prefix("  ") {
            let (weight, text) = choice.split_once(' ').unwrap_or((choice, ""));
            rules.entry(name).or_default().extend(vec![text.replace("\\n", "\n"); weight.parse().unwrap()]);
        } else {
            name = line.trim_end_matches(':');
        }
    }
    rules
});

static FUNCTIONS: LazyLock<Vec<&Function>> =
    LazyLock::new(|| registry::entries().filter(|entry| !LEFT_OUT.contains(&entry.names[0])).collect());

pub struct Generator(Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub fn csvpath(&mut self) -> String {
        self.expand("csvpath", 0)
    }

    /// A header and some lines. Bad lines are frequent, rare or absent, so that columns come with and without odd rows.
    pub fn data(&mut self, lines: usize) -> String {
        let bad_share = self.pick(&[1.0, 1.0, 0.05, 0.0]).to_owned();
        let mut data = self.expand("header_line", 0);
        for _ in 0..lines {
            let rule = if self.0.f64() < bad_share { "line" } else { "good_line" };
            data += &self.expand(rule, 0);
        }
        data
    }

    fn pick<'c, T>(&mut self, choices: &'c [T]) -> &'c T {
        &choices[self.0.usize(..choices.len())]
    }

    fn expand(&mut self, rule: &str, depth: usize) -> String {
        if rule.contains('|') {
            return self.pick(&rule.split('|').collect::<Vec<_>>()).to_string();
        } else if rule == "registered" {
            return self.registered_call(depth);
        }
        let choice = if depth > DEEPEST { &RULES[rule][0] } else { self.pick(&RULES[rule]) };
        let mut parts = choice.split('<');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let (inner, after) = part.split_once('>').expect("each `<` is closed");
            text + &self.expand(inner, depth + 1) + after
        })
    }

    /// Its arguments are of the kinds that it takes, whatever their values.
    fn registered_call(&mut self, depth: usize) -> String {
        let entry = self.pick(&FUNCTIONS);
        let mut arguments = Vec::new();
        for takes in entry.takes() {
            let rules: Vec<_> = ARGUMENT_RULES.iter().filter(|(kind, _)| takes.kinds.has(*kind)).collect();
            let count = match takes.count {
                Arity::One => 1,
                Arity::Optional => self.0.usize(..=1),
                Arity::Any => self.0.usize(..=2),
            };
            for _ in (0..count).filter(|_| !rules.is_empty()) {
                let (_, rule) = self.pick(&rules);
                arguments.push(self.expand(rule, depth + 1));
            }
        }
        let qualifier = self.expand("||||.onmatch|.notnone|.n|.d|.distinct", depth);
        format!("{}{qualifier}({})", self.pick(entry.names), arguments.join(", "))
    }
}
