//! `import()`.

use shardpath::{CompileOptions, GroupOptions, Language, Rules};

use super::{in_project, refused, run, text};

const LIBRARY: &[&str] = &[
    r#"~ id: stocked logic-mode: OR ~ $[3][ not(#qty == "0") not(#qty == "x") ]"#,
    "~ id: named ~ $[*][ @who = #name ]",
];

#[test]
fn every_spelling_names_its_csvpath() {
    let spellings =
        [r#""lib#named""#, r#""lib#1""#, "$lib.csvpaths.named", r#""$lib.csvpaths.named""#, "$lib.csvpaths.:1"];
    for named in spellings {
        let seen = run(&[&format!(r#"$[2-4][ import("lib") import({named}) ]"#)], in_project(&[("lib", LIBRARY)]));
        assert_eq!(seen.summary(), "3,\"c,y\",7\n@who = 'dee'", "{named}");
    }
}

#[test]
fn a_loose_file_imports_its_own_csvpaths() {
    for own in ["named", "#named", "rules#named"] {
        let seen = run(&[&format!(r#"$[1][ import("{own}") ]"#), LIBRARY[1]], GroupOptions::default());
        assert_eq!(seen.summary(), "1,ann,5\n@who = 'ann'", "{own}");
    }
    refused(&[r#"$[1][ import("namde") ]"#, LIBRARY[1]], GroupOptions::default(), &["needs a project", "mean `named`"]);
}

#[test]
fn an_imported_csvpath_imports_from_its_own_group() {
    let library = [r##"$[*][ import("#named") ]"##, LIBRARY[1]];
    let seen = run(&[r#"$[1][ import("lib") ]"#, "~ id: named ~ $[*][ @other = 1 ]"], in_project(&[("lib", &library)]));
    assert_eq!(seen.summary(), "1,ann,5\n@who = 'ann'");
}

#[test]
fn each_import_has_calls_of_its_own() {
    let library = [r#"$[*][ print.once("hello") integer.distinct(#id) ]"#];
    let seen = run(&[r#"$[1-2][ import("lib") import("lib") ]"#], in_project(&[("lib", &library)]));
    assert_eq!(seen.summary(), "1,ann,5\n2,bob,0\n> hello\n> hello");
}

#[test]
fn w1_a_csvpath_cannot_import_itself() {
    refused(&[r#"~ id: a ~ $[*][ import("g") ]"#], in_project(&[]), &["cannot import itself: `a` imports `a`"]);
    let back = [r#"~ id: b ~ $[*][ import("g#a") ]"#];
    let words = ["`a` imports `b` imports `a`", "lib.csvpaths:1:17"];
    refused(&[r#"~ id: a ~ $[*][ import("lib") ]"#], in_project(&[("lib", &back)]), &words);
}

#[test]
fn a_mistake_is_shown_in_the_text_that_has_it() {
    for (broken, words) in [
        ("$[*][ lenght(#a) ]", "lib.csvpaths:3:7"),
        ("$[*][ yes(", "lib.csvpaths:3:"),
        ("$[*][ regex(/(/, #a) ]", "lib.csvpaths:3:13"),
    ] {
        let group = in_project(&[("lib", &["$[*][ yes() ]", broken])]);
        refused(&[r#"$[*][ import("lib#1") import("lib#1") ]"#, r#"$[*][ import("lib#1") ]"#], group, &[words, broken]);
    }
    let own = text(&[r#"$[*][ import("b") import("b") ]"#, "~ id: b ~ $[*][ lenght(#a) ]"]);
    let refusal = Rules::compile("own", &own, Language::CsvPath, &CompileOptions::default()).unwrap_err();
    assert_eq!(refusal.mistakes.iter().map(|mistake| &own[mistake.span.clone()]).collect::<Vec<_>>(), ["lenght"]);
}

#[test]
fn what_cannot_be_imported_is_refused() {
    for (call, words) in [
        (r#"import("nothing")"#, "there is no group `nothing`"),
        (r#"import("lib#stockt")"#, "did you mean `stocked`"),
        ("import($lib.variables.x)", "names no csvpath"),
        ("import(3)", "names no csvpath"),
        ("import()", "takes 1 argument"),
        (r#"#id -> import("lib")"#, "a component of its own"),
        (r#"not(import("lib"))"#, "a component of its own"),
    ] {
        refused(&[&format!("$[*][ {call} ]")], in_project(&[("lib", LIBRARY)]), &[words]);
    }
}

#[test]
fn imports_that_nest_or_double_without_end_are_refused() {
    for (links, imports, words) in [(200, 1, "imports are nested more than 100 deep"), (40, 2, "may import at most")] {
        let link = |place: usize| format!("$[*][ {} ]", format!("import(\"#{}\") ", place + 1).repeat(imports));
        let chain: Vec<String> = (0..links).map(link).chain(["$[*][ yes() ]".into()]).collect();
        let group = in_project(&[("lib", &chain.iter().map(String::as_str).collect::<Vec<_>>())]);
        let options = CompileOptions { group, ..Default::default() };
        let refusal = Rules::compile("g", r#"$[*][ import("lib") ]"#, Language::CsvPath, &options).unwrap_err();
        assert!(refusal.to_string().contains(words), "{refusal}");
    }
}

#[test]
fn explain_shows_imported_work_at_its_call() {
    let options = CompileOptions { group: in_project(&[("lib", &["$[*][ sum(#qty) ]"])]), ..Default::default() };
    let rules = Rules::compile("g", "$[1*][\n import(\"lib\") ]", Language::CsvPath, &options).unwrap();
    let explained = shardpath::explain(&rules, None, shardpath::RunOptions::default()).unwrap();
    assert!(explained.contains("; line 2: import(\"lib\")"), "{explained}");
    assert_eq!(rules.warnings(), []);
}
