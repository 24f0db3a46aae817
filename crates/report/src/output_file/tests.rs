use std::fs::{self, File};
use std::io::Read;

use super::*;

fn write(path: &Path, text: &str) -> Result<(), OutputError> {
    let mut output = OutputFile::create(path, &[])?;
    output.write_all(text.as_bytes()).unwrap();
    output.finish()?.commit()
}

fn refusal(path: &Path, inputs: &[&Path]) -> String {
    OutputFile::create(path, inputs).err().expect("a refusal").to_string()
}

#[test]
fn an_output_appears_only_when_committed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    write(&path, "old").unwrap();
    for commit in [false, true] {
        let mut output = OutputFile::create(&path, &[]).unwrap();
        output.write_all(b"small, then ").unwrap();
        output.write_all(&[b'x'; 2 * BUFFER_SIZE]).unwrap();
        let finished = output.finish().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        if commit {
            finished.commit().unwrap();
        }
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), format!("small, then {}", "x".repeat(2 * BUFFER_SIZE)));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn names_choose_compression() {
    let folder = tempfile::tempdir().unwrap();
    let written = |name| {
        write(&folder.path().join(name), "a,b\n").unwrap();
        File::open(folder.path().join(name)).unwrap()
    };
    let mut text = String::new();
    flate2::read::GzDecoder::new(written("out.csv.gz")).read_to_string(&mut text).unwrap();
    assert_eq!(text, "a,b\n");
    assert_eq!(zstd::decode_all(written("out.ZST")).unwrap(), b"a,b\n");
}

#[test]
fn bad_places_are_named() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("nowhere/out.csv"), folder.path().join("new/"), folder.path().into()] {
        assert!(refusal(&path, &[]).starts_with(&format!("cannot write {}: ", path.display())));
    }
}

#[test]
fn two_outputs_cannot_share_a_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    let create = |name| OutputFile::create(folder.path().join(name), &[]).unwrap();
    assert!(create("a").check_distinct(&create("sub/../a")).is_err());
    assert!(create("a").check_distinct(&create("sub/a")).is_ok());
}

#[cfg(unix)]
mod unix {
    use std::io::ErrorKind;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn an_input_is_refused_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let [input, soft, hard, sheet] = ["in", "soft", "hard", "in#Sheet1"].map(|name| folder.path().join(name));
        fs::write(&input, "a").unwrap();
        symlink(&input, &soft).unwrap();
        fs::hard_link(&input, &hard).unwrap();
        for (output, input) in [(&input, &input), (&soft, &input), (&input, &soft), (&hard, &input), (&input, &sheet)] {
            assert!(refusal(output, &[input]).contains("same file as the input"));
        }
    }

    #[test]
    fn links_are_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("target", &link).unwrap();
        for text in ["created", "replaced"] {
            write(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), text);
        }
    }

    #[test]
    fn permissions_are_the_usual_ones_or_those_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [usual, path] = ["usual", "out"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&usual, "").unwrap();
        write(&path, "new").unwrap();
        assert_eq!(mode(&path), mode(&usual));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        write(&path, "again").unwrap();
        assert_eq!(mode(&path), 0o640);
    }

    #[test]
    fn an_open_descriptor_is_written_in_place() {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"before, ").unwrap();
        write(Path::new(&format!("/dev/fd/{}", log.as_raw_fd())), "after").unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), "before, after");
    }

    #[test]
    fn a_closed_pipe_is_told_apart() {
        let (reader, writer) = io::pipe().unwrap();
        let mut output = OutputFile::create(Path::new(&format!("/dev/fd/{}", writer.as_raw_fd())), &[]).unwrap();
        drop(reader);
        // More than the pipe holds, in case another test's child process has its reading end for a moment.
        let error = output.write_all(&vec![0; 2 << 20]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BrokenPipe);
        assert!(error.downcast::<OutputError>().unwrap().is_closed_pipe());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_named() {
        let error = write(Path::new("/dev/full"), "a").unwrap_err();
        assert!(!error.is_closed_pipe());
        assert!(error.to_string().starts_with("cannot write /dev/full: No space left"), "{error}");
    }
}
