use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnostic::Diagnostic;

fn one(source: &str) -> CsvPath {
    let mut csvpaths = parse(source, DEFAULT_NESTING_LIMIT).into_result().unwrap();
    assert_eq!(csvpaths.len(), 1);
    csvpaths.remove(0)
}

fn mistakes(source: &str) -> Vec<Diagnostic> {
    parse(source, DEFAULT_NESTING_LIMIT).into_result().expect_err(source)
}

fn show(expr: &Expr) -> String {
    let name = |name: &Name| {
        let qualifiers = name.qualifiers.iter().map(|qualifier| format!("+{qualifier:?}"));
        let words = name.words.iter().map(|(word, _)| format!(":{word}"));
        name.text.clone() + &words.chain(qualifiers).collect::<String>()
    };
    match &expr.kind {
        ExprKind::Term(term) => format!("{term:?}"),
        ExprKind::Header(header) => format!("#{}", name(header)),
        ExprKind::Variable(variable) => format!("@{}", name(variable)),
        ExprKind::Call(function, arguments) => {
            format!("{}({})", name(function), arguments.iter().map(show).collect::<Vec<_>>().join(", "))
        }
        ExprKind::Reference(words) => format!("{words:?}"),
        ExprKind::Equality(left, right) => format!("{} == {}", show(left), show(right)),
        ExprKind::Assignment(variable, right) => format!("@{} = {}", name(variable), show(right)),
        ExprKind::Invalid => "?".to_owned(),
    }
}

/// A broken component has a `!` before it.
fn show_all(csvpath: &CsvPath) -> String {
    let component = |component: &Component| {
        let mark = if component.damage.is_none() { "" } else { "!" };
        mark.to_owned() + &component.roots().map(show).collect::<Vec<_>>().join(" -> ")
    };
    csvpath.components.iter().map(component).collect::<Vec<_>>().join("; ")
}

#[test]
fn components() {
    for (text, tree) in [
        ("~ nothing ] here ~", ""),
        ("#a#b@c f ( )", "#a; #b; @c; f()"),
        (r#"#"a. b/€"==#0 #größe"#, "#a. b/€ == #0; #größe"),
        ("#a-b->@v.k.latch.j=f.onmatch.n(#c==1,@d)", "#a-b -> @v:k:j+Latch = f:n+OnMatch(#c == Int(1), @d)"),
        ("f(-4, +7, 007, .5, 5., -1.5E2)", "f(Int(-4), Int(7), Int(7), Float(0.5), Float(5.0), Float(-150.0))"),
        ("f(18446744073709551616)", "f(Int(18446744073709551616))"),
        (r#"f("a\", "~]", /\/"/)"#, r#"f(Text("a\\"), Text("~]"), Regex("/\\/\"/"))"#),
        ("$g.variables.x -> f()", r#"["g", "variables", "x"] -> f()"#),
        ("import($g.csvpaths.id:from)", r#"import(["g", "csvpaths", "id:from"])"#),
    ] {
        assert_eq!(show_all(&one(&format!("$[*][{text}]"))), tree);
    }
}

#[test]
fn scans_are_sorted_and_merged() {
    let scan = |text: &str| one(&format!("$[{text}][]")).scan;
    assert_eq!(scan("*"), [0..=u64::MAX]);
    assert_eq!(scan(" 7 + 2 + 3 "), [2..=3, 7..=7]);
    assert_eq!(scan("1-5-3"), [1..=5]);
    assert_eq!(scan("5-3+1*"), [1..=1, 3..=u64::MAX]);
}

#[test]
fn spans_are_in_the_whole_file() {
    let source = "\u{feff}---- CSVPATH ----\r\n$[*][]\r\n ---- CSVPATH ----\r\n\r\n---- CSVPATH ----\r\n\
                  ~é~ $a b.csv [1*] [ #\"x y\" == 1 -> f.n(2) ] ~c~\r\n";
    let csvpaths = parse(source, 1).into_result().unwrap();
    let [_, second] = &csvpaths[..] else { panic!("{csvpaths:?}") };
    let text = |span: &Span| &source[span.clone()];
    assert_eq!(second.root, "a b.csv");
    assert_eq!(text(&second.span), "~é~ $a b.csv [1*] [ #\"x y\" == 1 -> f.n(2) ] ~c~");
    assert_eq!(text(&second.scan_span), "$a b.csv [1*]");
    assert_eq!(text(&second.match_span), "[ #\"x y\" == 1 -> f.n(2) ]");
    assert_eq!(text(&second.components[0].span), "#\"x y\" == 1 -> f.n(2)");
    assert_eq!(text(&second.components[0].action.span), "f.n(2)");
}

#[test]
fn metadata() {
    let csvpath = one("~ see [2] a: first price: $5 a: one\n two : prose name: n~ $[*][ ~x: y~ ] ~ID: i~");
    let pairs: Vec<_> = csvpath.metadata.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
    let comment = "see [2] a: first price: $5 a: one\n two : prose name: n ID: i";
    assert_eq!(pairs, [("a", "one\n two"), ("price", "$5"), ("name", "n"), ("ID", "i"), ("original_comment", comment)]);
    assert_eq!(csvpath.identity.as_deref(), Some("i"));
    assert_eq!(one("$[*][]").metadata, []);
}

#[test]
fn modes() {
    let modes = one("~ logic-mode: or return-mode: no-matches run-mode: no-run unmatched-mode: keep
        print-mode: no-default use-delimiter: tab use-quotechar: tick files-mode: data, vars
        validation-mode: raise,match fail no-fail ~ $[*][]")
    .modes;
    assert!(modes.or && modes.no_matches && modes.no_run && modes.keep_unmatched && modes.no_default_printer);
    assert_eq!((modes.delimiter, modes.quote), (Some(b'\t'), Some(b'`')));
    assert_eq!(modes.on_error, OnError { raise: true, keep_vote: true, fail: false, ..OnError::default() });
    assert!(!one("~ unmatched-mode: no-keep ~ $[*][]").modes.keep_unmatched);
}

#[test]
fn each_mistake_is_reported_once_at_its_place() {
    for (source, place, words) in [
        (" \n---- CSVPATH ----\n", "", "holds no csvpath"),
        ("~ only ~", "~", "no csvpath follows"),
        ("~ open $[*][]", "~", "never closed"),
        ("check $[*][]", "c", "expected the `$`"),
        ("$[ yes() ]", "[ yes() ]", "two parts"),
        ("$[*[ yes() ]", "[", "never closed"),
        ("$[*][] $[*][]", "$", SEPARATOR),
        ("$[*][ a() ] b()", "b", "text after"),
        ("$[1,3][]", ",", "after a line number"),
        ("$[1*+4][]", "+", "nothing may follow"),
        ("$[][]", "]", "expected a line number"),
        ("$[99999999999999999999][]", "99999999999999999999", "too large"),
        ("~ logic-mode: XOR ~ $[*][]", "XOR", "AND, OR"),
        ("~ logic-mode: OR: why ~ $[*][]", "logic-mode", "no value"),
        ("~é~ $[*][] ~ logic-mode: OR is best ~", "OR is best", "lone colon"),
        ("~ use-delimiter: | ~ $[*][]", "|", "pipe"),
        ("~ files-mode: data, x ~ $[*][]", "data, x", "printouts"),
        ("$[*][ yes()", "[", "never closed"),
        ("$[*][ not(yes()\n no() ]", "not(", "never closed"),
        ("$[*][ #a == \"x ]", "\"", "never closed"),
        ("$[*][ yes() ~ open ]", "~", "never closed"),
        ("$[*][ f(/x) ]", "/", "never closed"),
        ("$[*][ #a == 'x' ]", "'x'", "double quotes"),
        ("$[*][ #a == “x” ]", "“x”", "curly quotes"),
        ("$[*][ #'a b' ]", "#'a b'", "double quotes"),
        ("$[*][ #a != 1 ]", "!=", "not(a == b)"),
        ("$[*][ not(#a > 1) ]", ">", "gt(a, b)"),
        ("$[*][ 1 < #a ]", "<", "lt(a, b)"),
        ("$[*][ f(1 #a) ]", "#a", "comma is missing"),
        ("$[*][ f(1,) ]", ")", "expected an argument"),
        ("$[*][ f(), g() ]", ",", "not separated by commas"),
        ("$[*][ 1 == #a ]", "1", "swap the sides"),
        ("$[*][ \"x\" ]", "\"x\"", "not a rule"),
        ("$[*][ #a = 1 ]", "=", "write `==`"),
        ("$[*][ @a = #b == 1 ]", "==", "equals(a, b)"),
        ("$[*][ @a = 1 -> f() ]", "@a = 1", "cannot be a condition"),
        ("$[*][ f(@a = 1) ]", "=", "cannot be an argument"),
        ("$[*][ f() -> #a ]", "#a", "function or an assignment"),
        ("$[*][ f() -> g() -> h() ]", "->", "only one"),
        ("$[*][ f() -> ]", "]", "expected an action"),
        ("$[*][ f(~c~ 1) ]", "~c~", "inside a rule"),
        ("$[*][ @a = True ]", "True", "yes()"),
        ("$[*][ @a = 1e3 ]", "1e3", "needs a point"),
        ("$[*][ @a = $.variables.b ]", "$.variables.b", "print()"),
        ("$[*][ @.a = 1 ]", "@", "name must follow"),
        ("$[*][ #\"a b\".asbool ]", ".asbool", "no qualifiers"),
    ] {
        let found = mistakes(source);
        let [mistake] = &found[..] else { panic!("{source}: {found:#?}") };
        assert_eq!(&source[mistake.span.clone()], place, "{source}");
        assert!(format!("{} {:?}", mistake.message, mistake.help).contains(words), "{source}: {mistake:?}");
    }
}

#[test]
fn several_mistakes_are_reported_together() {
    let source =
        "~ run-mode: x ~\n$[a][\n #a != 1 ->\n  f()\n g(#b > 2,\n  3)\n ok()\n #c == 'x'\n]\n---- CSVPATH ----\n[*][]";
    let lines: Vec<_> = mistakes(source).iter().map(|mistake| mistake.position(source).0).collect();
    assert_eq!(lines, [1, 2, 3, 5, 8, 11]);
    assert_eq!(mistakes(&format!("$[*][{}]", ",".repeat(10_000))).len(), 20);
}

#[test]
fn broken_text_keeps_what_can_be_told() {
    for (source, tree, count) in [
        ("$[*][ gt(#qty, ", "!gt(#qty)", 1),
        ("$[*][ a() gt(#qty, ]", "a(); !gt(#qty)", 1),
        ("$[*][\n gt(#qty,\n b()\n]", "!gt(#qty); b()", 1),
        ("$[*][\n and(\n  a(),\n  b()\n @c = #d\n]", "!and(a(), b()); @c = #d", 1),
        ("$[*][\n @a =\n @b = #c\n]", "!@a = ?; @b = #c", 1),
        ("$[*][ #a == ]", "!#a == ?", 1),
        ("$[*][ a() -> @b = ]", "!a() -> @b = ?", 1),
        ("$[*][ a() le b() ]", "a(); !?; !b()", 1),
        ("$[*][ f(, #a) g() ]", "!f(?, #a); g()", 1),
        ("$[*][ f(#a > 1, g(), #b < 2) h() ]", "!f(#a, g(), #b); h()", 1),
        ("$[*][ f(a()), b()) c() ]", "!f(a()); !?; c()", 1),
        ("$[*][\n f(#a\n b()\n #c != #d\n]", "!f(#a); b(); !#c", 2),
        ("$[*][\n f(\"x)\n g(\"y\")\n]", r#"!f(?); g(Text("y"))"#, 1),
        ("$[*][\n @a = \"x\n @b = \"y\"\n]", r#"!@a = ?; @b = Text("y")"#, 1),
        ("$[*][\n f(#a, [a-z]+/)\n g()\n]", "!f(#a, ?); g()", 1),
        ("$[*][\n ~ one\n a()\n ~ two ~\n b()\n]", "a(); b()", 1),
        ("$[*][\n f(\"x\n y\", #a > 1)\n g()\n]", r#"!f(Text("x\n y"), #a); g()"#, 1),
        ("~ open\n$[*][ a() ]", "a()", 1),
        ("$[1*[ a() ]", "a()", 1),
        ("$[*] a() ]", "a()", 1),
        ("$[ a() ]", "a()", 1),
        ("$[*][ a() ]\n--- CSVPATH ---\n$[*][ b() ]", "a() | b()", 1),
        ("$[*][ a(\"\n---- CSVPATH ----\n$[*][ b() ]", "!a(?) | b()", 1),
    ] {
        let found = parse(source, DEFAULT_NESTING_LIMIT);
        let shown = found.tree.iter().map(show_all).collect::<Vec<_>>().join(" | ");
        assert_eq!((&*shown, found.errors.len()), (tree, count), "{source}: {:#?}", found.errors);
    }
}

#[test]
fn limits() {
    let nested = |depth: usize| format!("$[*][ {}1{} ]", "f(#a == ".repeat(depth), ")".repeat(depth));
    assert_eq!(one(&nested(DEFAULT_NESTING_LIMIT)).components.len(), 1);
    for depth in [DEFAULT_NESTING_LIMIT + 1, 20_000] {
        let found = mistakes(&nested(depth));
        assert!(matches!(&found[..], [only] if only.message.contains("--max-nesting")), "{found:?}");
    }
    assert!(mistakes(&format!("$[*][ @a = {} ]", "9".repeat(4301)))[0].message.contains("4300 digits"));
}

#[test]
fn templates() {
    let piece = |piece: &TemplatePiece| match piece {
        TemplatePiece::Text(text) => format!("[{text}]"),
        TemplatePiece::Reference { root, scope, name, key } => {
            format!("<{root} {scope:?} {name} {}>", key.as_deref().unwrap_or("-"))
        }
        TemplatePiece::Broken(_) => "!".to_owned(),
    };
    for (text, pieces) in [
        ("", ""),
        ("$5.00 a..b $g.x.y $", "[$5.00 a..b $g.x.y $]"),
        ("$$.headers.a$.csvpath.b=c, d", "[$]< Headers a ->< Runtime b=c ->[, d]"),
        ("$.variables.t.k.. $.metadata.id.", "< Variables t k>[. ]< Metadata id ->[.]"),
        ("'$.variables.'a b'.'c.d''", "[']< Variables a b c.d>[']"),
        ("$g-1.variables.v's", "<g-1 Variables v ->['s]"),
        ("$.nothing", "![nothing]"),
        ("$.headers. a", "![ a]"),
    ] {
        assert_eq!(parse_template(text).iter().map(piece).collect::<String>(), pieces);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_a_tree_or_mistakes_that_can_be_shown(
        source in r#"(~[a:é ]{0,6}(run-mode:)?[é ]?~){0,2}(\$\[1?\*\]\[)?([\[\]()#@$~"'/\\,.=>é“1 \r\n-]|f\(|==){0,16}\]?"#
    ) {
        if let Err(found) = parse(&source, 3).into_result() {
            prop_assert!(!found.is_empty());
            for mistake in found {
                prop_assert!(source.get(mistake.span.clone()).is_some());
                prop_assert!(mistake.render(&source, "rules", false).contains(mistake.code));
            }
        }
    }
}
