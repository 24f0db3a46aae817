//! `--html`, as a browser shows it.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::reports::TYPES;
use super::{Folder, ORDERS, STOCK};

const POLICY: &str = r#"http-equiv="Content-Security-Policy""#;

/// Once the page has loaded, this replaces it with what is to be seen there.
const PROBE: &str = r#"<script>
addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const seen = {
    title: document.title,
    tags: [...new Set(all("body *").map(element => element.localName))],
    scripts: all("script").length,
    marks: all("mark").map(mark => mark.textContent),
    bars: all(".chart rect").filter(bar => bar.getBoundingClientRect().height > 0).length,
    brokenLinks: all("a").filter(link => !document.getElementById(link.getAttribute("href").slice(1))).length,
    overflows: document.documentElement.scrollWidth > innerWidth,
  };
  document.documentElement.textContent = JSON.stringify(seen);
});
</script>"#;

/// What Chromium makes of `page.html` in a narrow window. The page loses its security policy, so that only its escaping
/// protects it. Without a `chromium` on the PATH there is nothing to see, unless `REQUIRE_CHROMIUM` is set.
fn browse(folder: &Folder) -> Option<Value> {
    let page = folder.read("page.html");
    assert!(page.contains(POLICY));
    folder.write("probed.html", page.replace(POLICY, "") + PROBE);
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--window-size=500,900"]);
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.path("probed.html").metadata().unwrap()) == 0 {
        // Chromium does not start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    let dom = match chromium.arg("--dump-dom").arg(folder.path("probed.html")).output() {
        Err(error) if error.kind() == ErrorKind::NotFound && std::env::var_os("REQUIRE_CHROMIUM").is_none() => {
            eprintln!("skipped: there is no chromium on the PATH");
            return None;
        }
        ended => String::from_utf8(ended.unwrap().stdout).unwrap(),
    };
    let seen = dom.find('{').zip(dom.rfind('}')).map(|(start, end)| &dom[start..=end]).expect(&dom);
    Some(serde_json::from_str(&quick_xml::escape::unescape(seen).unwrap()).expect(&dom))
}

/// The text of the page's body, with ` | ` between cells and `^` around the marked ones.
fn text(page: &str) -> String {
    let body = page[page.find("<body>").unwrap()..page.find("<footer>").unwrap()].replace("mark>", "b>^");
    let body = body.replace("</td>", " | ").replace("</th>", " | ").replace("</dt>", ": ").replace("</title>", "; ");
    let bare: String =
        body.replace("</span>", " ").split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
    let lines = bare.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let text: String = lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect();
    quick_xml::escape::unescape(&text).unwrap().into_owned()
}

#[test]
fn the_page_of_one_file() {
    let folder = Folder::with(&ORDERS);
    folder.run("validate orders.csvpath orders.csv --html page.html").exits(1);
    assert_snapshot!(text(&folder.read("page.html")));
}

#[test]
fn the_page_of_several_files() {
    let rules = "$[1*][ integer(#qty, 10) tally(#item) last.nocontrib() -> print(\"done\") ]";
    let folder =
        Folder::with(&[("r.csvpath", rules), STOCK, ("few.csv", "item,qty\nnut,1\n"), ("other.csv", "item\nnut\n")]);
    folder.write("latin.csv", b"item,qty\nr\xf6d,1\n");
    folder.run("validate r.csvpath few.csv latin.csv other.csv stock.csv --html page.html").exits(2);
    assert_snapshot!(text(&folder.read("page.html")));
}

#[test]
fn the_headline_is_the_verdict() {
    let folder = Folder::with(&[TYPES, STOCK, ("a.csv", "item,qty\nnut,1\n"), ("b.csv", "item,qty\n")]);
    for (arguments, headline) in [
        ("types.csvpath a.csv", "a.csv is valid"),
        ("types.csvpath stock.csv", "stock.csv is not valid"),
        ("types.csvpath a.csv b.csv", "All 2 files are valid"),
        ("types.csvpath a.csv stock.csv", "1 of 2 files is not valid"),
    ] {
        folder.run(&format!("validate {arguments} --html -")).prints(&[&format!("<h1>{headline}</h1>")]);
    }
}

#[test]
fn an_error_on_the_last_line_is_within_the_chart() {
    let folder = Folder::with(&[TYPES, ("stock.csv", &format!("item,qty\n{}cam,x\n", "nut,1\n".repeat(1023)))]);
    folder
        .run("validate types.csvpath stock.csv --html -")
        .prints(&[r#"viewBox="-10 0 6500 100""#, r#"<rect x="6400""#]);
}

#[test]
fn the_page_stays_small_with_many_files_and_wide_rows() {
    let folder = Folder::with(&[("r.csvpath", "$[1*][ integer(#c70) ]")]);
    let header = (0..100).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    (0..600)
        .for_each(|file| folder.write(&format!("in/{file:03}.csv"), format!("{header}\n{}\n", ["x"; 100].join(","))));
    folder.run("validate r.csvpath in --quiet --html page.html").exits(1);
    let page = folder.read("page.html");
    assert!(page.len() < 200_000, "{}", page.len());
    for part in ["600 of 600 files", "100 more that failed", "588 more results", "Line | c70 |"] {
        assert!(text(&page).contains(part), "{part}");
    }
}

#[test]
fn in_a_browser_all_text_stays_text_and_nothing_is_loaded() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let image = format!("'><img src=http://{}/>", server.local_addr().unwrap());
    let cells = [&image, "</td></table><script>document.title=1</script>", "<!--", "{{ 7 * 7 }} &lt", &"W".repeat(60)];
    let rules = r#"~ id: <u>a ~ $[1*][ integer(#1) tally(#1) @last = #1 print("$.headers.1") ]
---- CSVPATH ----
~ id: <u>b ~ $[1*][ error("<u>$.headers.0") ]"#;
    let data = cells.iter().fold(format!("<u>,{image}\n"), |data, cell| format!("{data}{cell},{cell}\n"));
    let folder = Folder::with(&[("r.csvpath", rules), ("a&amp.csv", &data)]);
    folder.run("validate r.csvpath a&amp.csv --html page.html").exits(1);

    let Some(seen) = browse(&folder) else { return };
    assert_eq!(seen["title"], "a&amp.csv is not valid");
    assert_eq!(seen["marks"].as_array().unwrap()[..5], cells.map(Value::from));
    let layout = json!([seen["scripts"], seen["bars"], seen["brokenLinks"], seen["overflows"]]);
    assert_eq!(layout, json!([1, 10, 0, false]));
    assert!(!seen["tags"].as_array().unwrap().iter().any(|tag| tag == "img" || tag == "u"), "{seen}");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
