use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnostic::Diagnostic;

const LIMIT: usize = 100;

fn with_rule(rule: &str) -> String {
    format!("version 1.2\na: {rule}\n\"b c\":\n")
}

fn mistakes(source: &str) -> Vec<Diagnostic> {
    parse(source, LIMIT).into_result().expect_err(source)
}

fn check(rule: &str) -> ColumnCheck {
    match parse(&with_rule(rule), LIMIT).into_result().unwrap().columns.remove(0).rule.remove(0).kind {
        ExprKind::Check(_, check) => *check,
        other => panic!("{other:?}"),
    }
}

/// The structure, with each check as the text of its span.
fn show(source: &str, expressions: &[Expr]) -> String {
    let one = |expr: &Expr| match &expr.kind {
        ExprKind::Check(..) => source[expr.span.clone()].to_owned(),
        ExprKind::Invalid => "?".to_owned(),
        ExprKind::And(all) => format!("And[{}]", show(source, all)),
        ExprKind::Or(any) => format!("Or[{}]", show(source, any)),
        ExprKind::Group(all) => format!("[{}]", show(source, all)),
        ExprKind::Switch { arms, otherwise } => {
            let arm = |arm: &Arm| format!("{} => {} | ", &source[arm.test.span.clone()], show(source, &arm.then));
            format!("{{{}{}}}", arms.iter().map(arm).collect::<String>(), show(source, otherwise))
        }
    };
    expressions.iter().map(one).collect::<Vec<_>>().join("; ")
}

#[test]
fn expressions() {
    for (rule, tree) in [
        ("// nothing", ""),
        ("uri  is( \"//\" )\t@optional", "uri; is( \"//\" )"),
        ("uri and empty and uuid4 or uri or empty unique", "And[uri; empty; Or[uuid4; uri; empty]]; unique"),
        ("(uri empty)or $\"b c\"/uri", "Or[[uri; empty]; $\"b c\"/uri]"),
        ("if(uri or empty, uri empty, uuid4)", "{uri or empty => uri; empty | uuid4}"),
        ("switch((uri, empty), (empty, uri uuid4))", "{uri => empty | empty => uri; uuid4 | }"),
        ("switch((uri, empty), (empty uri) or uuid4 uri)", "{uri => empty | Or[[empty; uri]; uuid4]; uri}"),
        ("unique ($a) unique ($a/empty) xDate (empty)", "unique ($a); unique; [$a/empty]; xDate; [empty]"),
        (r#"regex("[^"]\) ") is("\")"#, r#"regex("[^"]\) "); is("\")"#),
    ] {
        let source = with_rule(rule);
        assert_eq!(show(&source, &parse(&source, LIMIT).into_result().unwrap().columns[0].rule), tree);
    }
}

#[test]
fn arguments() {
    assert!(matches!(check("length(2)"), ColumnCheck::Length(Some(2), Some(2))));
    assert!(matches!(check("length(*, 2)"), ColumnCheck::Length(None, Some(2))));
    assert!(matches!(check("range(-1.50, *)"), ColumnCheck::Range(Some(min), None) if min.text == "-1.50"));
    assert!(matches!(check(r#"regex("a"b")"#), ColumnCheck::Regex(pattern) if pattern.text == "a\"b"));
    assert!(matches!(check(r#"is($"b c")"#), ColumnCheck::Is(TextArgument { kind: TextKind::Column(1), .. })));
    assert!(
        matches!(check(r#"unique($"b c", $"a")"#), ColumnCheck::Unique(key) if key.iter().map(|c| c.index).eq([1, 0]))
    );
    assert!(matches!(
        check("xTime(09:00:00Z, 17:00:00.000+01:00)"),
        ColumnCheck::Moment(DateForm::XTime, Some(bounds)) if bounds.to.text == "17:00:00.000+01:00"
    ));
    assert!(matches!(check("date($a, $a, $a, 2020-01-01, 2021-01-01)"), ColumnCheck::Date(_, Some(_))));
    assert!(matches!(
        check(r#"checksum(file("x", uriDecode(concat(noExt($a), "y"), $a)), "sha256")"#),
        ColumnCheck::Checksum(
            File { base: Some(_), name: TextArgument { kind: TextKind::UriDecode(_, Some(_)), .. }, .. },
            Algorithm::Sha256
        )
    ));
    assert!(matches!(
        check(r#"integrityCheck("x", "includeFolder")"#),
        ColumnCheck::Integrity { base: Some(_), top: None, include_folders: true }
    ));
}

#[test]
fn layout_and_directives() {
    let source = "\u{feff}// note\r\nversion 1.1\r\n@noHeader @separator ' ' /* a\r\n b */ @totalColumns 2\r\n\
                  @permitEmpty\r\n\r\n\t1st : uri @warning @optional /* c */ version: @matchIsFalse @ignoreCase";
    let schema = parse(source, LIMIT).into_result().unwrap();
    assert_eq!((schema.version, schema.separator.map(|(c, _)| c)), (SchemaVersion::V1_1, Some(' ')));
    assert!(schema.no_header && schema.permit_empty && !schema.ignore_column_name_case);
    let columns: Vec<_> = (schema.columns.iter())
        .map(|c| (&*c.name.text, &source[c.span.clone()], [c.optional, c.warning, c.match_is_false, c.ignore_case]))
        .collect();
    assert_eq!(
        columns,
        [
            ("1st", "1st : uri @warning @optional", [true, true, false, false]),
            ("version", "version: @matchIsFalse @ignoreCase", [false, false, true, true])
        ]
    );
}

#[test]
fn range_bounds_compare_exactly() {
    let ascending = ["-10", "-9.5", "-9.25", "-0.1", "0", "0.09", "0.1", "9", "9007199254740992", "9007199254740993"];
    let accepts = |min: &str, max: &str| parse(&with_rule(&format!("range({min},{max})")), LIMIT).into_result().is_ok();
    for (i, min) in ascending.iter().enumerate() {
        for (j, max) in ascending.iter().enumerate() {
            assert_eq!(accepts(min, max), i <= j, "{min}, {max}");
        }
    }
    assert!(accepts("0.0", "-0") && accepts("01.50", "1.5"));
}

#[test]
fn each_mistake_is_reported_once_at_its_place() {
    let files = [
        ("", "", "start with its version"),
        ("a:\n", "a", "start with its version"),
        ("version 1.3\na:", "1.3", "1.0, 1.1 or 1.2"),
        ("version 1.2 a:\nb:", "a", "end of the line"),
        ("version 1.2\n", "", "no column"),
        ("version 1.0\na: any(\"x\")", "any", "`version 1.1`"),
        ("version 1.0\na: range(1,*)", "1,*", "`version 1.1`"),
        ("version 1.1\na: is(uriDecode($a))", "uriDecode", "`version 1.2`"),
        ("version 1.2\n@separator '||'\na:", "'||'", "one character"),
        ("version 1.2\n@totalColumns 0\na:", "0", "from 1 up"),
        ("version 1.2\n@totalColumns 2\na:", "@totalColumns 2", "defines 1"),
        ("version 1.2\n@quoted @quoted\na:", "@quoted", "twice"),
        ("version 1.2\n@noheader\na:", "@noheader", "`@noHeader`?"),
        ("version 1.2\n@ignoreColumnNameCase @noHeader @quoted\na:", "@noHeader", "exclude"),
        ("version 1.2\na:\n@noHeader", "@noHeader", "before the first column"),
        ("version 1.2\na:\n\"a\":", "a", "defined twice"),
        ("version 1.2\nunit price: uri", "price", "double quotes"),
        ("version 1.2\ntotal: is($totl)", "$totl", "`total`?"),
        ("version 1.2\na: /* open", "/*", "never closed"),
    ];
    let rules = [
        ("notempty", "notempty", "`notEmpty`?"),
        ("notEmpty()", "()", "takes no"),
        ("unique()", "()", "takes no"),
        ("uri or", "", "one line"),
        ("(uri or empty", "", "`)`"),
        ("@optional uri", "uri", "after the rule"),
        ("is('x')", "'", "double quotes"),
        ("is(\"x)", "b", "earlier line"),
        ("is($1)", "$1", "never by its position"),
        ("$a/(uri)", "$a/", "one check only"),
        ("if(uri empty, uri)", "empty", "join tests"),
        ("if(uri,,empty)", ",", "expected a check"),
        ("regex(\"x\" )", "\"", "never closed"),
        ("length(3,2)", "3,2", "above the upper"),
        ("range(*,*)", "*,*", "no bound"),
        ("range(.5,1)", ".5", "a number"),
        ("xDate(\"2020-01-01\",2021-01-01)", "\"", "without quotes"),
        ("checksum(file($a),\"ROT13\")", "ROT13", "SHA-256"),
        ("integrityCheck(\"all\")", "\"all\"", "includeFolder"),
    ];
    let files = files.map(|(source, place, words)| (source.to_owned(), place, words));
    for (source, place, words) in
        files.into_iter().chain(rules.map(|(rule, place, words)| (with_rule(rule), place, words)))
    {
        let found = mistakes(&source);
        let [mistake] = &found[..] else { panic!("{source}: {found:#?}") };
        assert_eq!(&source[mistake.span.clone()], place, "{source}");
        assert!(format!("{} {:?}", mistake.message, mistake.help).contains(words), "{source}: {mistake:?}");
    }
}

#[test]
fn several_mistakes_are_reported_together() {
    let source = "version 1.2\n@strict\na: is($nope) range(2,1)\nb: (\nc: is($b) nope";
    let lines: Vec<_> = mistakes(source).iter().map(|mistake| mistake.position(source).0).collect();
    assert_eq!(lines, [2, 3, 3, 4, 5]);
}

#[test]
fn broken_text_keeps_what_can_be_told() {
    for (columns, tree) in [
        ("a: uri length(1,", "!a: uri; ?"),
        ("a: uri or", "!a: Or[uri; ?]"),
        ("a: nope(1, \")\") uri\nb: is($a)", "!a: ?; uri | b: is($a)"),
        ("a: if(uri, (empty or uri\nb:", "!a: {uri => [Or[empty; uri]] | } | b: "),
        ("a: if(uri,\n  empty,\n  uri)\nb:", "!a: {uri => ? | } | b: "),
        ("a: is(\"x)\nb: is(\"y\")\nc: is($b)", "!a: ? | b: is(\"y\") | c: is($b)"),
        ("a uri\nb: is($a)", "b: is($a)"),
        ("totalColumns 1\n@noHeader\na:", "a: "),
        ("/* open\n  it's prose\na: uri", "a: uri"),
    ] {
        let source = format!("version 1.2\n{columns}");
        let found = parse(&source, LIMIT);
        let column = |column: &ColumnDefinition| {
            format!("{}{}: {}", if column.is_broken { "!" } else { "" }, column.name.text, show(&source, &column.rule))
        };
        let shown = found.tree.columns.iter().map(column).collect::<Vec<_>>().join(" | ");
        assert_eq!((&*shown, found.errors.len()), (tree, 1), "{source}: {:#?}", found.errors);
    }
}

#[test]
fn nesting_is_limited_but_a_long_list_of_choices_is_not() {
    for (open, close) in [("(", ")"), ("if(uri,", ")"), ("switch((uri,uri),(uri,", "))"), ("switch((uri,uri),(", "))")]
    {
        let nested = |depth: usize| with_rule(&format!("{}uri{}", open.repeat(depth), close.repeat(depth)));
        assert!(parse(&nested(LIMIT), LIMIT).into_result().is_ok());
        assert!(mistakes(&nested(LIMIT + 1))[0].message.contains("--max-nesting"));
    }
    for deep in ["uri and uri or ".repeat(10_000), format!("is({}", "noExt(".repeat(10_000))] {
        assert_eq!(mistakes(&with_rule(&deep))[0].code, "nesting-limit");
    }
    assert!(parse(&with_rule(&("uri or ".repeat(10_000) + "uri")), LIMIT).into_result().is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_a_tree_or_mistakes_that_can_be_shown(
        source in r#"version 1\.[012]\n(@separator )?(a:)?([()$"'/*,@é1: \r\n]|is\(|if\(|regex\("|range\(|unique| or ){0,12}"#
    ) {
        if let Err(found) = parse(&source, 3).into_result() {
            for mistake in found {
                prop_assert!(source.get(mistake.span.clone()).is_some());
                prop_assert!(mistake.render(&source, "rules", false).contains(mistake.code));
            }
        }
    }
}
