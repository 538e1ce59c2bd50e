//! Reading checklists, and their faults.

use super::*;

const GOOD: &str = r#"title = "Café"
model = "demolition"
kinds = ["player"]

[routines]
go = '''
press right
'''

[[check]]
id = "first"
steps = '''
do go
compare player.cell
'''

[[check]]
id = "second"
needs = ["first"]
steps = '''
wait up to 9 until player.col > 1

expect hud.lives > 0 else "lives: {hud.lives}"
'''
"#;

#[test]
fn every_shipped_checklist_loads_and_so_does_a_copy_of_it() {
    for name in Checklist::shipped() {
        let files = Checklist::shipped_files(name).unwrap();
        let copy = folder(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), *text))));
        let copy = open(&copy.path().join(format!("{name}.toml")));
        assert_eq!(Checklist::open(name).unwrap().digest(), copy.digest(), "{name}");
    }
}

#[test]
fn each_fault_names_its_file_line_and_cause() {
    let cases = [
        (("title =", "titel ="), "1: there is no field `titel`; did you mean `title`?"),
        (("title = \"Café\"", "version = 2"), "1: this release of Labcade reads only version 1"),
        (("\"Café\"", "Café"), "1: "),
        (
            ("\"demolition\"", "\"demolishun\""),
            "2: there is no built-in game `demolishun`; did you mean `demolition`?",
        ),
        (
            ("\"demolition\"", "\"mine.py\""),
            "2: there is no built-in game `mine.py`, and a checklist that is given as text can name no file",
        ),
        (("model = \"demolition\"", ""), "14: `compare` needs a `model`"),
        (("[\"player\"]", "[\"player\", \"level\"]"), "3: `level` already has a meaning"),
        (
            ("[\"player\"]", "[]"),
            "14: there is no name `player` (a kind must be listed in `kinds`)",
        ),
        (("press right", "pres right"), "7: there is no step `pres`; did you mean `press`?"),
        (("press right", "press"), "7: expected a key at the end of the line"),
        (("id = \"first\"", "id = \"../x\""), "11: an id is up to 64 letters"),
        (
            ("id = \"first\"", "id = \"first\"\npoints = -1"),
            "12: invalid value: integer `-1`, expected a whole number",
        ),
        (("id = \"first\"", "id = \"first\"\nlevel = \"cave\""), "12: there is no level `cave`"),
        (("id = \"first\"", "id = \"first\"\nhidden = true"), "20: `first` is hidden"),
        (("do go", "do goo"), "13: there is no routine `goo`; did you mean `go`?"),
        (("do go\ncompare player.cell", "wait 3"), "11: this cannot fail"),
        (("player.cell", "player.cel"), "14: there is no field `cel`; did you mean `cell`?"),
        (("player.cell", "distance(player)"), "14: distance takes two values, not 1"),
        (("id = \"second\"", "id = \"FIRST\""), "18: another check also has the id `FIRST`"),
        (
            ("[\"first\"]", "[\"frist\"]"),
            "19: there is no earlier check `frist`; did you mean `first`?",
        ),
        (("up to 9 until", "until"), "21: give a limit"),
        (("lives > 0", "lives = 0"), "23: write `==` to compare two values"),
        (("{hud.lives}", "{hud.lives"), "23: a `{` in the message is not closed"),
    ];
    for (edit, said) in cases {
        let error = Checklist::parse("a.toml", &edited(GOOD, &[edit])).err().unwrap().to_string();
        assert!(error.starts_with(&format!("a.toml:{said}")), "{error}");
    }
}

#[test]
fn a_checklist_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{GOOD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = GOOD.chars().map(|c| c as u8).collect();
    let texts =
        [format!("\u{feff}{GOOD}"), GOOD.replace('\n', "\r\n"), GOOD.replace(' ', "\u{a0}")];
    let saved = folder(&[]);
    let path = saved.path().join("a.toml");
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin]) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(open(&path).digest(), Checklist::parse("a.toml", GOOD).unwrap().digest());
    }
}

#[test]
fn a_missing_checklist_suggests_a_shipped_one() {
    let said = |name| Checklist::open(name).err().unwrap().to_string();
    assert!(said("demolitoin").ends_with("did you mean `demolition`?"));
    assert!(said("week3.toml").contains("the shipped ones are demolition, snake, adventure-pack"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep = format!("{}1{}", "(".repeat(5_000), ")".repeat(5_000));
    let long = vec!["1"; 5_000].join(" + ");
    let guarded = format!("{}pass", "if true: ".repeat(5_000));
    for step in [format!("compare {deep}"), format!("compare {long}"), guarded, "#".repeat(1 << 20)]
    {
        let text = GOOD.replace("compare player.cell", &step);
        let error = Checklist::parse("a.toml", &text).err().unwrap();
        assert!(error.cause.contains("the limit of"), "{error}");
    }
}
