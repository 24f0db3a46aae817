//! `lookup()` and the earlier file, in every way of running.

use shardpath::{Conventions, DecimalMark, LocalHost, RunOptions};

use crate::harness::{Job, Seen, folder_with, run_among};

const CUSTOMERS: (&str, &str) = ("customers.csv", "ID;name\n c1 ;Ana\n;Nobody\n\nc2;Jo\nc1;Later\n007\n");
const KNOWN: &str = r#"$[1*][ in(#customer, lookup("customers.csv", "id")) ]"#;

#[track_caller]
fn gives(rules: &str, data: &str, other: (&str, &str)) -> String {
    run_among(rules, &[("data.csv", data), other]).map_or_else(|refusal| refusal, |seen| seen.summary())
}

#[test]
fn a_key_is_the_trimmed_text_of_a_cell_and_never_blank() {
    let data = "customer,n\nc1,1\n c2,2\nC1,3\n,4\nID,5\n7,6\n007,7\n";
    assert_eq!(gives(KNOWN, data, CUSTOMERS), "c1,1\n c2,2\n007,7");
}

#[test]
fn the_first_row_of_a_key_gives_its_cell() {
    let rules = r#"$[1*][ push("names", lookup("customers.csv", "id", "name", #customer)) ]"#;
    let found = gives(rules, "customer\nc1\nc3\n007\nc2\n", CUSTOMERS);
    assert!(found.ends_with("@names = ['Ana', None, None, 'Jo']"), "{found}");
}

#[test]
fn many_keys_of_any_length_are_found_whichever_worker_reads_them() {
    let key = |number: usize| format!("{number:0width$}", width = number % 37);
    let table: String = (0..6000).map(|line| format!("{},{line}\n", key(line * 7 % 2500))).collect();
    let data: String = (0..3000).step_by(3).map(|number| format!("{}\n", key(number))).collect();
    let rules = r#"$[*][ @line = lookup("t.csv", "key", "line", #0) push("lines", @line) ]"#;
    let first =
        |number| (0..6000).find(|line| line * 7 % 2500 == number).map_or("None".into(), |line| format!("'{line}'"));
    let lines = Vec::from_iter((0..3000).step_by(3).map(first)).join(", ");
    assert!(gives(rules, &data, ("t.csv", &format!("key,line\n{table}"))).ends_with(&format!("@lines = [{lines}]")));
}

#[test]
fn a_key_may_have_several_columns_that_do_not_run_together() {
    let rules = r#"$[1*][ lookup("t.csv", "a", "v", #a, "b", #b) ]"#;
    assert_eq!(gives(rules, "a,b\nx,yz\nxy,z\nx,\n", ("t.csv", "a,b,v\nx,yz,1\nx,,2\n")), "x,yz");
}

#[test]
fn numbers_find_their_spelling_also_in_json() {
    let table = ("t.jsonl", "{\"id\": 7}\n{\"other\": 1, \"id\": 8.0}\n{\"id\": \"9\"}\n{\"id\": null}\n");
    let rules = |key: &str| format!(r#"$[1*][ in({key}, lookup("t.jsonl", "id")) ]"#);
    assert_eq!(gives(&rules("#n"), "n\n7\n8\n9\n10\n", table), "7\n9");
    assert_eq!(gives(&rules("int(#n)"), "n\n07\n8\n9\n10\n", table), "07\n8\n9");
    assert_eq!(gives(&rules("float(#n)"), "n\n07\n8\n9\n7.5\n", table), "07\n8\n9");
}

#[test]
fn a_file_that_cannot_serve_is_no_verdict() {
    for (text, reason) in [
        ("name,idd\nAna,c1\n", "the file has no header \"id\"; the nearest is \"idd\""),
        ("id,id\nc1,c2\n", "id"),
        ("", "the file has no data"),
        ("id\nc1\n\"c2\nc3\n", "line 3: a quote opens on this line and is never closed"),
    ] {
        let refusal = run_among(KNOWN, &[("data.csv", "customer\nc1\n"), ("customers.csv", text)]).unwrap_err();
        assert!(
            refusal.starts_with("cannot use the file of a lookup: customers.csv: ") && refusal.contains(reason),
            "{refusal}"
        );
    }
    assert!(gives(KNOWN, "customer\n", ("other.csv", "")).contains("customers.csv"));
    let of_json = KNOWN.replace(".csv", ".jsonl");
    assert!(
        gives(&of_json, "customer\nc1\n", ("customers.jsonl", "{\"key\": 1}\n"))
            .ends_with("no row has a column \"id\"")
    );
    assert!(gives(&of_json, "customer\nc1\n", ("customers.jsonl", "{\"id\": 1}\n{\"id\n")).contains("line 2: "));
    assert_eq!(gives(KNOWN, "customer\nc1\n", ("customers.csv", "id\n")), "");
}

#[test]
fn a_call_that_cannot_be_settled_ahead_is_refused() {
    for (call, reason) in [
        (r#"@all = lookup("customers.csv", "id")"#, "a whole column stands only in `in`"),
        (r#"in(lookup("customers.csv", "id"), "c1")"#, "a whole column stands only in `in`"),
        (r#"lookup("customers.csv", "id", "name")"#, "each column needs its key"),
        (r#"in(#customer, lookup(#file, "id"))"#, "the file is read before the first line"),
        (r#"in(#customer, lookup(env("SHARDPATH_UNSET"), "id"))"#, "this gives no name"),
        ("@file = previous()", "only as the first argument"),
    ] {
        let refusal = gives(&format!("$[1*][ {call} ]"), "customer,file\nc1,x\n", CUSTOMERS);
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[track_caller]
fn priced(prices: &str, decimal_mark: Option<DecimalMark>) -> Result<Seen, String> {
    let folder = folder_with(&[("prices.csv", prices)]);
    let rules = r#"$[1*][ @price = lookup("prices.csv", "sku", "price", #sku) @n = float(@price) ]"#;
    let (host, conventions) =
        (LocalHost::of_process().in_folder(folder.path()), Conventions { decimal_mark, ..<_>::default() });
    Job { host, conventions, ..Job::new(rules, b"sku,qty\na,1\n") }.run()
}

#[test]
fn a_cell_keeps_the_notation_of_its_own_file() {
    let read = |prices, mark| {
        let result = priced(prices, mark).unwrap().result(0);
        (result["variables"]["n"].as_f64().unwrap(), result["errors"].as_array().unwrap().len())
    };
    assert_eq!(read("sku;price\na;2,375\nb;12,5\n", None), (2.375, 0));
    assert_eq!(read("sku|price\na|2,375\nb|12.5\n", Some(DecimalMark::Comma)), (2375.0, 0));
    assert_eq!(read("sku;price\na;2,375\n", Some(DecimalMark::Comma)), (2.375, 0));
    assert_eq!(read("sku;price\na;2,375\n", None), (2375.0, 1));

    let mixed = "sku;price\na;2,375\nb;12,5\nc;12.5\n";
    assert!(priced(mixed, None).unwrap_err().contains("mixes decimal marks"));
    let as_text = r#"$[1*][ lookup("prices.csv", "sku", "price", #sku) == "2,375" ]"#;
    assert_eq!(gives(as_text, "sku\na\n", ("prices.csv", mixed)), "a");
}

#[test]
fn the_earlier_file_is_read_as_the_data_is() {
    let folder = folder_with(&[("old.csv", "Title\nid|qty\n1|2\n\n2|NA\n|\nTotal\n")]);
    let rules = r#"~ use-skip-lines: 1 use-skip-footer: 1 use-missing: NA ~ $[1*][
        in(#id, lookup(previous(), "id")) @rows = previous_rows() @headers = previous_headers()
        @qty = lookup(previous(), "id", "qty", #id) ]"#;
    let run = |previous: Option<&str>| {
        let options = RunOptions { previous: previous.map(str::to_owned), ..RunOptions::default() };
        let host = LocalHost::of_process().in_folder(folder.path());
        Job { host, options, ..Job::new(rules, b"Title\nid,qty\n3,1\n2,1\nTotal\n") }.run().map(|seen| seen.summary())
    };
    assert_eq!(run(Some("old.csv")).unwrap(), "2,1\n@rows = 2\n@headers = ['id', 'qty']\n@qty = ''");
    assert_eq!(run(None).unwrap(), "@rows = None\n@headers = None\n@qty = None");
    assert!(run(Some("gone.csv")).unwrap_err().starts_with("cannot use the previous file: gone.csv"));
}

#[test]
fn a_confined_host_keeps_lookups_in_its_folder() {
    let folder = folder_with(&[CUSTOMERS, ("inner/customers.csv", CUSTOMERS.1)]);
    let host = LocalHost::of_process().in_folder(folder.path().join("inner")).confined();
    let run = |rules: &str, previous: Option<&str>| {
        let options = RunOptions { previous: previous.map(str::to_owned), ..RunOptions::default() };
        Job { host: host.clone(), options, ..Job::new(rules, b"customer\nc1\n") }.run().map(|seen| seen.summary())
    };
    assert_eq!(run(KNOWN, None).unwrap(), "c1");
    assert!(run(&KNOWN.replace("customers", "../customers"), None).unwrap_err().contains("outside the folder"));
    assert!(run("$[*][ previous_rows() ]", Some("../customers.csv")).unwrap_err().contains("outside the folder"));
}
