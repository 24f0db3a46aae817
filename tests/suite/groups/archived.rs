//! Lines as an archive keeps them.

use shardpath::GroupOptions;

use super::{in_project, run_on, text};
use crate::harness::Job;

fn archived() -> GroupOptions {
    GroupOptions { archived: true, ..GroupOptions::default() }
}

#[track_caller]
fn lines(csvpath: &str, data: &str) -> [String; 2] {
    run_on(&[csvpath], data, archived()).unwrap().lines.remove(0)
}

#[test]
fn only_needed_quotes_stay() {
    let data = "a,b\n\"x\",\"y,z\"\r\n5\"6, 7\n\"p\nq\",\"\"\n\"\"\n";
    assert_eq!(
        lines("$[*][ gt(count_headers_in_line(), 0) ]", data)[0],
        "a,b\r\nx,\"y,z\"\r\n\"5\"\"6\", 7\r\n\"p\nq\",\r\n\"\"\r\n"
    );
}

#[test]
fn other_delimiters_and_quotes_give_way() {
    let csvpath = r#"~ use-delimiter: pipe use-quotechar: single ~ $[1*][ append("c", runtime("delimiter")) ]"#;
    assert_eq!(lines(csvpath, "a|b\n1,5|'x|y'\n\"|\n")[0], "\"1,5\",x|y,|\r\n\"\"\"\",,|\r\n");
}

#[test]
fn count_bytes_is_the_size_of_the_lines_so_far() {
    let data = "a,b\n\"x\",\"y,z\"\n5\"6,é\n,\nno,1\nend,\n";
    for edit in ["", "collect(#a)", r#"append("c", 1.5)"#] {
        let csvpath = format!(r#"$[*][ @size = count_bytes() {edit} not(in(#a, "no|end")) ]"#);
        let seen = run_on(&[&csvpath], data, GroupOptions { archived: true, ..in_project(&[]) }).unwrap();
        assert_eq!(seen.verdicts[0].variables, [("size".to_owned(), seen.lines[0][0].len().into())], "{edit}");
    }
}

#[test]
fn json_lines_are_written_alike() {
    let rules = text(&["$[*][ yes() ]"]);
    let job = Job { name: "d.jsonl", group: archived(), ..Job::new(&rules, b"{\"a\": \"x,y\", \"b\": 2}\n") };
    assert_eq!(job.run().unwrap().lines[0][0], "\"x,y\",2\r\n");
}

#[test]
fn unmatched_lines_are_kept_on_request_from_the_top_to_the_end_of_the_scan() {
    let data = "id,n\n1,a\n\n2,b\n\n3,c\n4,d\n\n";
    assert_eq!(
        lines("~ unmatched-mode: keep ~ $[2-5][ #id == 2 ]", data),
        ["2,b\r\n", "id,n\r\n1,a\r\n\r\n\r\n3,c\r\n"]
    );
    assert_eq!(lines("$[2-5][ #id == 2 ]", data), ["2,b\r\n", ""]);
}
