use super::*;

fn render(source: &str) -> Result<String, String> {
    Jinja::new("t.txt", source)?.render(TemplateValue::None, false)
}

#[test]
fn values_print_as_in_python() {
    let source =
        "{{ none }} {{ true }} {{ 1.0 }} {{ 1e16 }} {{ ['a', 1] }} [{{ unknown }}] {{ 'a-b'.split('-')[1] }}\n";
    assert_eq!(render(source).unwrap(), "None True 1.0 1e+16 ['a', 1] [] b");
}

#[test]
fn nouns_are_inflected() {
    let source = "{% for noun in ['box', 'Child', 'entry', 'day', 'shelf', 'line'] %}{{ plural(noun) }} {% endfor %}\
                  {{ plural('box', 1) }}, {{ article('hour') }}, {{ article('user') }}, {{ cap(article('apple')) }}";
    assert_eq!(render(source).unwrap(), "boxes Children entries days shelves lines box, an hour, a user, An apple");
}

#[test]
fn no_other_file_can_be_reached() {
    for source in ["{% include 'Cargo.toml' %}", "{% extends 'Cargo.toml' %}", "{% import 'Cargo.toml' as other %}"] {
        assert!(render(source).unwrap_err().starts_with("the template t.txt, line 1: syntax error"));
    }
}

#[test]
fn bytes_count_as_steps() {
    let source = "{% set n = namespace(s='ab') %}{% for i in range(22) %}{% set n.s = n.s ~ n.s %}{% endfor %}";
    let mut doubling = Jinja::new("t.txt", source).unwrap();
    doubling.engine.set_fuel(Some(10_000));
    assert!(doubling.render(TemplateValue::None, false).unwrap_err().ends_with("steps"));
}

#[test]
fn work_is_limited() {
    let mut endless =
        Jinja::new("t.txt", "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}").unwrap();
    assert_eq!(endless.engine.fuel(), Some(MAX_STEPS));
    endless.engine.set_fuel(Some(1000));
    assert!(endless.render(TemplateValue::None, false).unwrap_err().ends_with("steps"));
    assert!(
        render("{% set s = 'x' * 1000000 %}{% for a in range(99) %}{{ s }}{% endfor %}")
            .unwrap_err()
            .ends_with("bytes")
    );
    assert!(render("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}").unwrap_err().contains("recursion"));
}

#[test]
fn long_chains_are_refused() {
    let chain = |start: &str, link: &str, end: &str, links| render(&format!("\n{start}{}{end}", link.repeat(links)));
    for (start, link, end) in [
        ("{{ ", "1+", "1 }}"),
        ("{{ ", "-", "1 }}"),
        ("{{ ", "not ", "1 }}"),
        ("{{ 1", "|abs", " }}"),
        ("{{ ", "1 if 0 else ", "1 }}"),
        ("{% if 0 %}", "{% elif 0 %}", "{% endif %}"),
    ] {
        assert!(chain(start, link, end, 100).is_ok(), "{link}");
        assert!(chain(start, link, end, 50_000).unwrap_err().contains("line 2: it chains more than 500"), "{link}");
    }
    assert_eq!(chain("{{ [", "1, ", "]|length }}", 5000).unwrap(), "\n5000");
}

#[test]
fn values_stay_shallow() {
    let repeat = |value: &str| {
        render(&format!(
            "{{% set n = namespace(s=[1]) %}}{{% for a in range(30000) %}}{{% set n.s = {value} %}}{{% endfor %}}{{{{ n.s }}}}"
        ))
    };
    for value in ["[n.s]", "{'a': n.s}", "n.s, 1", "n.s|batch(1)"] {
        assert!(repeat(value).unwrap_err().contains("nests more than 100 deep"), "{value}");
    }
    for value in ["n.s[:]", "n.s|reverse", "n.s[:] + []", "n.s * 1"] {
        assert_eq!(repeat(value).unwrap(), "[1]", "{value}");
    }
    assert!(repeat("[n]").unwrap_err().contains("namespace"));
}

#[test]
fn a_checked_assignment_means_what_it_did() {
    let source = "{% set a, b = 1, 'x' if 0 else '<' -%} {% set c | indent(width=2) %}c{% endset %}{% set u = nothing %}\
                  {% for i in [7] %}{% set outer = loop %}{{ outer.index }}{% endfor %}{{ a }}{{ b }}{{ c }}{{ u is defined }}";
    assert_eq!(render(source).unwrap(), "11<cFalse");
}
