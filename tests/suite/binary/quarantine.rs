//! `--accepted`, `--rejects` and `collect --header`.

use super::{Folder, ORDERS, STOCK, in_every_way};

/// The accepted and the rejected lines.
#[track_caller]
fn sorted(rules: (&str, &str), data: (&str, &str), options: &str) -> [String; 2] {
    let folder = Folder::with(&[rules, data]);
    let command = format!("validate {} {} --report -{options}", rules.0, data.0);
    let ended = in_every_way(&folder, &format!("{command} --accepted good --rejects bad"), &["good", "bad"]);
    let without = folder.run(&command);
    assert_eq!((ended.status, ended.out, ended.err), (without.status, without.out, without.err));
    [folder.read("good"), folder.read("bad")]
}

#[test]
fn good_orders_load_and_bad_ones_go_back() {
    let [accepted, rejected] = sorted(ORDERS[0], ORDERS[1], "");
    let (bad, good): (Vec<_>, Vec<_>) =
        ORDERS[1].1.lines().partition(|line| ["1003", "1005", "1007", "1009"].contains(&&line[..4]));
    assert_eq!(accepted.lines().collect::<Vec<_>>(), good);
    let expected = [
        format!("{},reject_line,reject_reasons", good[0]),
        format!("{},4,[price] Order 1003 has the bad price 3.4O", bad[0]),
        format!("{},6,[category] Order 1005 has the unknown category Gardn", bad[1]),
        format!("{},8,[sku] Order 1007 has no SKU", bad[2]),
        format!("{},10,[upc] Order 1009 has no UPC", bad[3]),
    ];
    assert_eq!(rejected.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn every_way_of_failing_or_not_being_checked_has_its_reason() {
    let rules = r#"~ validation-mode: no-collect, no-print, no-fail ~
        $[2*][ replace(#b, "edited") #a == "skip" -> advance(1) #a == "f" -> fail.flagged() #a == "e" -> error.e("one")
               #a == "e" -> error.e2("two") fail_and_stop(#a == "end") ]"#;
    let data = "\r\na;b\r\n\"o\nk\";1\r\n\r\nskip;2\r\nx;3\r\nf\r\ne;5;6\r\nend;7\r\nlast;\"8";
    let rejected = "a;b;reject_line;reject_reasons\r\n\
        x;3;7;not checked: the rules pass over this line\r\n\
        f;;8;[flagged] failed\r\n\
        e;5;6;9;\"[e] a: one; [e2] a: two\"\r\n\
        end;7;10;[fail_and_stop[5]] failed\r\n\
        last;\"8\";11;not checked: the run ended before this line\r\n";
    assert_eq!(sorted(("r", rules), ("d.csv", data), ""), ["a;b\r\n\"o\nk\";1\r\nskip;2\r\n", rejected]);
}

#[test]
fn schemas_and_rulesets_part_the_lines_as_they_came() {
    let ruleset = r#"{"rules": [{"applicability": {"Fields": {"field_names": ["qty"]}}, "transformer": {"Number": {}}},
        {"applicability": {"Fields": {"field_names": ["item"]}}, "transformer": {"Capitalize": {}}}]}"#;
    let columns = "item:\nqty: positiveInteger";
    for (rules, header) in [
        (("r.json", ruleset), "item,qty\n"),
        (("r.csvs", &*format!("version 1.2\n{columns}")), "item,qty\n"),
        (("r.csvs", &*format!("version 1.2\n@noHeader\n{columns}")), ""),
    ] {
        let [accepted, rejected] = sorted(rules, ("d.csv", &format!("{header}nut,x\ncam,2\n")), "");
        assert_eq!(accepted, format!("{header}cam,2\n"));
        let line = 1 + header.lines().count();
        let start = format!("{}nut,x,{line},", header.replace('\n', ",reject_line,reject_reasons\n"));
        assert!(
            rejected.starts_with(&start) && rejected.contains("[qty] ") && rejected.lines().count() == line,
            "{rejected}"
        );
    }
    let [accepted, rejected] = sorted(("r.csvs", "version 1.2\nother:"), STOCK, "");
    assert_eq!((&*accepted, rejected.matches("not checked").count()), ("item,qty\n", 3));
}

#[test]
fn a_line_must_pass_every_csvpath_that_scans_it() {
    let rules = ["$[0][ yes() ]", r#"$[1*][ #qty == 4 -> error.four("no") ]"#, "$[1*][ stop(#qty == 12) ]"];
    let rejected = "item,qty,reject_line,reject_reasons\nnut,4,2,[four] qty: no\nrod,7,4,not checked: the run ended before this line\n";
    assert_eq!(sorted(("r", &rules.join("\n---- CSVPATH ----\n")), STOCK, ""), ["item,qty\ncam,12\n", rejected]);
}

#[test]
fn lines_past_a_limit_are_rejected() {
    let [accepted, rejected] = sorted(("r", "$[1*][ int(#a) ]"), ("d.csv", "a\n1\nx\n2\ny\n"), " --max-errors 1");
    assert_eq!(
        (&*accepted, rejected.matches("the run ended before").count(), rejected.lines().count()),
        ("a\n1\n", 2, 4)
    );
}

#[test]
fn json_lines_stay_json_and_a_document_is_refused() {
    let rejected = r#"{"record":"{\"a\": 2}","reject_line":2,"reject_reasons":"[fail[1]] failed"}"#;
    let rules = ("r", "$[*][ #a == 2 -> fail() ]");
    assert_eq!(sorted(rules, ("d.jsonl", "{\"a\": 1}\n{\"a\": 2}\n"), ""), ["{\"a\": 1}\n", &format!("{rejected}\n")]);
    let folder = Folder::with(&[rules, ("d.json", "{}"), STOCK, ("off", "~ run-mode: no-run ~ $[*][ yes() ]")]);
    folder.run("validate r d.json --rejects bad").exits(2).tells(&["one document"]);
    folder.run("validate off stock.csv --rejects bad").exits(2).tells(&["no csvpath of off would run"]);
}

#[test]
fn many_files_are_parted_into_folders() {
    let folder =
        Folder::with(&[("r", "$[1*][ gt(#qty, 9) -> fail() ]"), ("in/a.csv", STOCK.1), ("in/b.csv", "qty\n1\n")]);
    folder.run("validate r in --accepted good --rejects bad").exits(1);
    assert_eq!([folder.read("good/a.csv"), folder.read("good/b.csv")], ["item,qty\nnut,4\nrod,7\n", "qty\n1\n"]);
    assert_eq!(folder.read("bad/b.csv"), "qty,reject_line,reject_reasons\n");
    assert_eq!(folder.run("validate r in/b.csv --accepted -").exits(0).out, "qty\n1\n");
}

#[test]
fn the_header_row_fits_the_collected_lines() {
    for (rules, expected) in [
        ("$[2*][ gt(#qty, 9) ]", "\"item\", qty\r\ncam,12\r\n"),
        ("$[*][ yes() ]", "\"item\", qty\r\nnut,4\r\ncam,12\r\n"),
        (r#"$[*][ #item == "cam" ]"#, "\"item\", qty\r\ncam,12\r\n"),
        ("$[2*][ no() ]", "\"item\", qty\r\n"),
        (r#"$[2*][ gt(#qty, 99) collect("qty") ]"#, " qty\r\n"),
        (r#"$[2*][ gt(#qty, 9) -> collect("qty", "item") ]"#, " qty,\"item\"\r\n12,cam\r\n"),
        (r#"$[2*][ gt(#qty, 9) -> append("a,b", #qty) ]"#, "\"item\", qty,\"a,b\"\r\ncam,12,12\r\n"),
    ] {
        let folder = Folder::with(&[("r", rules), ("d.csv", "\r\n\"item\", qty\r\nnut,4\r\ncam,12\r\n")]);
        assert_eq!(in_every_way(&folder, "collect r d.csv --header", &[]).exits(0).out, expected, "{rules}");
    }
    let folder = Folder::with(&[("r.csvs", "version 1.2\nitem:\nqty:"), STOCK]);
    assert_eq!(folder.run("collect r.csvs stock.csv --header").exits(0).out, STOCK.1);
}

#[test]
fn no_line_is_accepted_from_a_file_that_lacks_a_column() {
    let [accepted, rejected] = sorted(("r", r#"$[1*][ #state == "bad" -> fail() ]"#), ("d.csv", "id\n1\n"), "");
    assert_eq!(accepted, "id\n");
    assert!(
        rejected.lines().nth(1).is_some_and(|line| line.contains("not checked") && line.contains("state")),
        "{rejected}"
    );
}

#[test]
fn a_line_that_is_not_json_is_rejected() {
    let folder = Folder::with(&[("all", "$[*][ yes() ]"), ("in.jsonl", "{\"a\": 1}\n\n{\"a\":\n")]);
    folder.run("validate all in.jsonl --accepted good.jsonl --rejects bad.jsonl").exits(1);
    let rejected = folder.json("bad.jsonl");
    assert_eq!((rejected["record"].as_str(), rejected["reject_line"].as_u64()), (Some("{\"a\":"), Some(3)));
    assert!(rejected["reject_reasons"].as_str().unwrap().contains("not JSON"));
    assert_eq!(folder.read("good.jsonl"), "{\"a\": 1}\n");
}
