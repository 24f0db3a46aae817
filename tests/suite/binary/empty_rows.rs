//! Rows of blank cells under a quarantine.

use super::{Folder, in_every_way};

#[test]
fn only_rules_that_scan_them_accept_or_reject_them() {
    let typed = "$[1*][ integer.notnone(#id) ]";
    let both = format!("{typed}\n---- CSVPATH ----\n$[1*][ count_headers_in_line() == 3 -> error.wide(\"wide\") ]");
    let rejects = "id,name,reject_line,reject_reasons\n";
    for (rules, accepted, rejected) in
        [(typed, "id,name\n1,a\n", String::new()), (&both, "id,name\n,\n1,a\n", ",,,5,[wide] wide\n".into())]
    {
        let folder = Folder::with(&[("r", &rules.replace("[1*]", "[2*]")), ("d.csv", ",\nid,name\n,\n1,a\n,,\n")]);
        in_every_way(&folder, "validate r d.csv --accepted good --rejects bad", &["good", "bad"]);
        assert_eq!([folder.read("good"), folder.read("bad")], [accepted.into(), rejects.to_owned() + &rejected]);
    }
}
