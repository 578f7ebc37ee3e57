//! Help, version and completions.

use crate::phiscope;

#[test]
fn version_is_the_package_version() {
    let expected = format!("phiscope {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(phiscope(&["--version"], "").stdout, expected);
}

#[test]
fn help_has_examples() {
    let help = phiscope(&["--help"], "");
    assert_eq!(help.status, 0);
    assert!(help.stdout.contains("Examples:\n  phiscope check"), "{}", help.stdout);
}

#[test]
fn wrong_usage_exits_with_2() {
    for arguments in [&[][..], &["chek"], &["completions", "cmd"]] {
        let run = phiscope(arguments, "");
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains("--help"), "{}", run.stderr);
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let run = phiscope(&["completions", shell], "");
        assert_eq!(run.status, 0);
        assert!(run.stdout.contains("stdio"), "{shell}");
    }
}
